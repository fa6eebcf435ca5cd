// The makers of the parts of an FDTD scene, from its description.
#pragma once

#include "scenes/fdtd/fdtd_file.hpp"

namespace weft::formats {

/// The coordinates that the list lacks are 0.
fdtd::Point make_point(const Entry& coordinates);

/// These are for a part that has the keys of a box. What it does not give is endless.
fdtd::Box make_box(const Entry& part, size_t dimensions);
bool has_box(const Entry& part);

/// For a part that also has a `stride`.
fdtd::Region make_region(const Entry& part, size_t dimensions);

/// The number of axes on which a box has no extent.
size_t flat_axes(const fdtd::Box& box, size_t dimensions);

/// For a part that has a plane and a `direction` across it. Returns the plane, and whether it is crossed backward.
std::pair<fdtd::Box, bool> make_directed_plane(const Entry& part, size_t dimensions);

/// For a part that has the keys of a band.
fdtd::Band make_band(const Entry& part);

/// Returns the values of a key that is one value, a list or a range. It is empty if the key is missing.
std::vector<double> series_at(const Entry& part, std::string_view key);

/// For a part that has the keys of a spectrum.
std::vector<double> make_frequencies(const Entry& part);
/// Returns the band in which the scene asks for results, if it names any frequency.
std::optional<fdtd::Band> measured_band(const Entry& domain);
/// For an entry of `materials`. A fit takes the frequencies that it lacks from the monitors in `domain`.
fdtd::Material make_material(const Entry& table, const Entry& domain, FdtdFile& file);

/// These add the parts of the table `fdtd` to a file that has its grid and its duration.
void make_shapes(const Entry& domain, FdtdFile& file);
void make_sources(const Entry& domain, FdtdFile& file);
void make_monitors(const Entry& domain, FdtdFile& file);
void make_circuit(const Entry& domain, FdtdFile& file);

}  // namespace weft::formats
