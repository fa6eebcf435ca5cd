#include "effects/work_capacity.hpp"

#include "base/contract.hpp"
#include "effects/body_push.hpp"
#include "effects/compiler/collisions.hpp"
#include "effects/library/flight.hpp"

namespace weft::effects {
namespace {

/// A round takes as many births as the capacity, or this many if that is more, which is enough to keep a GPU busy. The
/// limit on rounds bounds the length of a step's list of commands.
constexpr u32 min_round_births = 1U << 18;
constexpr u32 max_rounds = 256;

/// Only the device knows a child's births, so the host must guess. For each sixtieth of a second it allows as many as
/// the capacity or the first of these, and in all as many as the capacity or the second.
constexpr u32 min_child_births = 1U << 14;
constexpr u32 max_child_births = 1U << 21;

u64 flight_bytes(const ParticleLayout& layout) {
  return has_any_of<CollideWithBodies>(layout.effect) ? sizeof(Flight) : 0;
}

u64 obstacle_bytes(const ParticleLayout& layout) {
  return has_any_of<CollideWithBodies>(layout.effect) ? count_collisions(layout.effect) * sizeof(Obstacle) : 0;
}

u64 push_bytes(const ParticleLayout& layout) {
  return has_mass(layout.effect) ? pushes_each * sizeof(ParticlePush) : 0;
}

/// Returns the work capacity for a step of so many seconds, for births that only the device counts.
u64 triggered_work_capacity(const ParticleLayout& layout, double seconds) {
  const u64 capacity = layout.effect.capacity;
  if (!layout.is_mortal()) return capacity;
  const auto sixtieths = static_cast<u64>(std::max(std::ceil(60 * seconds - 0.01), 1.0));
  return capacity +
         std::min(sixtieths * std::max<u64>(capacity, min_child_births), std::max<u64>(capacity, max_child_births));
}

/// Kernels count a binding's words in 32 bits.
u64 max_binding_bytes(const Limits& limits) {
  return std::min({limits.binding_bytes, limits.buffer_bytes, u64{1} << 33});
}

}  // namespace

u32 choose_bank_words(const Device& device, ParticleLayout layout) {
  // A kernel binds the banks of two sets of columns, and up to this many other buffers.
  constexpr u32 other_bindings = 10;
  constexpr u32 widest_column = 4;
  const Limits& limits = device.info().limits;
  const u32 most_banks =
      std::clamp((std::max(limits.storage_bindings, other_bindings) - other_bindings) / 2, 1U, max_banks);
  const u64 work_capacity = 2 * u64{layout.effect.capacity} + min_round_births;
  layout.max_bank_words =
      std::max(static_cast<u32>(max_binding_bytes(limits) / sizeof(u32) / work_capacity), widest_column);
  while (layout.count_banks() > most_banks) ++layout.max_bank_words;
  return layout.max_bank_words;
}

u32 checked_max_work_capacity(const Device& device, const ParticleLayout& layout) {
  const u64 widest_bank = u64{std::ranges::max(layout.bank_words(true))} * sizeof(u32);
  const u64 each = std::max({widest_bank, flight_bytes(layout), obstacle_bytes(layout), push_bytes(layout)});
  const u64 most = max_binding_bytes(device.info().limits) / each / stride_alignment * stride_alignment;
  if (layout.effect.capacity > most)
    layout.refuse("its capacity is {}, and the device ({}) holds {} of its particles at most", layout.effect.capacity,
                  device.info().adapter, most);
  return static_cast<u32>(most);
}

std::vector<Round> rounds_of(const ParticleLayout& layout, const Pass& pass, u32 max_work_capacity) {
  WEFT_EXPECTS(layout.parent == nullptr && max_work_capacity >= layout.effect.capacity);
  const u32 capacity = layout.effect.capacity;
  const u32 each = std::max(capacity, std::min(max_work_capacity - capacity, min_round_births));
  std::vector<Round> rounds{{pass, 0, pass.births}};
  while (layout.is_mortal() && rounds.back().births > each && rounds.size() < max_rounds &&
         u64{rounds.back().first_birth} + 3 * u64{each} < max_births) {
    const u64 rest = std::exchange(rounds.back().births, each) - each;
    rounds.push_back({pass, rounds.back().first_birth + each, rest, true});
  }
  if (pass.spacings.empty()) return rounds;
  if (pass.births == 0) rounds.clear();
  rounds.push_back({.pass = pass, .is_continued = !rounds.empty(), .is_by_distance = true});
  return rounds;
}

u64 work_capacity_needed(const ParticleLayout& layout, const Round& round) {
  if (layout.trigger() != nullptr || round.is_by_distance)
    return triggered_work_capacity(layout, round.pass.longest_seconds);
  const u64 capacity = layout.effect.capacity;
  if (!layout.is_mortal()) return capacity;
  const u64 most_old = layout.count_distance_spawners() != 0
                           ? capacity
                           : std::min(capacity, round.pass.earlier_births + round.first_birth);
  return std::max(capacity, most_old + std::min(round.births, std::max<u64>(capacity, min_round_births)));
}

u64 max_kept_work_capacity(const ParticleLayout& layout) { return 2 * u64{layout.effect.capacity} + min_child_births; }

double pool_bytes(const ParticleLayout& layout) {
  const u64 capacity = layout.effect.capacity;
  const bool is_counted_there = layout.trigger() != nullptr || layout.count_distance_spawners() != 0;
  const u64 work_capacity = is_counted_there ? triggered_work_capacity(layout, 0) : capacity;
  const u64 within_a_step =
      (layout.all_words() + 1) * sizeof(u32) + flight_bytes(layout) + obstacle_bytes(layout) + 3 * push_bytes(layout);
  return static_cast<double>(capacity * layout.attribute_words() * sizeof(u32) + work_capacity * within_a_step);
}

}  // namespace weft::effects
