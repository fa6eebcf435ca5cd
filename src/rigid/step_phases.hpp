// A step has three phases: collision detection, the contact graph, and the solver. Nothing that lasts is written before
// the overflow check at the end of the second, so a step that overflows can simply run again.
#pragma once

#include "rigid/collision/trees.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/workspace.hpp"

namespace weft::rigid {

class Characters;
class Vehicles;

/// Kernels that no collider of a world needs are left out of its steps.
struct KernelSelection {
  bool box_pairs = false;
  bool other_pairs = false;
  bool restitution = false;
  bool rolling_friction = false;
  bool sensors = false;  ///< It selects no kernel of a step, but may spare a query some work.

  friend bool operator==(const KernelSelection&, const KernelSelection&) = default;
};

template <class Batched>
struct JointBatches {
  std::vector<View<Batched>> colors;
  View<Batched> split;  ///< Those that found no colour.
};

struct JointViews {
  View<Joint> joints;
  View<Exclusion> exclusions;
  JointBatches<BatchedJoint> plain;
  JointBatches<BatchedCoupling> couplings;
  u32 breakable = 0;
  bool has_drives = false;

  bool has_couplings() const { return !couplings.colors.empty(); }
};

/// The sizes that a step is likely to have. They shape its dispatches, and change no result.
struct LikelySizes {
  std::array<u32, split_batch + 1> batches{};
  u32 fast_contacts = 0;

  /// Takes the sizes from a report, unless the present ones are near enough to them.
  void follow(const StepReport& report);

  friend bool operator==(const LikelySizes&, const LikelySizes&) = default;
};

struct StepInputs {
  StepParams params;
  KernelSelection kernels;
  ModelViews views;
  JointViews joints;
  const Trees& trees;
  const Workspace& work;
  const LikelySizes& likely;
  const Characters& characters;
  const Vehicles& vehicles;

  View<Contact> contacts(u32 Counts::* count) const { return work.contacts.first(work.count(count)); }

  /// Returns the start of `buffer`, with one element for each contact that this step has found.
  template <class T>
  View<T> per_edge(const Buffer<T>& buffer) const {
    return buffer.first(work.capacity().contacts).first(work.count(&Counts::edges));
  }
};

/// Records the building of the trees, the search for pairs, and the making of manifolds.
void record_collision(Commands& commands, const StepInputs& in);

/// Records the islands, waking, the choice of a solver for each island, colouring, the sort into batches, and the
/// overflow check.
void record_graph(Commands& commands, const StepInputs& in);

void record_solver(Commands& commands, const StepInputs& in);

/// Records the joints' count of whole turns and the servos' observations. It needs the solver bodies' displacements.
void record_tracking(Commands& commands, const StepInputs& in);

}  // namespace weft::rigid
