#include "fdtd/sources/wave_box.hpp"

namespace weft::fdtd {
namespace {

/// By default the box lies this many cells inside the PML, which leaves room for a monitor of the scattered field.
constexpr size_t default_margin = 3;

Faces default_faces(const YeeGrid& grid, u32 along, size_t entry_side) {
  Faces faces;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const size_t margin = std::min(default_margin, (axis.cells - axis.pml[0] - axis.pml[1]) / 3);
    if (axis.pml[0] != 0 || a == along) faces[a][0] = axis.pml[0] + margin;
    if (axis.pml[1] != 0 || a == along) faces[a][1] = axis.cells - axis.pml[1] - margin;
  }
  if (!has_sides(faces, along) || is_wall(grid.axes[along].ends[1 - entry_side])) faces[along][1 - entry_side].reset();
  return faces;
}

Faces given_faces(const YeeGrid& grid, const Box& open) {
  Faces faces;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (const size_t low = axis.nearest_symmetric_plane(open.min[a]); low > axis.pml[0]) faces[a][0] = low;
    if (const size_t high = axis.nearest_symmetric_plane(open.max[a]); high < axis.cells - axis.pml[1])
      faces[a][1] = high;
  }
  return faces;
}

}  // namespace

Faces faces_of(const YeeGrid& grid, const PlaneWave& wave, const Subject& subject) {
  return wave.region ? given_faces(grid, grid.interior_part(*wave.region, subject))
                     : default_faces(grid, static_cast<u32>(wave.axis), wave.backward ? 1 : 0);
}

bool has_sides(const Faces& faces, u32 along) {
  const auto has_face = [&](u32 a) { return faces[a][0] || faces[a][1]; };
  return has_face((along + 1) % 3) || has_face((along + 2) % 3);
}

Box region_within(const YeeGrid& grid, const Faces& faces) {
  Box region = everywhere;
  if (grid.dimensions() == 2) region.min[2] = region.max[2] = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (faces[a][0]) region.min[a] = grid.axes[a].position(*faces[a][0]);
    if (faces[a][1]) region.max[a] = grid.axes[a].position(*faces[a][1]);
  }
  return region;
}

std::vector<Node> face_nodes(const YeeGrid& grid, const Faces& faces) {
  std::vector<Node> nodes;
  for_face_nodes(grid, faces, [&](u32, size_t, const Node& on_face, const Node& beside) {
    nodes.insert(nodes.end(), {on_face, beside});
  });
  return nodes;
}

double face_weight(const YeeGrid& grid, double time_step, u32 axis, size_t side, Component on_face,
                   const Node& driven) {
  return speed_of_light * time_step / grid.cell_around(driven)[axis] * levi_civita(axis, axis_of(on_face)) *
         (side == 0 ? 1 : -1);
}

}  // namespace weft::fdtd
