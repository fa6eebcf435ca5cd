// Builds a model in stages, each after the memory check that makes it safe: the grid and the time step, the shapes, the
// sources, the monitors, and last the coefficients of each slab.
#include "fdtd/model.hpp"

#include <thread>

#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/check_scene.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/domain_decomposition.hpp"
#include "fdtd/grid/cpml.hpp"
#include "fdtd/memory_budget.hpp"
#include "fdtd/monitors/nonlinear_spectra.hpp"
#include "fdtd/monitors/port_waves.hpp"
#include "fdtd/periodic/angle_sweep.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/periodic/bloch_sampling.hpp"
#include "fdtd/sources/inactive_sources.hpp"
#include "fdtd/structure/pml_loss.hpp"
#include "fdtd/symmetry/mirrors.hpp"
#include "ir/type.hpp"

namespace weft::fdtd {
namespace {

/// Returns the pulse for sources that have no waveform. It covers the frequencies of the monitors and the ports, or
/// else wavelengths of 15 to 60 cells in the densest material, which lie around the 20 cells that the manual advises.
Waveform default_waveform(const Scene& scene, const Structure& structure) {
  Band band{infinity, 0};
  const auto cover = [&](double frequency) { band = {std::min(band.low, frequency), std::max(band.high, frequency)}; };
  const auto cover_part = [&](const auto& each) {
    if constexpr (requires { each.frequencies; }) std::ranges::for_each(each.frequencies, cover);
    if constexpr (requires { each.band; }) std::ranges::for_each(std::array{each.band.low, each.band.high}, cover);
  };
  for (const Monitor& monitor : scene.monitors) std::visit(cover_part, monitor);
  for (const Port& port : scene.ports) std::visit(cover_part, port);
  if (scene.s_parameters) cover_part(*scene.s_parameters);
  const double one_cell = speed_of_light / (structure.grid.largest_cell() * max_refractive_index(structure));
  if (band.high == 0) band = {one_cell / 60, one_cell / 15};
  return pulse_for(scene, structure, band);
}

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

using FieldSources = std::array<std::map<u64, QuadSources>, 2>;

/// Returns the loads of the real part, with the currents of the imaginary one.
FieldSources imaginary_part(const Excitation& excitation) {
  FieldSources all = excitation.quad_sources;
  for (size_t field = 0; field < 2; ++field) {
    for (auto& each : all[field]) each.second.source_terms = {};
    for (const auto& [quad, sources] : excitation.imaginary_sources[field])
      all[field][quad].source_terms = sources.source_terms;
  }
  return all;
}

SlabModel make_slab(const Model& model, const FieldSources& field_sources, const Structure& structure,
                    CoefficientCache& cache, const Subdomain& subdomain, const PmlSettings& pml, bool couples,
                    u32 threads) {
  SlabModel slab{model.grid.restricted_to(subdomain)};
  for (const Field field : {Field::electric, Field::magnetic}) {
    const auto i = static_cast<size_t>(field);
    slab.cpml_table[i] = make_cpml_coefficients(slab.grid, field, model.clock.step, pml);
    const std::map<u64, QuadSources>& sources = field_sources[i];
    if (field == Field::magnetic && sources.empty() && !is_magnetic(structure) && !has_pml_loss(pml, field)) continue;
    slab.media[i] = cache.media(structure, slab.grid, field, model.clock.step, threads);
    add_pml_loss(slab.media[i], slab.grid, field, pml, model.clock.step);
    add_sources(slab.media[i], slab.grid, sources);
  }
  LumpedEdges uncoupled = model.excitation.lumped_edges;
  const auto add_nonlinear_edges = [&] {
    slab.nonlinear =
        make_nonlinear_edges(structure, slab.grid, slab.media[0], uncoupled.ports, model.excitation.scale(), threads);
  };
  if (!couples) {
    add_nonlinear_edges();
    number_pole_states(slab.media[0]);
    return slab;
  }
  std::vector<InterfaceEdge> cut;
  if (model.grid.rules == Rules::current && structure.smoothing == Smoothing::subpixel)
    cut = find_interface_edges(structure, slab.grid, threads);
  std::erase_if(cut, [&, lumped = uncoupled.all()](const InterfaceEdge& edge) {
    return lumped.contains(edge.node) || is_in_damping_pml(slab.grid, pml, edge.node);
  });
  slab.interfaces = make_interfaces(structure, slab.grid, cut, model.clock.step, slab.media[0]);
  for (const InterfaceEdge& edge : cut) uncoupled.ports.push_back(edge.node);
  slab.couplings = cache.couplings(structure, slab.grid, slab.media[0], uncoupled, threads);
  add_nonlinear_edges();
  return slab;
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
  const bool is_complex = has_bloch_phase(scene);
  budget_fields(grid, is_complex ? std::vector(2, grid.subdomain()) : decomposition.subdomains(max_bytes), is_fused,
                device, plan);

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
  if (resources.halo == Halo::deep && !is_complex && !is_nonlinear(scene) && excitation.ports.empty() &&
      !(couples && has_strong_material(structure))) {
    // All ranks must choose alike, whatever their devices. So they go by the smallest buffer that WebGPU allows.
    model.halo_steps = decomposition.deepen_halos(
        block_depth(grid), resources.ranks > 1 ? std::min(resources.max_buffer_bytes, 0x1p27) : max_bytes);
    model.plan.device_bytes = 0;
    budget_fields(grid, decomposition.subdomains(max_bytes), is_fused, device, model.plan);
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
    if (is_complex) read_with_bloch_phase(each, grid, scene.bloch);
  }
  budget_monitors(model, device);

  model.pml_metal = pml_media.resonant_material;
  const PmlSettings& pml = excitation.pml;
  // The poles' states and the couplings may need larger buffers than a field does, and their sizes are known only once
  // they are laid out. If they are too large, the grid is split more finely and laid out again.
  for (double room = max_bytes; !is_complex;) {
    const std::vector<Subdomain> subdomains = decomposition.subdomains(room);
    if (subdomains.size() <= model.slabs.size()) break;
    model.slabs.clear();
    double largest = 0;
    for (const Subdomain& subdomain : subdomains) {
      model.slabs.push_back(make_slab(model, excitation.quad_sources, structure, discretization.coefficients(),
                                      subdomain, pml, couples, threads));
      largest = std::max(largest, largest_table(model.slabs.back()));
    }
    if (largest <= max_bytes) break;
    // The factor leaves a tenth to spare, as the poles are not spread evenly over the layers.
    room = 0.9 * field_bytes(grid, subdomains[subdomains.size() / 2]) * max_bytes / largest;
  }
  for (size_t part = 0; is_complex && part < 2; ++part) {
    model.slabs.push_back(make_slab(model, part == 0 ? excitation.quad_sources : imaginary_part(excitation), structure,
                                    discretization.coefficients(), grid.subdomain(), pml, couples, threads));
  }
  model.excitation.imaginary_sources = {};
  for (size_t i = 0; i < 2; ++i) model.has_sources[i] = !std::exchange(model.excitation.quad_sources[i], {}).empty();
  model.has_poles = excitation.has_poles ||
                    std::ranges::any_of(structure.materials, [](const Material& each) { return !each.poles.empty(); });
  model.plan.slabs = model.slabs.size();
  budget_media(model, device);
  for (const auto* notes : {&structure.notes, &symmetry_notes, &excitation.notes})
    model.plan.notes.insert(model.plan.notes.end(), notes->begin(), notes->end());
  return model;
}

}  // namespace weft::fdtd
