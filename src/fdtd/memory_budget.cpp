#include "fdtd/memory_budget.hpp"

#include "base/machine.hpp"

namespace weft::fdtd {
namespace {

using detail::bytes_text;

/// A batch has enough steps to hide the cost of reading back its report. It has fewer if its signals, probe samples or
/// phases would pass `max_batch_values`, which is 16 MiB of floats.
constexpr u64 max_batch_steps = 256;
constexpr u64 max_batch_values = 1 << 22;

/// These are the main memory of one monitor without its values, and that of one sample of a probe on its way from the
/// device to a table. Both were measured as the peak memory of runs with 30,000 probes.
constexpr double bytes_of_monitor = 1700;
constexpr double bytes_of_probe_sample = 24;

/// Counts the buffers of a plan, and then refuses it if it does not fit.
class MemoryBudget {
 public:
  MemoryBudget(const DeviceInfo& device, Plan& plan) : device_(device), plan_(plan) {}

  void add(double bytes, std::string_view what) {
    plan_.device_bytes += bytes;
    const double most = largest_buffer(device_);
    if (bytes > most && obstacle_.empty())
      obstacle_ =
          fmt::format("{} would take {} in one buffer, and the most is {}", what, bytes_text(bytes), bytes_text(most));
  }

  template <class T>
  void add(const std::vector<T>& values, std::string_view what) {
    add(real(values.size() * sizeof(T)), what);
  }

  /// WebGPU does not report a GPU's memory. So a plan is refused here only if no GPU could hold it, and otherwise the
  /// allocation fails later.
  void check() {
    constexpr double more_than_any_gpu = 400e9;
    const double memory = real(detail::main_memory_bytes());
    if (device_.traits.has_own_memory && plan_.device_bytes > more_than_any_gpu) obstacle_ = "no GPU has so much";
    if (!device_.traits.has_own_memory && plan_.device_bytes > memory)
      obstacle_ = "this machine has " + bytes_text(memory);
    if (obstacle_.empty()) return;
    throw TooLarge(
        fmt::format("the scene needs {} of memory, too much for the device ({}): {}. Use larger cells, a smaller "
                    "domain or smaller monitors",
                    bytes_text(plan_.device_bytes), device_.adapter, obstacle_),
        plan_);
  }

 private:
  const DeviceInfo& device_;
  Plan& plan_;
  std::string obstacle_;
};

}  // namespace

double largest_buffer(const DeviceInfo& device) {
  // A kernel counts a buffer's floats in 32 bits. A card that could bind more than WebGPU ever does keeps to what
  // Vulkan binds on NVIDIA's. So `gpu` and `cuda` split a grid alike, and each opens the other's checkpoints.
  const double most = device.traits.has_own_memory && device.limits.binding_bytes > ~0U ? 0x1p31 - 4 : 4 * real(~0U);
  return std::min({real(device.limits.binding_bytes), real(device.limits.buffer_bytes), most});
}

double largest_table(const SlabModel& slab) {
  return real(std::max<u64>({slab.media[0].states * sizeof(vec4f), slab.couplings.terms.size() * sizeof(CouplingTerm),
                             slab.interfaces.quads.size() * sizeof(CutQuad),
                             slab.nonlinear.neighbours.terms.size() * sizeof(CouplingTerm),
                             slab.nonlinear.neighbours.edges.size() * sizeof(CoupledEdge)}));
}

void budget_fields(const YeeGrid& grid, const std::vector<Subdomain>& subdomains, size_t parts, bool is_fused,
                   const DeviceInfo& device, Plan& plan) {
  MemoryBudget budget(device, plan);
  for (const Subdomain& subdomain : subdomains) {
    const YeeGrid part = grid.restricted_to(subdomain);
    for (size_t copy = 0; copy < parts * (is_fused ? 2 : 1); ++copy) {
      budget.add(part.buffer_quads(Field::electric) * sizeof(vec4f), "E");
      budget.add(part.buffer_quads(Field::magnetic) * sizeof(vec4f), "H");
    }
    for (size_t copy = 0; copy < parts; ++copy)
      budget.add(real(part.layer_quads()) * real(subdomain.layers()) * sizeof(u32), "the materials");
  }
  budget.check();
}

void budget_monitors(Model& model, const DeviceInfo& device) {
  u64 widest = std::max<u64>({model.excitation.signal_count, model.trace_samples(), 1});
  for (const MonitorPlan& monitor : model.monitors) widest = std::max<u64>(widest, monitor.frequencies.size());
  model.max_batch = std::clamp<u64>(max_batch_values / widest, 1, max_batch_steps);

  MemoryBudget budget(device, model.plan);
  const double batch = real(model.max_batch);
  budget.add(batch * model.excitation.signal_count * sizeof(f32), "the sources' signals");
  budget.add(batch * real(model.trace_samples()) * sizeof(f32), "the probes");
  double& kept = model.plan.result_bytes;
  const double reserved = kept;
  for (const MonitorPlan& monitor : model.monitors) {
    const double samples = real(monitor.samples());
    const double frequencies = real(monitor.frequencies.size());
    if (monitor.kind == MonitorPlan::Kind::snapshots) budget.add(samples * sizeof(f32), monitor.subject.words);
    budget.add(samples * frequencies * sizeof(vec2f), monitor.subject.words);
    budget.add(batch * frequencies * sizeof(vec2f), monitor.subject.words);

    // Snapshots and spectra are in memory three times: as they are read back, in the results, and as a file's bytes.
    const double runs = real(model.plan.runs);
    kept += runs * (bytes_of_monitor + 3 * (real(monitor.steps.size()) + 2 * frequencies) * samples * sizeof(f32));
    if (monitor.kind == MonitorPlan::Kind::time_series && model.has_duration)
      kept += runs * bytes_of_probe_sample * real(model.clock.steps) * samples;
    if (kept > real(detail::main_memory_bytes())) {
      monitor.subject.refuse("takes the results to {} of memory, and this machine has {}: ask for fewer values",
                             bytes_text(kept), bytes_text(real(detail::main_memory_bytes())));
    }
  }
  model.monitor_bytes = kept - reserved;
  budget.check();
}

void budget_media(Model& model, const DeviceInfo& device) {
  MemoryBudget budget(device, model.plan);
  for (const SlabModel& slab : model.slabs) {
    budget.add(slab.media[static_cast<size_t>(Field::magnetic)].codes, "the materials");
    for (const Media& media : slab.media) {
      budget.add(media.media, "the materials");
      budget.add(media.source_terms, "the sources");
      budget.add(media.pole_terms, "the poles");
      budget.add(media.first_state, "the poles");
      budget.add(real(media.states) * sizeof(vec4f), "the poles");
    }
    for (const Couplings* couplings : {&slab.couplings, &slab.interfaces.means}) {
      budget.add(couplings->edges, "smoothing");
      budget.add(couplings->terms, "smoothing");
      budget.add(2 * real(couplings->edges.size()) * sizeof(f32), "smoothing");
    }
    budget.add(slab.nonlinear.neighbours.edges, "the nonlinear edges");
    budget.add(slab.nonlinear.neighbours.terms, "the nonlinear edges");
    budget.add(slab.nonlinear.coefficients, "the nonlinear edges");
    budget.add(3 * real(slab.nonlinear.coefficients.size()) * sizeof(f32), "the nonlinear edges");
    budget.add(slab.interfaces.patches, "smoothing");
    budget.add(slab.interfaces.quads, "smoothing");
    budget.add(real(slab.interfaces.quads.size()) * sizeof(vec4f), "smoothing");
    for (const std::vector<CpmlCoefficients>& cpml_table : slab.cpml_table) budget.add(cpml_table, "the PML");
  }
  budget.check();
}

}  // namespace weft::fdtd
