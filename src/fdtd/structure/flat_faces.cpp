// Smoothing where all faces lie across the axes. A mean over the cell around an edge would give whatever lies in a cell
// to the nearest plane. That keeps a film's thickness or a ridge's width, but moves its faces by up to half a cell, and
// a sharp resonance notices.
//
// So E is taken to be linear across each cell, as in a finite element. An edge weighs the materials beside it by a
// tent, which falls from 1 on the edge to 0 on the next plane. Each slice across the edge has that mean, and the slices
// are in series along it. Where the faces lie on the grid's planes, this is the plain mean.
#include "fdtd/structure/flat_faces.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/ray.hpp"
#include "fdtd/structure/smoothing.hpp"

namespace weft::fdtd {
namespace {

/// Voxels that cut a cell more often than this stand for a smooth shape, and are treated as one.
constexpr size_t max_pieces_in_cell = 4;

struct Piece {
  double place;
  double weight;
};

/// Adds the pieces into which faces cut one cell, with the weight `at_ends` interpolated over each. It returns false if
/// a face is not flat, or if they are too many. An outer PML has what lies on the domain's face.
bool add_pieces(const GridAxis& axis, u32 a, size_t cell, Interval at_ends, const ObjectList& objects,
                std::vector<Piece>& pieces) {
  const Interval span{axis.position(cell), axis.position(cell + 1)};
  const double width = span.to - span.from;
  const double middle = std::midpoint(span.from, span.to);
  std::vector<double> cuts;
  for (const GeometricObject* object : objects) {
    if (!object->thin && !object->solid->add_planes(a, span, cuts)) return false;
  }
  if (middle < 0 || middle > axis.length) cuts.clear();
  const size_t before = pieces.size();
  for_each_interval(span, cuts, width, [&](Interval piece) {
    const double place = std::midpoint(piece.from, piece.to);
    pieces.push_back(
        {axis.fold(place), (piece.to - piece.from) * std::lerp(at_ends.from, at_ends.to, (place - span.from) / width)});
  });
  return pieces.size() - before <= max_pieces_in_cell;
}

/// Returns the pieces of an edge's support on one axis, with weights that add up to 1. It is empty if `add_pieces`
/// fails.
std::vector<Piece> pieces_on(const YeeGrid& grid, u32 a, const ObjectList& objects, const Node& edge) {
  const GridAxis& axis = grid.axes[a];
  if (axis.is_flat()) return {{0, 1}};
  const size_t node = edge.index[a];
  const bool is_along = a == axis_of(edge.component);
  std::vector<Piece> pieces;
  if (node < axis.cells && !add_pieces(axis, a, node, {1, is_along ? 1.0 : 0.0}, objects, pieces)) return {};
  if (!is_along && (node > 0 || axis.is_periodic()) &&
      !add_pieces(axis, a, (node + axis.cells - 1) % axis.cells, {0, 1}, objects, pieces))
    return {};
  double total = 0;
  for (const Piece& piece : pieces) total += piece.weight;
  for (Piece& piece : pieces) piece.weight /= total;
  return pieces;
}

EffectiveMedium in_series(const std::vector<EffectiveMedium>& slices, const std::vector<Piece>& lengths) {
  double inverse = 0;
  for (size_t i = 0; i < slices.size(); ++i) inverse += lengths[i].weight / slices[i].eps_or_mu;
  EffectiveMedium series{.eps_or_mu = 1 / inverse};
  for (size_t i = 0; i < slices.size(); ++i) {
    const double weight = lengths[i].weight * squared(series.eps_or_mu / slices[i].eps_or_mu);
    series.conductivity += weight * slices[i].conductivity;
    for (const MaterialWeight& share : slices[i].weights) series.add_weight(share.material, weight * share.weight);
  }
  return series;
}

bool differ(const EffectiveMedium& first, const EffectiveMedium& second) {
  const auto differs = [](double a, double b) { return std::abs(a - b) > tolerance * std::max(a, b); };
  const auto is_same_share = [&](const MaterialWeight& a, const MaterialWeight& b) {
    return a.material == b.material && !differs(a.weight, b.weight);
  };
  return differs(first.eps_or_mu, second.eps_or_mu) || differs(first.conductivity, second.conductivity) ||
         !std::ranges::equal(first.weights, second.weights, is_same_share);
}

}  // namespace

bool has_face_between_planes(const YeeGrid& grid, const GeometricObject& object) {
  if (object.thin || object.has_conductor || !object.shape->smooth) return false;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    std::vector<double> planes;
    if (!object.solid->add_planes(a, {0, axis.length}, planes)) return false;
    const auto is_between = [&](double plane) {
      return plane > 0 && plane < axis.length && std::abs(std::remainder(axis.plane_number(plane), 1)) > tolerance;
    };
    if (std::ranges::any_of(planes, is_between)) return true;
  }
  return false;
}

std::optional<EffectiveMedium> medium_among_flat_faces(const Structure& structure, const ObjectList& objects,
                                                       const Node& edge) {
  const u32 along = axis_of(edge.component);
  std::array<std::vector<Piece>, 3> pieces;
  for (u32 a = 0; a < 3; ++a) {
    pieces[a] = pieces_on(structure.grid, a, objects, edge);
    if (pieces[a].empty()) return {};
  }
  std::vector<EffectiveMedium> slices(pieces[along].size());
  bool is_plain = true;
  bool is_strong = false;
  for_each_index({}, {pieces[0].size(), pieces[1].size(), pieces[2].size()}, [&](const Index& i) {
    const Owner owner =
        Structure::owner_at(objects, {pieces[0][i[0]].place, pieces[1][i[1]].place, pieces[2][i[2]].place});
    const MaterialSample sample = structure.material_sample(owner, edge.component);
    is_plain = is_plain && !is_exclusive(structure, owner, edge.component);
    is_strong = is_strong || has_strong_loss(structure, sample, Field::electric) || has_strong_poles(structure, sample);
    const u32 u = (along + 1) % 3;
    const u32 v = (along + 2) % 3;
    slices[i[along]].add(sample, pieces[u][i[u]].weight * pieces[v][i[v]].weight);
  });
  if (!is_plain) return {};
  if (std::ranges::none_of(slices, [&](const EffectiveMedium& slice) { return differ(slice, slices[0]); }))
    return slices[0];
  return is_strong ? std::nullopt : std::optional(in_series(slices, pieces[along]));
}

}  // namespace weft::fdtd
