#pragma once

#include <weft/fdtd/simulation.hpp>

#include "fdtd/discretization.hpp"
#include "fdtd/monitors/monitor_plan.hpp"
#include "fdtd/periodic/seam_terms.hpp"
#include "fdtd/structure/interfaces.hpp"
#include "fdtd/structure/nonlinear_edges.hpp"

namespace weft::fdtd {

/// What a model is for. A `Simulation` is stepped by hand, so the scene's end does not apply to it.
enum class Pass { main, normalising, by_hand };

/// The coefficients of one subdomain, on the host.
struct SlabModel {
  YeeGrid grid;
  std::array<Media, 2> media{};  ///< This and the next have an entry for each field.
  std::array<std::vector<CpmlCoefficients>, 2> cpml_table{};
  Couplings couplings{};
  Interfaces interfaces{};
  NonlinearEdges nonlinear{};
  SeamTerms seam{};
};

/// A deep halo lasts for a block of steps, where the scene allows that. A shallow one lasts for one step, and takes
/// less memory.
enum class Halo { deep, shallow };

/// The ranks and the memory that a run may use.
struct Resources {
  size_t rank = 0;
  size_t ranks = 1;
  double max_buffer_bytes = infinity;
  double reserved_bytes = 0;  ///< It has the meaning that it has in `RunOptions`.
  Halo halo = Halo::deep;
};

/// What a gradient adds to its runs.
struct ModelHooks {
  std::optional<Waveform> waveform{};  ///< That of `drive`.
  /// It adds a source, for which the run lasts longer than the scene says.
  std::function<void(SourceBuilder&)> drive{};
  /// It gets the plans of a main pass. `run` counts the excited ports.
  std::function<void(const MonitorContext&, size_t run, std::vector<MonitorPlan>&)> adapt_monitors{};
};

/// Returns what is known of a run's plan from its grid and its clock.
Plan first_plan(const Scene& scene, const YeeGrid& grid, const Clock& clock);

/// Returns how many threads prepare a run on a device.
u32 threads_for(const DeviceInfo& device);

/// A scene that has been checked and laid on the grid. Nothing is on the device yet, and nothing refers to the scene.
struct Model {
  /// Throws `InputError`, and `TooLarge` if it would not fit on the device. `run` counts the excited ports.
  static Model make(Discretization& discretization, const DeviceInfo& device, Pass pass,
                    const Resources& resources = {}, Rules rules = Rules::current, size_t run = 0,
                    const ModelHooks& hooks = {});

  YeeGrid grid;
  Clock clock;
  Excitation excitation;
  std::vector<MonitorPlan> monitors;
  std::vector<SlabModel> slabs;  ///< These are this rank's, in order, with `parts()` for each subdomain.
  /// Whether each field has a source in any slab of any rank. It is the same everywhere, so that all slabs run the same
  /// kernels and round alike.
  std::array<bool, 2> has_sources{};
  bool is_fused;             ///< Whether a step is one dispatch between two pairs of buffers.
  u64 max_batch = 1;         ///< The most steps that are submitted together.
  double monitor_bytes = 0;  ///< The main memory that its monitors and their results take, roughly.
  u32 halo_steps = 1;        ///< The steps from one exchange of ghost layers to the next.

  Point bloch{};  ///< Unless it is 0, the fields are complex (periodic/bloch.hpp).

  std::optional<double> decay;
  bool has_duration;
  bool has_poles = false;
  double crossing_time;   ///< The time that the slowest wave takes along the domain's diagonal.
  std::string pml_metal;  ///< The name of a material with Drude or Lorentz poles that runs into the PML.
  Plan plan;

  bool is_complex() const { return bloch != Point{}; }
  size_t parts() const { return is_complex() ? 2 : 1; }
  size_t trace_samples() const;

  /// Returns the first state from this one on after which ghost layers are exchanged. A whole grid has none.
  u64 next_exchange(u64 state) const;
};

}  // namespace weft::fdtd
