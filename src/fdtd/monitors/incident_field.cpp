#include "fdtd/monitors/incident_field.hpp"

#include "fdtd/monitors/surface.hpp"

namespace weft::fdtd {
namespace {

std::optional<Node> first_mismatch(const MonitorContext& context, const Surface& surface, const LayerStack& layers) {
  const Structure& structure = context.structure;
  std::vector<Node> nodes;
  nodes.reserve(surface.samples);
  surface.for_each([&](const Surface::Piece& piece, const Index& i, double, size_t, size_t) {
    const Point point = piece.e.point(i);
    for (const Component component : {piece.e.component, piece.h}) {
      Node node{component, {}};
      for (u32 a = 0; a < 3; ++a)
        node.index[a] = structure.grid.axes[a].interpolation_at(point[a], is_staggered(component, a)).node[0];
      nodes.push_back(node);
    }
  });
  return layers.first_mismatch(structure, nodes, context.threads);
}

}  // namespace

LayerStack layers_around(const MonitorContext& context, const Surface& surface, const IncidentWave& wave) {
  const Structure& structure = context.structure;
  std::optional<LayerStack> own;
  if (wave.has_only_entry && context.grid.rules == Rules::current) {
    own.emplace(structure, wave.axis, wave.polarization, surface.box);
    const auto entry = static_cast<std::ptrdiff_t>(context.grid.axes[wave.axis].nearest_plane(wave.entry));
    if (!is_same_medium(structure, wave.e(), own->at(wave.e(), entry), wave.layers->at(wave.e(), entry))) own.reset();
  }
  const LayerStack& layers = own ? *own : *wave.layers;
  const std::optional<Node> mismatch = first_mismatch(context, surface, layers);
  if (!mismatch) return layers;
  // What surrounds the box without touching it, such as the rim of a wide aperture, is no layer.
  if (own && wave.layers->is_background() && !first_mismatch(context, surface, *wave.layers)) return *wave.layers;
  context.subject.refuse(
      "has a face that meets {}; its faces must lie in the background, or in layers that the plane wave lights",
      layers.describe_mismatch(structure, *mismatch));
}

Spectrum incident_on(const Surface& surface, const IncidentLine& line, u32 axis, double frequency, const Box& region) {
  const IncidentLine::Solution solution = line.solve(frequency);
  Spectrum fields(surface.samples);
  for (const Surface::Piece& piece : surface.pieces) {
    size_t sample = piece.first_sample;
    for (const Component component : {piece.e.component, piece.h}) {
      Spectrum along_axis;
      for (const double coordinate : piece.e.coordinates[axis])
        along_axis.emplace_back(solution.at(component, coordinate));
      for_each_index({}, piece.e.size(), [&](const Index& i) {
        const Point point = piece.e.point(i);
        fields[sample++] = intersects(region, {point, point}) ? along_axis[i[axis]] : 0;
      });
    }
  }
  return fields;
}

}  // namespace weft::fdtd
