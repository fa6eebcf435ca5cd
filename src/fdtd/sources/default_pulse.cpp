#include "fdtd/sources/default_pulse.hpp"

#include <numeric>
#include <weft/fdtd/materials.hpp>

#include "fdtd/clock.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/shape_outline.hpp"

namespace weft::fdtd {
namespace {

/// Returns how far a band lies from the nearest frequency at which an order grazes a medium that runs into a PML.
double distance_to_grazing(const Scene& scene, const Structure& structure, Band band) {
  const YeeGrid& grid = structure.grid;
  const Point bloch = bloch_wave_vector(scene);
  double distance = infinity;
  const auto avoid = [&](double index) {
    const double to_frequency = speed_of_light / (two_pi * index);
    Index counts{1, 1, 1};
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      const double orders = (1.5 * band.high / to_frequency + std::abs(bloch[a])) * scene.size[a] / two_pi;
      if (grid.axes[a].is_periodic()) counts[a] = 2 * static_cast<size_t>(std::min(orders + 1, 200.0)) + 1;
    }
    for_each_index({}, counts, [&](const Index& order) {
      Point k = bloch;
      for (u32 a = 0; a < grid.dimensions(); ++a)
        k[a] += two_pi * (real(order[a]) - real(counts[a] / 2)) / scene.size[a];
      distance =
          std::min(distance, std::max({band.low - to_frequency * norm(k), to_frequency * norm(k) - band.high, 0.0}));
    });
  };
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    for (size_t side = 0; side < 2; ++side) {
      if (grid.axes[a].pml[side] == 0) continue;
      Point point = center_of(grid.domain());
      point[a] = grid.axes[a].fold(side == 0 ? 0 : scene.size[a]);
      const Owner owner = Structure::owner_at(structure.objects_near({point, point}), point);
      const Material& material = structure.materials[structure.material_sample(owner, Component::ez).material];
      if (structure.is_good_conductor(material.conductivity) || material.permittivity_tensor) continue;
      const Complex index = std::sqrt(permittivity_at(material, band.high) * material.permeability);
      if (index.imag() < 0.01 * index.real()) avoid(index.real());
    }
  }
  return distance;
}

}  // namespace

Waveform pulse_for(const Scene& scene, const Structure& structure, Band band) {
  // A narrow band would make a long pulse, so the band reaches at least a quarter to each side of its middle.
  const double middle = std::midpoint(band.low, band.high);
  double reach = 0.25 * middle;
  // A pulse falls to a tenth at the ends of its band, and to 1e-4 twice as far out.
  if (has_bloch_phase(scene))
    reach = std::clamp(distance_to_grazing(scene, structure, band) / 2, 0.004 * middle, reach);
  return Waveform::pulse({std::min(band.low, middle - reach), std::max(band.high, middle + reach)});
}

Waveform default_waveform(const Scene& scene, const Structure& structure) {
  std::vector<double> wanted = scene.monitored_frequencies();
  for (const Monitor& monitor : scene.monitors) {
    if (const auto* resonances = std::get_if<Resonances>(&monitor))
      wanted.insert(wanted.end(), {resonances->band.low, resonances->band.high});
  }
  const double one_cell = speed_of_light / (structure.grid.largest_cell() * max_refractive_index(structure));
  if (wanted.empty()) wanted = {one_cell / 60, one_cell / 15};
  return pulse_for(scene, structure, {std::ranges::min(wanted), std::ranges::max(wanted)});
}

}  // namespace weft::fdtd
