#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <weft/kernel/scalars.hpp>

namespace weft {

/// A number of 32 or 64 bits that many invocations may change at once. It has the interface of `std::atomic`, with
/// relaxed order, which is also the only order that weftc accepts as an argument. It has the size and bits of `T`, so a
/// `Buffer<u32>` binds to `MutStorage<Atomic<u32>>`.
///
/// Each `fetch_` call returns the old value, and each operator what it does for `std::atomic`. Sums of integers wrap.
/// Sums of floats depend on the order of the invocations, which those of `FixedPointSum` do not.
template <AnyNumber T>
  requires(sizeof(T) >= 4)
class Atomic {
  using Order = std::memory_order;
  static constexpr Order relaxed = std::memory_order_relaxed;

 public:
  using value_type = T;

  constexpr Atomic() = default;
  WEFT_BUILTIN("construct") constexpr Atomic(T value) : value_(value) {}

  // clang-format off
#define WEFT_ATOMIC WEFT_BUILTIN("atomic")
  WEFT_ATOMIC T load(Order order = relaxed) const { return shared().load(order); }
  WEFT_ATOMIC void store(T value, Order order = relaxed) { shared().store(value, order); }
  WEFT_ATOMIC T exchange(T value, Order order = relaxed) { return shared().exchange(value, order); }
  WEFT_ATOMIC T fetch_add(T value, Order order = relaxed) { return shared().fetch_add(value, order); }
  WEFT_ATOMIC T fetch_sub(T value, Order order = relaxed) { return shared().fetch_sub(value, order); }
  WEFT_ATOMIC T fetch_and(T value, Order order = relaxed) requires AnyInteger<T> {
    return shared().fetch_and(value, order);
  }
  WEFT_ATOMIC T fetch_or(T value, Order order = relaxed) requires AnyInteger<T> {
    return shared().fetch_or(value, order);
  }
  WEFT_ATOMIC T fetch_xor(T value, Order order = relaxed) requires AnyInteger<T> {
    return shared().fetch_xor(value, order);
  }

  /// Among floats, a NaN loses against any number, as with `fmin` and `fmax`, and -0 is less than +0.
  WEFT_ATOMIC T fetch_min(T value, Order order = relaxed) { return keep_extreme(value, true, order); }
  WEFT_ATOMIC T fetch_max(T value, Order order = relaxed) { return keep_extreme(value, false, order); }

  /// Stores `desired` if the value has the bits of `expected`; otherwise loads the value into `expected`. It may fail
  /// spuriously.
  WEFT_ATOMIC bool compare_exchange_weak(T& expected, T desired, Order success = relaxed, Order failure = relaxed) {
    return shared().compare_exchange_weak(expected, desired, success, failure);
  }

  /// As `compare_exchange_weak`, but it fails only when the value differs.
  WEFT_ATOMIC bool compare_exchange_strong(T& expected, T desired, Order success = relaxed, Order failure = relaxed) {
    return shared().compare_exchange_strong(expected, desired, success, failure);
  }

  WEFT_ATOMIC operator T() const { return load(); }
  WEFT_ATOMIC T operator=(T value) { store(value); return value; }
  WEFT_ATOMIC T operator+=(T value) { return static_cast<T>(wrapping(fetch_add(value)) + wrapping(value)); }
  WEFT_ATOMIC T operator-=(T value) { return static_cast<T>(wrapping(fetch_sub(value)) - wrapping(value)); }
  WEFT_ATOMIC T operator&=(T value) requires AnyInteger<T> { return fetch_and(value) & value; }
  WEFT_ATOMIC T operator|=(T value) requires AnyInteger<T> { return fetch_or(value) | value; }
  WEFT_ATOMIC T operator^=(T value) requires AnyInteger<T> { return fetch_xor(value) ^ value; }
  WEFT_ATOMIC T operator++() requires AnyInteger<T> { return *this += 1; }
  WEFT_ATOMIC T operator--() requires AnyInteger<T> { return *this -= 1; }
  WEFT_ATOMIC T operator++(int) requires AnyInteger<T> { return fetch_add(1); }
  WEFT_ATOMIC T operator--(int) requires AnyInteger<T> { return fetch_sub(1); }
#undef WEFT_ATOMIC
  // clang-format on

 private:
  // C++20 has no atomic_ref<const T>.
  std::atomic_ref<T> shared() const { return std::atomic_ref<T>(const_cast<T&>(value_)); }

  static auto wrapping(T value) {
    if constexpr (AnyInteger<T>) {
      return static_cast<std::make_unsigned_t<T>>(value);
    } else {
      return value;
    }
  }

  static bool replaces(T value, T old, bool keeps_least) {
    if constexpr (!AnyInteger<T>) {
      if (std::isnan(value) || std::isnan(old)) return !std::isnan(value);
      if (value == old) return std::signbit(value) != std::signbit(old) && std::signbit(value) == keeps_least;
    }
    return keeps_least ? value < old : old < value;
  }

  T keep_extreme(T value, bool keeps_least, Order order) {
    T old = load();
    while (replaces(value, old, keeps_least) && !compare_exchange_weak(old, value, order)) {}
    return old;
  }

  alignas(sizeof(T)) T value_ = 0;
};

}  // namespace weft
