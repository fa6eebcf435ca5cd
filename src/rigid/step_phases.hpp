// A step, in three phases. Until the gate at the end of the second, nothing that lasts is written.
#pragma once

#include "rigid/collision/trees.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/workspace.hpp"

namespace weft::rigid {

/// Kernels that no collider of a world needs are left out of its steps.
struct Needs {
  bool box_pairs = false;
  bool other_pairs = false;
  bool bounces = false;
};

struct JointViews {
  View<Joint> joints;
  View<Exclusion> exclusions;
  std::vector<View<JointTurn>> colors;
  View<JointTurn> split;  ///< Those that found no colour.
  u32 breakable = 0;
};

struct StepInputs {
  StepParams params;
  u32 substeps;
  Needs needs;
  Contents contents;
  JointViews joints;
  const Trees& trees;
  const Workspace& work;
  const Report& last_report;  ///< It sizes dispatches, and changes no result.

  View<Contact> contacts(u32 Counts::* count) const { return work.contacts.first(work.count(count)); }

  /// As many elements as there are contacts in this step.
  template <class T>
  View<T> found(const Buffer<T>& buffer) const {
    return buffer.first(work.room().contacts).first(work.count(&Counts::links));
  }
};

/// Trees, pairs and manifolds.
void record_collision(Commands& commands, const StepInputs& in);

/// Islands, colours, batches and the gate.
void record_graph(Commands& commands, const StepInputs& in);

void record_solver(Commands& commands, const StepInputs& in);

}  // namespace weft::rigid
