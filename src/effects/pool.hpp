// One effect's particles on the device.
//
// They lie packed, in the order of their births. A step appends the newborn to `settled`, updates all into `moving`,
// where children and users' kernels find them, and moves the survivors back. No place depends on the order of
// invocations, which is why runs repeat exactly; and each dispatch is sized by the count of the living.
#pragma once

#include "effects/compiler/program.hpp"
#include "effects/library/catalog_kernels.hpp"
#include "effects/roster.hpp"
#include "rigid/world/world_state.hpp"

namespace weft::effects {

/// What a list of commands knows of the world. Its trees are brought up to date when they are first needed.
class Surroundings {
 public:
  /// Either may be null. `step` is the one that the world is recording.
  Surroundings(rigid::World* world, const rigid::Step* given_step) : step(given_step), world_(world) {}

  const rigid::WorldInternals::Scenery& scenery(Commands& commands);

  const rigid::Step* step;

 private:
  rigid::World* world_;
  std::optional<rigid::WorldInternals::Scenery> scenery_;
};

/// A pass's tables on the device.
struct Tables {
  View<InstanceState> instances;
  View<u32> properties;
};

template <class T>
Buffer<T> uploaded(Commands& commands, const std::vector<T>& values) {
  Buffer<T> buffer = commands.scratch<T>(values.size());
  commands.write(buffer, values);
  return buffer;
}

class Pool {
 public:
  /// With its scratch memory.
  static double bytes_for(const Blueprint& blueprint);

  /// It refers to the blueprint, which is complete, and to the parent's pool.
  Pool(const Device& device, const Blueprint& of, Program program, const Pool* parent);

  /// A step, after the parent's; and its end, after the children's steps.
  void record(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const;

  void record_settling(Commands& commands) const;

  Particles particles() const { return arrays_in(settled_, count(&Tally::alive)); }
  const View<Tally>& tally() const { return tally_; }

  /// Each takes a view that is as long as the living are many. A depth is the bits of an `f32`.
  void record_depths(Commands& commands, const Tables& tables, vec3f forward, const View<u32>& depths) const;
  void record_sprites(Commands& commands, const Tables& tables, const View<Sprite>& sprites) const;

  const Blueprint& blueprint;

 private:
  using Arguments = weft::detail::Arguments<EffectLayout>;

  /// Of a step's births. What does not apply is empty.
  struct Sources {
    View<u32> firsts;
    View<Batch> batches;
    View<Impact> contacts;
  };

  View<u32> count(u32 Tally::* member) const;
  View<u32> column(const View<u32>& buffer, const std::string& name) const;
  Particles arrays_in(const View<u32>& buffer, const View<u32>& count) const;

  /// As long as `counted` says.
  View<u32> items(u32 Tally::* counted) const;

  /// With an invocation for each element of `each`.
  template <class T>
  Arguments arguments(const Tables& tables, const View<T>& each, vec3f forward = {}) const;

  Sources record_sources(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const;
  void record_births(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const;
  void record_updates(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const;

  Program program_;
  const Pool* parent_;
  u32 stride_;
  Buffer<u32> settled_;
  Buffer<u32> moving_;
  Buffer<Tally> tally_;
  Buffer<Facet> facets_;
  Buffer<u32> nothing_;
};

}  // namespace weft::effects
