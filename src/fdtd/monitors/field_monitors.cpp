// Snapshots and frequency-domain fields.
#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {
namespace {

/// More frames than this mean a slip in the interval's unit.
constexpr double max_frames = 100'000;

std::vector<u64> frame_steps(const MonitorContext& context, const Snapshots& monitor) {
  const Clock& clock = context.clock;
  const double last = real(clock.steps);
  std::vector<u64> steps;
  for (const double time : monitor.times) {
    const double step = std::round(time / clock.step);
    if (step > last)
      context.subject.refuse("asks for the time {:g} s, after the run's end at {:g} s", time, clock.time(clock.steps));
    steps.push_back(static_cast<u64>(step));
  }
  if (monitor.every != 0) {
    if (!context.scene.duration) context.subject.refuse("takes frames at an interval, so the run needs a duration");
    const double apart = std::max(monitor.every / clock.step, 1.0);
    const double count = std::floor((last + 0.5) / apart);
    if (count < 1 || count > max_frames) {
      context.subject.refuse("has an interval of {:g} s, which gives {:g} frames in this run; there can be 1 to {:g}",
                             monitor.every, count, max_frames);
    }
    for (u64 i = 1; real(i) <= count; ++i)
      steps.push_back(static_cast<u64>(std::min(std::round(real(i) * apart), last)));
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

}  // namespace

Lattice lattice_in(const YeeGrid& grid, const Region& region, const Subject& subject) {
  const Box open = grid.interior_part(region.box, subject);
  Lattice lattice{.size = {1, 1, 1}};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (region.stride[a] == 0) subject.refuse("has a stride of 0 cells, which must be 1 or more");
    // A region may take in a PML that lies inside the domain.
    const Interval span = axis.wraps
                              ? Interval{open.min[a], open.max[a]}
                              : Interval{std::max(region.box.min[a], 0.0), std::min(region.box.max[a], axis.length)};
    const std::ptrdiff_t first = axis.nearest_unbounded_plane(span.from);
    const auto cells = static_cast<size_t>(axis.nearest_unbounded_plane(span.to) - first);
    const size_t stride = std::clamp<size_t>(region.stride[a], 1, std::max<size_t>(cells, 1));
    lattice.step[a] = real(stride) * axis.width_around(center_of(open)[a]);
    lattice.origin[a] = cells == 0 ? center_of(open)[a] : axis.plane_position(first) + lattice.step[a] / 2;
    lattice.size[a] = std::max<size_t>(cells / stride, 1);
    if (!axis.is_graded() || cells == 0) continue;
    std::vector<double>& planes = lattice.planes[a];
    for (size_t i = 0; i <= lattice.size[a]; ++i) planes.push_back(axis.coordinate_of(real(first) + real(i * stride)));
    lattice.origin[a] = lattice.coordinate(a, 0);
    lattice.step[a] = (planes.back() - planes.front()) / real(lattice.size[a]);
  }
  if (grid.dimensions() == 2) lattice.step[2] = grid.smallest_cell();
  return lattice;
}

std::vector<SamplePoints> points_on(const YeeGrid& grid, const Lattice& lattice,
                                    const std::vector<Component>& components, const Subject& subject) {
  std::vector<SamplePoints> all;
  for (const Component component : components) {
    grid.require(component, subject);
    if (std::ranges::count(components, component) > 1) subject.refuse("lists {} twice", to_string(component));
    SamplePoints& points = all.emplace_back(SamplePoints{component});
    for (u32 a = 0; a < 3; ++a) {
      for (size_t i = 0; i < lattice.size[a]; ++i) points.coordinates[a].push_back(lattice.coordinate(a, i));
    }
  }
  return all;
}

MonitorPlan plan_monitor(const MonitorContext& context, const Snapshots& monitor) {
  const Lattice lattice = lattice_in(context.grid, monitor.region, context.subject);
  MonitorPlan plan{.kind = MonitorPlan::Kind::snapshots,
                   .points = points_on(context.grid, lattice, monitor.components, context.subject),
                   .steps = frame_steps(context, monitor)};
  plan.finish = [=, steps = plan.steps, clock = context.clock](MonitorData data, std::vector<Note>&) {
    Frames frames{lattice, monitor.components, {}, std::move(data.rows)};
    const size_t count = frames.values.size() / (lattice.count() * frames.components.size());
    for (size_t i = 0; i < count; ++i) frames.at.push_back(clock.time(steps[i]));
    return frames;
  };
  return plan;
}

MonitorPlan plan_monitor(const MonitorContext& context, const FrequencyFields& monitor) {
  const Lattice lattice = lattice_in(context.grid, monitor.region, context.subject);
  const double first_step = std::ceil(monitor.start / context.clock.step);
  if (first_step >= real(context.clock.steps))
    context.subject.refuse("starts at {:g} s, after the run's end", monitor.start);
  return {.kind = MonitorPlan::Kind::dft,
          .points = points_on(context.grid, lattice, monitor.components, context.subject),
          .frequencies = monitor.frequencies,
          .first_step = static_cast<u64>(first_step),
          .finish =
              [=](MonitorData data, std::vector<Note>&) {
                return Phasors{lattice, monitor.components, monitor.frequencies, std::move(data.spectrum)};
              },
          .pull_back =
              [](const MonitorData&, const MonitorResult& sensitivity, std::span<Complex> by_sample) {
                const Spectrum& by_parts = std::get<Phasors>(sensitivity).values;
                for (size_t i = 0; i < by_parts.size(); ++i) by_sample[i] += std::conj(by_parts[i]);
              }};
}

}  // namespace weft::fdtd
