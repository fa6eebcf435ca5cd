#pragma once

#include <weft/primitives/sort.hpp>

#include "runtime/call_checks.hpp"

namespace weft::detail {

/// Longer values are not carried through each pass: their indices are, and they move once at the end.
inline constexpr std::size_t most_carried_bytes = 8;

/// The keys and values that a pass reads or writes. If there are no values, their element size is 0.
struct SortSide {
  RawView keys;
  RawView values;
};

inline RawView scratch_like(Commands& commands, const RawView& model) {
  return with_length_of(take_scratch(Internals::state(commands), model.size, model.element_bytes), model);
}

/// A sort whose arguments have been checked, and whose `end_bit` is within the key.
struct RadixSort {
  RawView keys;
  KeyKind kind;
  const RawView* values;
  SortOptions options;
  u32 last_bucket = 0;
};

/// Returns the options with an `end_bit` that is within the key.
SortOptions checked_options(const CallChecks& check, const SortOptions& options, const RawView& keys);
void check_sort(const CallChecks& check, const RawView& keys, const RawView* values);
void record_radix_sort(Commands& commands, const RadixSort& sort);

}  // namespace weft::detail
