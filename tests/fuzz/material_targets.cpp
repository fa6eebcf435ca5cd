// Tables of n and k. What a reader takes is fitted, and the fit must be a passive material.
#include <unistd.h>

#include <fstream>
#include <weft/formats.hpp>

#include "base/fail.hpp"
#include "fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

void fit_optical_file(std::string_view bytes, std::string_view extension) {
  const std::string file = fmt::format("index{}.{}", getpid(), extension);
  std::ofstream(file, std::ios::binary) << bytes;
  const fdtd::MaterialFit fit = fdtd::fit_material(formats::read_index_table(file), {}, {.max_poles = 1});
  if (!(fit.material.permittivity >= 1 && fdtd::permittivity_at(fit.material, fit.band.high).imag() >= 0))
    fail("the fit is not passive");
  if (std::isnan(fit.rms_error)) fail("the fit's error is not a number");
}

std::vector<std::string> optical_tables() {
  return {"wavelength (nm),n,k\n400,1.5,0.1\n500,1.4,0\n600,1.3,0\n", "wl,n\n0.4,2\n0.8,1.9\n\nwl,k\n0.3,1\n0.9,0\n",
          "Energy;k;n\neV;;\n1,5;4,2;0,2\n2;3,1;0,3\n"};
}

std::vector<std::string> optical_pages() {
  return {"DATA:\n  - type: tabulated nk\n    data: |\n      0.4 1.5 2\n      0.8 0.2 5\n",
          "DATA:\n  - {type: formula 4, wavelength_range: 0.4 2, coefficients: 2 0.1 2 0.2 2}\n"
          "  - {type: tabulated k, data: \"0.3 0.1\\n3 0\"}\n"};
}

}  // namespace

std::vector<Target> material_targets() {
  return {{"index_csv", [](std::string_view bytes) { fit_optical_file(bytes, "csv"); }, optical_tables},
          {"index_yaml", [](std::string_view bytes) { fit_optical_file(bytes, "yml"); }, optical_pages}};
}

}  // namespace weft::fuzz
