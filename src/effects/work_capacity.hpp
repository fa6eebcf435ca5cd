// The particles that an effect must hold within a step: its capacity, and more for those that die in the step.
#pragma once

#include "effects/instance_registry.hpp"

namespace weft::effects {

/// With a stride that is a multiple of 3 × 64, each column starts on a whole element of any type, on a whole word of
/// flags, and at the 256 bytes that a binding's offset may need.
inline constexpr u32 stride_alignment = 192;

/// A pass with very many births takes them in several rounds, which bounds its memory. In all rounds but the first,
/// only the newborn move.
struct Round {
  const Pass& pass;
  u32 first_birth = 0;
  u64 births = 0;
  bool is_continued = false;
  bool is_by_distance = false;  ///< It has the births of `Pass::spacings`, and no others.
};

/// Returns the most words for a particle that a bank of its columns should have on the device.
u32 choose_bank_words(const Device& device, ParticleLayout layout);

/// Returns the most particles that the device's bindings hold. It throws if that is less than the capacity.
u32 checked_max_work_capacity(const Device& device, const ParticleLayout& layout);

/// Splits a pass into rounds. The effect must have no parent.
std::vector<Round> rounds_of(const ParticleLayout& layout, const Pass& pass, u32 max_work_capacity);

u64 work_capacity_needed(const ParticleLayout& layout, const Round& round);

/// A working buffer up to this size is kept from step to step.
u64 max_kept_work_capacity(const ParticleLayout& layout);

/// Returns an effect's memory with its scratch memory, at 60 steps a second.
double pool_bytes(const ParticleLayout& layout);

}  // namespace weft::effects
