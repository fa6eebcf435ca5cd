#pragma once

#include <algorithm>
#include <atomic>
#include <weft/kernel/scalars.hpp>

namespace weft {

/// A word that many invocations may change at once, with relaxed order. It has the size and bits of `T`, so a
/// `Buffer<u32>` binds to `MutStorage<Atomic<u32>>`. Each `fetch_` call returns the old value, and sums wrap.
template <Integer T>
class Atomic {
 public:
  using value_type = T;

  constexpr Atomic() = default;
  WEFT_BUILTIN("construct") constexpr Atomic(T value) : word_(value) {}

  WEFT_BUILTIN("atomic_load") T load() const { return shared().load(relaxed); }
  WEFT_BUILTIN("atomic_store") void store(T value) { shared().store(value, relaxed); }
  WEFT_BUILTIN("atomic_exchange") T exchange(T value) { return shared().exchange(value, relaxed); }
  WEFT_BUILTIN("atomic_add") T fetch_add(T value) { return shared().fetch_add(value, relaxed); }
  WEFT_BUILTIN("atomic_sub") T fetch_sub(T value) { return shared().fetch_sub(value, relaxed); }
  WEFT_BUILTIN("atomic_and") T fetch_and(T value) { return shared().fetch_and(value, relaxed); }
  WEFT_BUILTIN("atomic_or") T fetch_or(T value) { return shared().fetch_or(value, relaxed); }
  WEFT_BUILTIN("atomic_xor") T fetch_xor(T value) { return shared().fetch_xor(value, relaxed); }

  WEFT_BUILTIN("atomic_min") T fetch_min(T value) {
    T old = load();
    while (value < old && !compare_exchange_weak(old, value)) {}
    return old;
  }

  WEFT_BUILTIN("atomic_max") T fetch_max(T value) {
    T old = load();
    while (old < value && !compare_exchange_weak(old, value)) {}
    return old;
  }

  /// Stores `desired` if the word equals `expected`; otherwise loads the word into `expected`. It may fail spuriously.
  WEFT_BUILTIN("atomic_compare_exchange") bool compare_exchange_weak(T& expected, T desired) {
    return shared().compare_exchange_weak(expected, desired, relaxed);
  }

  /// As `compare_exchange_weak`, but it fails only when the word differs.
  bool compare_exchange_strong(T& expected, T desired) {
    const T wanted = expected;
    bool exchanged = false;
    do {
      exchanged = compare_exchange_weak(expected, desired);
    } while (!exchanged && expected == wanted);
    return exchanged;
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  // C++20 has no atomic_ref<const T>.
  std::atomic_ref<T> shared() const { return std::atomic_ref<T>(const_cast<T&>(word_)); }

  T word_ = 0;
};

}  // namespace weft
