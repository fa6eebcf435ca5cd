#include <weft/fdtd.hpp>

#include "files/gds/library.hpp"
#include "formats/gds_bytes.hpp"
#include "fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

/// A small layout is then laid on a grid with slanted walls, which unites its outlines.
void read_layout(std::string_view bytes) {
  const std::vector<Outline> outlines = formats::gds::parse_layout(bytes, {}, {}, "layout.gds");
  std::size_t vertices = 0;
  for (const Outline& outline : outlines) {
    if (outline.vertices.size() < 3) throw Error("an outline has fewer than 3 vertices");
    for (const auto& [x, y] : outline.vertices) {
      if (!std::isfinite(x) || !std::isfinite(y)) throw Error("a vertex is not finite");
    }
    vertices += outline.vertices.size();
  }
  if (vertices > 1000) return;
  fdtd::Scene scene{.size = {24e-9, 24e-9, 16e-9},
                    .cell = {8e-9, 8e-9, 8e-9},
                    .shapes = {{fdtd::Prism{outlines, 1e-9, 13e-9, 10}, {.permittivity = 4}}}};
  scene.set_boundary(fdtd::Boundary::pec);
  fdtd::map_edges(scene, fdtd::everywhere, fdtd::Axis::z);
}

}  // namespace

Target layout_target() {
  return {"gds", read_layout, [] { return std::vector{test::gds::varied_library(1e-9)}; }};
}

}  // namespace weft::fuzz
