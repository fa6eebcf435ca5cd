// What the kernels of a step share, and what they tell the host.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// Contacts of one colour share no dynamic body, so they are solved at once. Those that find no colour form the split
/// batch, which is solved with mass splitting. More than 12 colours would add dispatches that hold almost no contacts.
/// The direct batch holds the contacts of the direct solver's islands, and the idle batch those that are asleep or only
/// sense.
inline constexpr u32 color_count = 12;
inline constexpr u32 split_batch = color_count;
inline constexpr u32 direct_batch = color_count + 1;
inline constexpr u32 idle_batch = color_count + 2;
inline constexpr u32 batch_count = color_count + 3;

/// A hub is a body with more than this many contacts in the split batch. Each of them works on so small a part of its
/// mass that one iteration would leave them ringing, so the batch is solved again, as `hub_batch`. The number of
/// iterations was tuned on 2,500 boxes on a plate.
inline constexpr u32 hub_contacts = 48;
inline constexpr u32 hub_iterations = 5;
inline constexpr u32 hub_batch = batch_count;

/// Each batch begins with the contacts of refined islands. The range of those alone is this much further on in the list
/// of ranges, and serves the substeps that the other islands do not take.
inline constexpr u32 refined_ranges = hub_batch + 1;

/// The direct solver takes no island with more bodies, or with more contacts and joints, which are its links.
inline constexpr u32 max_direct_bodies = 1024;
inline constexpr u32 max_direct_links = 2048;

/// A soft constraint, as in Catto, "Solver2D" (2024). With an angular frequency ω, a damping ratio ζ and a substep h,
///
///   bias_rate = ω / (2ζ + hω)        compliance = 1 / (hω (2ζ + hω))
///
/// The compliance is relative: times a row's inverse effective mass, it gives that row's own.
struct alignas(16) Softness {
  f32 bias_rate = 0;
  f32 compliance = 0;

  /// Returns the same for a substep that is so many times shorter, and a frequency that is so many times higher.
  constexpr Softness refined(u32 refinement) const { return {bias_rate * static_cast<f32>(refinement), compliance}; }

  friend constexpr bool operator==(Softness, Softness) = default;
};

struct StepParams {
  vec3f gravity;
  Softness contact;
  Softness static_contact;  ///< It is for contacts with a body that is not dynamic.
  Softness joint;
  f32 seconds = 0;
  f32 last_seconds = 0;
  f32 substep = 0;  ///< These two are for an island that is not refined.
  u32 substeps = 0;
  u32 max_refinement = 1;
  f32 soft_substep = 0;  ///< The substep that the softnesses are tuned to. It is no shorter than `substep`.
  bool32 sleeps;
  bool32 wakes_all;
  bool32 has_restitution;
  bool32 has_rolling_friction;
  bool32 has_direct_solver;

  friend constexpr bool operator==(const StepParams&, const StepParams&) = default;
};

/// Counts that size views and dispatches.
struct Counts {
  u32 pairs = 0;
  u32 edges = 0;
  u32 contacts = 0;
  u32 is_running = 1;    ///< It is 0 from a step that overflows until the host has grown the buffers.
  u32 old_contacts = 0;  ///< These two are 0 in a step that does not run.
  u32 new_contacts = 0;
  u32 direct_islands = 0;
};

/// The greatest of some floats that are not negative. Their bits have the same order as their values.
struct FloatMax {
  Atomic<u32> bits;

  /// It reads first, so that the many invocations which change nothing do not queue for one word.
  void raise(f32 value) {
    if (value > this->value()) bits.fetch_max(std::bit_cast<u32>(value));
  }
  f32 value() const { return std::bit_cast<f32>(bits.load()); }
};

/// The numbers of elements in the direct solver's buffers, which direct/direct_data.hpp describes.
template <class Count>
struct DirectSizesOf {
  Count islands{};
  Count nodes{};
  Count links{};
  Count words{};
  Count blocks{};
  Count groups{};

  friend constexpr bool operator==(const DirectSizesOf&, const DirectSizesOf&) = default;
};
using DirectSizes = DirectSizesOf<u32>;

inline constexpr std::array direct_size_members{&DirectSizes::islands, &DirectSizes::nodes,  &DirectSizes::links,
                                                &DirectSizes::words,   &DirectSizes::blocks, &DirectSizes::groups};

constexpr bool fits(DirectSizes sizes, DirectSizes room) {
  return sizes.islands <= room.islands && sizes.nodes <= room.nodes && sizes.links <= room.links &&
         sizes.words <= room.words && sizes.blocks <= room.blocks && sizes.groups <= room.groups;
}

/// Counts that kernels add to. The overflow check clears all but `events`.
struct Counters {
  Atomic<u32> manifolds;
  Atomic<u32> possible_events;  ///< The events that contacts might make in this step.
  Atomic<u32> bad_body;         ///< The complement of the lowest index of a body that is not finite.
  Atomic<u32> bad_field;        ///< The same for a force field that is not finite,
  Atomic<u32> bad_field_body;   ///< and for a body at which it is not.
  Atomic<u32> hubs;
  Atomic<u32> diverging;  ///< It is not 0 if some body `is_diverging`.
  Atomic<u32> events;
  Atomic<u32> direct_refinement;    ///< The greatest among the direct solver's islands,
  Atomic<u32> batch_refinement;     ///< among the others,
  Atomic<u32> fallback_refinement;  ///< and among its candidates if they have to do without it.
  Atomic<u32> accepted_islands;
  DirectSizesOf<Atomic<u32>> direct;
  Atomic<u32> fast_contacts;  ///< The solver counts the rest, and clears them.
  Atomic<u32> clamped_bodies;
  Atomic<u32> worst_contact;  ///< This and the next are an `overload_key`.
  Atomic<u32> worst_joint;
  u32 step = 0;  ///< The low 32 bits of the step's number. The host writes it, so that a recording can serve any step.

  DirectSizes direct_sizes() const {
    return {direct.islands.load(), direct.nodes.load(),  direct.links.load(),
            direct.words.load(),   direct.blocks.load(), direct.groups.load()};
  }
};

/// What the buffers and the recorded dispatches of a step can take, or what a step turned out to need.
struct Capacity {
  u32 pairs = 0;
  u32 contacts = 0;
  u32 events = 0;
  u32 batches = 0;  ///< The number of batches that are solved: the colours, and then the split batch.
  bool32 has_hub_batch;
  bool32 has_backup;  ///< The step copies its state, in case it leaves a body that is not finite.
  /// The substeps that are recorded for the batches and for the direct solver, as multiples of `StepParams::substeps`.
  u32 batch_refinement = 0;
  u32 direct_refinement = 0;
  DirectSizes direct;

  friend constexpr bool operator==(const Capacity&, const Capacity&) = default;
};

/// A contact or a joint that gave way in a step.
struct OverloadRecord {
  u32 body_a = none;
  u32 body_b = none;
  u32 joint = none;
  f32 distance = 0;
  f32 angle = 0;
  f32 severity = 0;  ///< It is 0 if nothing gave way.
};

/// How far a step that is not done has come.
enum class StepStage : u32 {
  waiting,  ///< An earlier step had stopped, so nothing has taken effect.
  begun,    ///< Its pushes and its first callbacks have taken effect.
  solved,
  ended,  ///< Its last callbacks have taken effect too.
};

/// What the host reads back from each step.
struct StepReport {
  Capacity needed;
  bool32 is_done;
  StepStage stage = StepStage::waiting;
  u32 bad_body = none;
  u32 bad_field = none;  ///< The force field that is the cause, if one is.
  u32 old_contacts = 0;  ///< These two are the counts before the step.
  u32 old_events = 0;
  std::array<u32, batch_count> batch_sizes;
  u32 direct_islands = 0;
  u32 fast_contacts = 0;
  OverloadRecord worst_contact;
  OverloadRecord worst_joint;
};

/// A body as a node of the contact graph. It is reset in each step.
struct GraphNode {
  enum Flag : u32 {
    disturbed = 1,      ///< It must be still for the whole time again before it sleeps.
    island_active = 2,  ///< It is set on the root of an island that must be awake.
    awake = 4,
    jointed = 8,
    direct = 16,   ///< The direct solver has its island.
    clamped = 32,  ///< Its motion in this step is to be cut short.
    pressed = 64,  ///< It has sunk deep into a static collider.
    loaded = 128,  ///< A contact or a joint carried it at the end of the last step.
  };

  /// `parent` is for union-find, `colors` has a bit for each colour that its contacts use, and `priorities` holds the
  /// highest among its uncoloured contacts in the even and in the odd rounds of colouring.
  Atomic<u32> parent;
  Atomic<u32> flags;
  Atomic<u32> colors;
  std::array<Atomic<u32>, 2> priorities;
  Atomic<u32> split_contacts;
  FloatMax held_back;  ///< The share of its motion that it gives up, so as not to overrun a clamped body.
  u32 refinement = 0;  ///< That of its island, or 0 if it is not awake.

  bool has(Flag flag) const { return (flags.load() & flag) != 0; }
};

/// How a clamped body's motion in a step is cut short.
struct alignas(16) Clamp {
  packed_vec3f carry;  ///< It is the displacement that the obstacle gives it in the rest of the step.
  f32 fraction = 1;    ///< It is the share of its own motion that it keeps.
};

/// A sum of floats in fixed point, so that the order of the additions does not matter. It holds ±2·10⁶ in steps of
/// 2⁻²⁶. Each term is clamped to ±10⁶, which keeps its high word within an `i32`.
struct ClampedSum {
  Atomic<i32> high;
  Atomic<i32> low;

  void add(f32 value) {
    const f32 scaled = clamp(value, -1e6F, 1e6F) * 1024;
    const f32 whole = round_even(scaled);
    if (whole != 0) high.fetch_add(static_cast<i32>(whole));
    low.fetch_add(static_cast<i32>(round_even((scaled - whole) * 65536)));
  }

  f32 value() const { return (static_cast<f32>(high.load()) + static_cast<f32>(low.load()) / 65536) / 1024; }

  void clear() {
    high.store(0);
    low.store(0);
  }
};

/// What the constraints of a split batch add up on one body.
struct SplitSums {
  Atomic<u32> is_used;
  u32 unused = 0;
  ClampedSum load;
  std::array<ClampedSum, 3> linear;
  std::array<ClampedSum, 3> angular;
};

/// The separation of a point that stands in for a pair which has none at present. No solver ever reaches it.
inline constexpr f32 out_of_reach = 1e9F;

/// The bodies' motion is added to that separation as to any other, so it is not compared exactly.
constexpr bool is_out_of_reach(f32 separation) { return separation > 0.5F * out_of_reach; }

struct ManifoldPoint {
  vec4f arm_and_separation;
  vec4f impulse;  ///< The friction impulse is in xyz, and the normal impulse in w.
};

/// A contact as it is found, before it is known that the step can run.
struct Manifold {
  ContactKey key;
  u32 color = none;
  packed_vec3f normal;
  u32 point_count = 0;
  packed_vec3f arm_offset;
  u32 flags = 0;
  packed_vec3f center_a;
  f32 impulse = 0;  ///< The normal impulse over the whole of the last step.
  packed_vec3f angular_impulse;
  f32 travel = 0;  ///< The colliders' relative translation in the step, in inner radii of the smaller dynamic one.
  std::array<ManifoldPoint, 4> points;

  /// Returns whether its only point stands in for a pair that has none at present.
  constexpr bool is_placeholder() const { return is_out_of_reach(points[0].arm_and_separation.w); }
};

/// The colour of an edge that has none yet, and whose bodies are not about to touch. Others have `none`.
inline constexpr u32 uncolored_far = none - 1;

/// A contact as an edge between dynamic bodies. Any other body is `none`.
struct alignas(16) GraphEdge {
  u32 a = none;
  u32 b = none;
  u32 color = none;
  u32 manifold = 0;
};

struct EventRecord {
  enum Kind : u32 { began, ended, broke, persisted };

  ContactKey key;  ///< For `broke`, `a` is the joint.
  Kind kind = began;
  packed_vec3f point;
  f32 speed = 0;
  packed_vec3f normal;
  f32 impulse = 0;
  u32 body_a = none;
  u32 body_b = none;
  u32 step = 0;
  bool32 is_sensed;
};

/// The overflow check has made sure that all events fit. Their order is left to chance, so the host sorts them.
struct EventLog {
  MutStorage<Counters> counters;
  MutStorage<EventRecord> records;

  void add(EventRecord record) const {
    const u32 slot = counters[0].events.fetch_add(1);
    record.step = counters[0].step;
    records[slot] = record;
  }
};

}  // namespace weft::rigid
