#pragma once

#include <weft/primitives/sort.hpp>

#include "runtime/call_checks.hpp"

namespace weft::detail {

/// A sort whose arguments have been checked, and whose `end_bit` is within the key.
struct RadixSort {
  RawView keys;
  KeyKind kind;
  const RawView* values;
  SortOptions options;
  u32 last_bucket = 0;
};

void check_sort(const CallChecks& check, const RawView& keys, const RawView* values);
void record_radix_sort(Commands& commands, const RadixSort& sort);

}  // namespace weft::detail
