// Builds a model in stages, each after the memory check that makes it safe: the grid and the time step, the shapes, the
// sources, the monitors, and last the coefficients of each slab.
#include "fdtd/model.hpp"

#include <thread>

#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/check_scene.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/memory_budget.hpp"
#include "fdtd/monitors/nonlinear_spectra.hpp"
#include "fdtd/monitors/port_waves.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/periodic/bloch_sampling.hpp"
#include "fdtd/slab_layout.hpp"
#include "fdtd/sources/default_pulse.hpp"
#include "fdtd/sources/inactive_sources.hpp"
#include "fdtd/symmetry/mirrors.hpp"
#include "ir/type.hpp"

namespace weft::fdtd {
namespace {

/// Makes a spectrum under sine sources skip the first half of the run, in which the fields settle, unless it has a
/// start of its own.
void take_steady_state(MonitorPlan& spectrum, const MonitorContext& context) {
  spectrum.has_hann_window = true;
  if (spectrum.first_step != 0) return;
  spectrum.first_step = (context.clock.steps + 1) / 2;
  context.notes.push_back(
      {context.subject.place,
       fmt::format("{} takes the steady state of a source that never ends from the second half of the run, so the "
                   "fields must have settled by {:.3g} s",
                   context.subject.words, context.clock.time(spectrum.first_step))});
}

MonitorPlan completed(MonitorPlan made, std::string_view name, const MonitorContext& context, Pass pass) {
  made.name = name;
  made.subject = context.subject;
  if (made.kind == MonitorPlan::Kind::dft && context.excitation.is_steady && pass != Pass::by_hand &&
      context.grid.rules == Rules::current)
    take_steady_state(made, context);
  for (const double frequency : made.frequencies) {
    if (frequency >= context.clock.nyquist())
      made.subject.refuse("asks for {:g} Hz, and the time step can hold no more than {:g} Hz", frequency,
                          context.clock.nyquist());
  }
  return made;
}

std::vector<MonitorPlan> plan_monitors(MonitorContext context, Pass pass, std::optional<size_t> excited_port) {
  const Scene& scene = context.scene;
  std::vector<MonitorPlan> monitors;
  monitors.reserve(scene.monitors.size());
  for (size_t i = 0; i < scene.monitors.size(); ++i) {
    const Monitor& monitor = scene.monitors[i];
    if (pass == Pass::normalising && !std::holds_alternative<Transmission>(monitor)) continue;
    context.subject = subject_of(monitor, i);
    monitors.push_back(completed(std::visit([&](const auto& each) { return plan_monitor(context, each); }, monitor),
                                 name_of(monitor), context, pass));
  }
  if (excited_port) {
    context.subject = {"s_parameters", "the table of S-parameters"};
    monitors.push_back(completed(plan_s_parameters(context, *excited_port), s_column_name, context, pass));
    return monitors;
  }
  for (size_t i = 0; i < context.excitation.lumped_ports.size(); ++i) {
    context.subject = subject_of(scene.ports[i], i);
    monitors.push_back(completed(plan_receiver(context, i), port_name(scene.ports[i]), context, pass));
  }
  return monitors;
}

/// A run that ends by decay needs sources that end well within it.
void require_an_end(const Scene& scene, const Excitation& excitation, const Clock& clock) {
  if (excitation.end == infinity)
    refuse_input("decay",
                 "the run is to end when the fields decay, but a source never ends: give a duration, or use a pulse");
  if (excitation.end <= clock.time(clock.steps)) return;
  refuse_input(
      scene.s_parameters ? "s_parameters" : "decay",
      "a pulse for frequencies up to {:g} Hz lasts {:.3g} s, which is {:.3g} steps. Check the frequencies, as a bare "
      "number is in hertz, or give a duration",
      excitation.highest, excitation.end, excitation.end / clock.step);
}

}  // namespace

Plan first_plan(const Scene& scene, const YeeGrid& grid, const Clock& clock) {
  Plan plan{.time_step = clock.step, .steps = clock.steps, .runs = std::max<size_t>(scene.excited_ports().size(), 1)};
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    plan.cells[a] = axis.is_mirrored() ? (axis.cells + 1) / 2 : axis.cells;
    plan.cell[a] = axis.is_flat() ? 0 : axis.smallest_width();
    for (size_t i = axis.origin; axis.is_graded() && i <= axis.nearest_plane(axis.length); ++i)
      plan.planes[a].push_back(axis.position(i));
    if (axis.is_flat() || !scene.refine.empty() || std::abs(plan.cell[a] / scene.cell[a] - 1) < tolerance) continue;
    plan.notes.push_back(
        {"cell", fmt::format("the cell on {} is {:g} m, not {:g}, so that whole cells fill the domain{}", "xyz"[a],
                             plan.cell[a], scene.cell[a],
                             axis.is_mirrored() && axis.cells % 2 == 0 ? " on each side of the mirror" : "")});
  }
  std::ranges::move(note_uneven_parts(scene, grid), std::back_inserter(plan.notes));
  if (grid.rules == Rules::first_release) {
    const bool is_periodic = std::ranges::any_of(std::span(grid.axes).first(grid.dimensions()), &GridAxis::is_periodic);
    plan.notes.push_back(
        {"shapes",
         fmt::format(
             "an earlier release of Weft began this run, and it goes on as it "
             "began{}. Its conductors are staircases, as with smooth = false. A fresh run reads the scene otherwise",
             is_periodic ? ", with everything cut at the periodic faces" : "")});
  }
  return plan;
}

u32 threads_for(const DeviceInfo& device) {
  return device.threads != 0 ? device.threads : std::max(std::thread::hardware_concurrency(), 1U);
}

size_t Model::trace_samples() const {
  size_t count = 0;
  for (const MonitorPlan& each : monitors) count += each.kind == MonitorPlan::Kind::time_series ? each.samples() : 0;
  return count;
}

u64 Model::next_exchange(u64 state) const {
  return slabs.front().grid.subdomain().ghosts == 0 ? ~u64{0} : ir::round_up(state, halo_steps);
}

Model Model::make(Discretization& discretization, const DeviceInfo& device, Pass pass, const Resources& resources,
                  Rules rules, size_t run, const ModelHooks& hooks) {
  const Scene& scene = discretization.scene();
  discretization.check_geometry();
  // A normalising run's model is made right after the main one, for the same sources and monitors.
  if (pass != Pass::normalising) check_scene_run(scene);
  const YeeGrid& grid = discretization.grid(rules);
  const Clock clock = discretization.clock(rules);
  const bool is_fused = grid.dimensions() == 2 && device.traits.vector_bits == 0;
  Plan plan = first_plan(scene, grid, clock);
  plan.result_bytes = resources.reserved_bytes;
  const bool couples = may_couple(scene);
  DomainDecomposition decomposition(grid, couples || has_nonlinear_neighbours(scene), resources.rank, resources.ranks);
  const double max_bytes = std::min(resources.max_buffer_bytes, largest_buffer(device));
  budget_fields(grid, decomposition.subdomains(max_bytes), has_bloch_phase(scene) ? 2 : 1, is_fused, device, plan);

  const ShapeList list = pass == Pass::normalising ? ShapeList::reference : ShapeList::main;
  const Structure& structure = discretization.structure(rules, list);
  const Waveform default_pulse = hooks.waveform ? *hooks.waveform : default_waveform(scene, structure);
  if (pass == Pass::main && rules == Rules::current && !hooks.drive)
    refuse_inactive_sources(scene, clock, default_pulse);
  const CircuitLayout circuit = pass == Pass::normalising ? CircuitLayout() : place_circuit(scene, structure);
  const auto excited_port = scene.s_parameters ? std::optional(scene.excited_ports().at(run)) : std::nullopt;

  const u32 threads = threads_for(device);
  const PmlMedia& pml_media = discretization.pml_media(rules, list);
  Model model{.grid = grid,
              .clock = clock,
              .excitation = Excitation(scene, structure, pml_media, clock, default_pulse, circuit, excited_port,
                                       threads, hooks.drive),
              .is_fused = is_fused,
              .bloch = scene.bloch,
              .decay = scene.decay || scene.duration ? scene.decay : SParameters::default_decay,
              .has_duration = scene.duration.has_value(),
              .crossing_time = norm(grid.domain().max) * max_refractive_index(structure) / speed_of_light,
              .plan = std::move(plan)};
  const Excitation& excitation = model.excitation;
  if (hooks.drive && scene.duration)
    model.plan.steps = model.clock.steps += static_cast<u64>(excitation.end / clock.step);
  if (!scene.duration) require_an_end(scene, excitation, clock);
  // The states of ports, of lossy surfaces and of nonlinear edges are not exchanged.
  if (resources.halo == Halo::deep && !is_nonlinear(scene) && excitation.ports.empty() &&
      !(couples && has_strong_material(structure))) {
    // All ranks must choose alike, whatever their devices. So they go by the smallest buffer that WebGPU allows.
    model.halo_steps = decomposition.deepen_halos(
        block_depth(grid), resources.ranks > 1 ? std::min(resources.max_buffer_bytes, 0x1p27) : max_bytes);
    model.plan.device_bytes = 0;
    budget_fields(grid, decomposition.subdomains(max_bytes), model.parts(), is_fused, device, model.plan);
  }
  const std::vector<Note>& symmetry_notes = discretization.check_symmetry(rules, list, threads);
  model.excitation.fold_at_mirrors(grid, clock);
  MonitorContext context{scene, structure, excitation, grid, model.clock, {}, threads, model.plan.notes};
  model.monitors = plan_monitors(context, pass, excited_port);
  if (is_nonlinear(scene)) plan_nonlinear_spectra(scene, structure, excitation, model.monitors, model.plan.notes);
  if (hooks.adapt_monitors && pass == Pass::main) hooks.adapt_monitors(context, run, model.monitors);
  for (MonitorPlan& each : model.monitors) {
    context.subject = each.subject;
    if (!each.gives_result) each = completed(std::move(each), "", context, pass);
    if (model.is_complex()) read_with_bloch_phase(each, grid, scene.bloch);
  }
  budget_monitors(model, device);

  model.pml_metal = pml_media.resonant_material;
  lay_out_slabs(model, decomposition, structure, discretization.coefficients(), max_bytes, couples, threads);
  model.excitation.imaginary_sources = {};
  for (size_t i = 0; i < 2; ++i) model.has_sources[i] = !std::exchange(model.excitation.quad_sources[i], {}).empty();
  model.has_poles = excitation.has_poles ||
                    std::ranges::any_of(structure.materials, [](const Material& each) { return !each.poles.empty(); });
  model.plan.slabs = model.slabs.size() / model.parts();
  budget_media(model, device);
  for (const auto* notes : {&structure.notes, &symmetry_notes, &excitation.notes})
    model.plan.notes.insert(model.plan.notes.end(), notes->begin(), notes->end());
  return model;
}

}  // namespace weft::fdtd
