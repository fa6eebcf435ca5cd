// One effect's particles on the device.
//
// They lie packed in the persistent buffer, in the order of their births. A step updates them into the working buffer,
// with the newborn after them, where children and users' kernels find them all. It then compacts the survivors back.
// The working buffer holds more than the capacity, so only particles that outlast a step count against that. No place
// depends on the order of invocations, which is why runs repeat exactly. Each dispatch is sized by the live count.
//
// On a GPU, a large effect that nothing watches within a step spares its old particles the trip through the working
// buffer (library/in_place_kernels.hpp).
#pragma once

#include "effects/column_store.hpp"
#include "effects/compiler/program.hpp"
#include "effects/in_place_step.hpp"
#include "effects/library/catalog_kernels.hpp"
#include "effects/pushes.hpp"
#include "effects/work_capacity.hpp"
#include "effects/world_access.hpp"

namespace weft::effects {

/// A pass's tables on the device.
struct Tables {
  View<InstanceState> instances;
  View<u32> properties;
  View<ViewState> view;  ///< These three are empty if nothing reads them.
  View<f32> depths;
  View<Odometer> odometers;
};

inline Tables no_tables(const View<u32>& empty) {
  return {empty.as<InstanceState>(), empty, empty.as<ViewState>(), empty.as<f32>(), empty.as<Odometer>()};
}

/// An effect's particles in a snapshot.
struct PoolState {
  std::string name;
  std::string signature;  ///< It lists the attributes and the properties.
  Counters counters{};
  std::vector<u32> words{};  ///< Those of the living, column by column.
  std::vector<SavedLoad> loads{};
};

class Pool {
 public:
  /// A round of a pool that has been recorded up to its compaction.
  struct Work {
    ColumnStore working;
    View<u32> flags;
    View<u32> firsts;
  };

  /// The layout must be complete. It and the parent's pool must outlive this pool.
  Pool(const Device& device, ParticleLayout& of, Program program, const Pool* parent_pool);

  /// Splits a pass into rounds. The pool must have no parent.
  std::vector<Round> rounds(const Pass& pass) const { return rounds_of(layout, pass, max_work_capacity_); }

  /// `record` records a step, after the parent's. `record_compaction` ends it, after the children's steps. With no
  /// parent, `of_parent` is null.
  Work record(Commands& commands, const Round& round, const Tables& tables, const Work* of_parent,
              WorldAccess& world_access) const;
  void record_compaction(Commands& commands, const Work& work) const;

  Particles particles() const { return arrays_in(persistent_, layout.effect.capacity, count(&Counters::alive)); }
  const View<Counters>& counters() const { return counters_; }

  /// For each particle, its instance's teleports before its birth. It is empty if they break no ribbon.
  View<u32> teleports() const;

  /// It waits for the device, and throws once for an attribute that has not been finite since the last call.
  Counters checked_counters() const;

  /// It waits for the device.
  PoolState save() const;
  std::string signature() const;
  /// Returns each particle's instance. The state must have this pool's signature, and the words for it.
  std::span<const u32> instances_in(const PoolState& state) const;
  /// The world, if there is one, has room for so many bodies.
  void restore(const PoolState& state, size_t bodies) const;

  /// Each takes views that are as long as the living are many. A depth is the bits of an `f32`, and `order` gets
  /// the indices.
  void record_depths(Commands& commands, const Tables& tables, vec3f forward, const View<u32>& depths,
                     const View<u32>& order) const;
  void record_sprites(Commands& commands, const Tables& tables, const View<Sprite>& sprites) const;

  const ParticleLayout& layout;
  const Pool* const parent;
  const std::unique_ptr<Pushes> pushes;  ///< It is null unless the particles have a mass.

 private:
  /// The members of `EffectLayout`, and the banks after them.
  struct Arguments;

  View<u32> count(u32 Counters::* member) const;
  View<u32> count(u32 StepCounts::* member) const;
  Particles arrays_in(const ColumnStore& store, u32 most, const View<u32>& count) const;

  /// Returns the bindings for a kernel with one invocation for each element of `each`. Those of a step are left empty.
  template <class T>
  Arguments arguments(const Tables& tables, const View<T>& each, const Work* work = nullptr,
                      const Work* of_parent = nullptr) const;

  /// `extent` covers the items. A length that the host knows saves the dispatch that would make a grid from theirs.
  static void launch(Commands& commands, const EffectKernel& kernel, const Arguments& arguments,
                     const weft::detail::RawView* extent = nullptr);

  ColumnStore allocate_working(Commands& commands, const Round& round) const;

  /// Binds the first birth of each source, and the batches or the contacts. They are empty if nothing can be born.
  void record_sources(Commands& commands, const Round& round, const Tables& tables, Arguments& shared,
                      WorldAccess& world_access) const;
  void record_births(Commands& commands, const Round& round, const Tables& tables, Arguments shared,
                     WorldAccess& world_access) const;
  void record_updates(Commands& commands, const Pass& pass, const Work& work, Arguments shared,
                      WorldAccess& world_access) const;
  void record_flights(Commands& commands, const Pass& pass, const View<Flight>& flights,
                      const View<Obstacle>& obstacles, WorldAccess& world_access) const;
  void record_survivors(Commands& commands, StepEnd end, Work& work) const;

  Program program_;
  std::optional<InPlaceStep> in_place_;
  mutable bool has_several_instances_ = false;  ///< Whether it has ever had more than one slot for them.
  u32 max_work_capacity_;                       ///< The most particles that the bindings hold.
  ColumnStore persistent_;
  mutable ColumnStore working_;  ///< It holds nothing between steps, and grows to what they need.
  Buffer<Counters> counters_;
  Buffer<StepCounts> counts_;
  Buffer<EmitterTriangle> triangles_;
  Buffer<vec4f> maps_;
  Buffer<u32> empty_;
};

}  // namespace weft::effects
