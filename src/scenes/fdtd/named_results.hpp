#pragma once

#include <weft/fdtd/scene.hpp>
#include <weft/formats/kept_results.hpp>

namespace weft::formats {

/// Returns the unit of a column of an FDTD table, from its name. It is empty for a plain number.
std::string unit_of_column(std::string_view name);

std::shared_ptr<Records> records_of(const Table& table);

/// The fields are shared with `results`, and not copied.
NamedResults named_results(const fdtd::Scene& scene, const std::shared_ptr<const fdtd::Results>& results);

}  // namespace weft::formats
