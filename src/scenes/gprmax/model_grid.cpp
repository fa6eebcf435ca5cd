#include "scenes/gprmax/model_grid.hpp"

namespace weft::formats::gprmax {

double rounded(double value) { return std::copysign(std::ceil(std::abs(value) - 0.5), value); }

ModelGrid::ModelGrid(const Commands& commands) {
  const Command& cells = commands["dx_dy_dz"];
  cells.require_words({3}, "dx dy dz");
  step = {cells.positive(0), cells.positive(1), cells.positive(2)};
  const Command& domain = commands["domain"];
  domain.require_words({3}, "x y z");
  size = cell(domain, 0);
  if (std::ranges::min(size) < 1)
    domain.refuse("has {} cells, and needs at least one on each axis", fmt::join(size, " x "));
  if (const auto* thin = std::ranges::find(size, 1); thin != size.end()) thin_axis = thin - size.begin();

  const Command* layers = commands.find("pml_cells");
  if (layers != nullptr) layers->require_words({1, 6}, "all, or x0 y0 z0 xmax ymax zmax");
  for (size_t face = 0; face < 6; ++face) {
    const size_t given = layers == nullptr ? 10 : layers->count(layers->words.size() == 1 ? 0 : face, 0, 1000);
    pml[face / 3][face % 3] = face % 3 == thin_axis ? 0 : static_cast<std::int64_t>(given);
  }
  for (size_t a = 0; a < 3; ++a) {
    if (pml[0][a] + pml[1][a] < size[a]) continue;
    (layers == nullptr ? domain : *layers)
        .refuse("leaves no room on {}: the PML is inside the domain, and takes {} and {} of its {} cells", "xyz"[a],
                pml[0][a], pml[1][a], size[a]);
  }
}

std::int64_t ModelGrid::plane(const Command& command, size_t word, size_t axis) const {
  constexpr double farthest = 1e9;
  const double cells = rounded(command.number(word) / step[axis]);
  if (std::abs(cells) > farthest)
    command.refuse("reaches {:g} cells on {}, and the most is {:g}", cells, "xyz"[axis], farthest);
  return static_cast<std::int64_t>(cells);
}

Cell ModelGrid::cell(const Command& command, size_t first) const {
  return {plane(command, first, 0), plane(command, first + 1, 1), plane(command, first + 2, 2)};
}

Cell ModelGrid::cell_inside(const Command& command, size_t first) const {
  const Cell at = cell(command, first);
  for (size_t a = 0; a < 3; ++a) {
    if (at[a] < 0 || at[a] > size[a])
      command.refuse("lies outside the domain: its {} is {} m, and must be from 0 to {:g} m", "xyz"[a],
                     command.words[first + a], metres(size)[a]);
  }
  return at;
}

void ModelGrid::require_interior(const Command& command, const Cell& at, size_t trace) const {
  for (size_t a = 0; a < 3; ++a) {
    Cell last = size;
    last[a] = a == thin_axis ? 0 : size[a] - pml[1][a];
    if (at[a] >= pml[0][a] && at[a] <= last[a]) continue;
    command.refuse("lies {}{}: its {} is {:g} m, and must be from {:g} to {:g} m",
                   at[a] < 0 || at[a] >= size[a] ? "outside the domain" : "in the PML",
                   trace == 0 ? "" : fmt::format(" in trace {}", trace + 1), "xyz"[a], metres(at)[a], metres(pml[0])[a],
                   metres(last)[a]);
  }
}

bool ModelGrid::is_in_pml(const Cell& at) const {
  return std::ranges::any_of(std::array<size_t, 3>{0, 1, 2},
                             [&](size_t a) { return at[a] < pml[0][a] || at[a] >= size[a] - pml[1][a]; });
}

fdtd::Point ModelGrid::metres(const Cell& at) const {
  return {static_cast<double>(at[0]) * step[0], static_cast<double>(at[1]) * step[1],
          static_cast<double>(at[2]) * step[2]};
}

fdtd::Point ModelGrid::scene_point(const Cell& at) const {
  fdtd::Point point = to_scene_axes(metres(at));
  if (thin_axis) point[2] -= step[*thin_axis] / 2;
  return point;
}

std::optional<fdtd::Point> ModelGrid::scene_node(const Cell& at, size_t component) const {
  fdtd::Point point = scene_point(at);
  for (size_t a = 0; a < 3; ++a) {
    const bool is_half = (component < 3) == (component % 3 == a);
    if (at[a] < 0 || (is_half && at[a] == size[a])) return {};
    if (is_half) point[scene_axis(a)] += step[a] / 2;
  }
  return point;
}

fdtd::Scene ModelGrid::empty_scene() const {
  fdtd::Scene scene{.size = to_scene_axes(metres(size)),
                    .cell = to_scene_axes(step),
                    .pml_inside = true,
                    .pml_shift = 0,
                    .smoothing = fdtd::Smoothing::cells,
                    .background = {"free_space"}};
  if (thin_axis) scene.size[2] = 0;
  for (size_t face = 0; face < 6; ++face) {
    const auto cells = static_cast<size_t>(pml[face / 3][face % 3]);
    scene.faces[scene_axis(face % 3)][face / 3] = {cells == 0 ? fdtd::Boundary::pec : fdtd::Boundary::pml, cells};
  }
  return scene;
}

}  // namespace weft::formats::gprmax
