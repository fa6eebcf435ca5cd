// Densities to GDSII files.
#include <weft/formats/gds_file.hpp>

#include "calls.hpp"

namespace weft::python {
namespace {

/// It is `a[x, y]`, with x running fastest.
using DensityArray = nb::ndarray<const double, nb::ndim<2>, nb::f_contig, nb::device::cpu>;

void write_density(const std::filesystem::path& file, const DensityArray& density, std::array<double, 2> min,
                   std::array<double, 2> max, std::array<std::uint16_t, 2> layer, const std::string& cell_name,
                   double threshold) {
  const formats::DensityImage image{{density.data(), density.size()}, {density.shape(0), density.shape(1)}, min, max};
  without_gil([&] {
    const std::vector<Outline> outlines = formats::trace_outlines(image, threshold);
    if (outlines.empty()) throw WrongCall("the density is nowhere above the threshold, so there is nothing to write");
    formats::write_gds(file, outlines, {layer[0], layer[1]}, cell_name);
  });
}

}  // namespace

void bind_layouts(nb::module_& module) { module.def("write_gds", write_density); }

}  // namespace weft::python
