// The members of a kernel's layout struct. They are small handles: pass them to helpers by value.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <weft/detail/attributes.hpp>
#include <weft/kernel/scalars.hpp>

// A library of kernels for Python checks each index on `host`. See detail/kernel_library.inc.
#ifdef WEFT_GUARDED_HOST
#include <weft/detail/host_hooks.hpp>
#define WEFT_GUARD_INDEX(index, size) ((index) < (size) ? void() : ::weft::detail::host_index_failed(index, size))
#else
#define WEFT_GUARD_INDEX(index, size)
#endif

namespace weft {

/// A value that is copied when the dispatch is recorded, and is the same for all invocations.
template <class T>
class Uniform {
 public:
  using value_type = T;

  explicit Uniform(const T* value) : value_(value) {}

  WEFT_BUILTIN("contents") const T& operator*() const { return *value_; }
  WEFT_BUILTIN("contents") const T* operator->() const { return value_; }

 private:
  const T* value_;
};

/// A scalar or an enum that is fixed when the pipeline is made: branches on it vanish, and loops over it can unroll.
/// Each new value costs a pipeline, so use it for a few modes or sizes, and a `Uniform` for what keeps changing.
template <class T>
class Constant {
 public:
  static_assert((std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8,
                "a Constant holds a bool, an integer, an f32, an f64 or an enum");
  using value_type = T;

  explicit Constant(T value) : value_(value) {}

  WEFT_BUILTIN("contents") T operator*() const { return value_; }
  WEFT_BUILTIN("contents") operator T() const { return value_; }

 private:
  T value_;
};

namespace detail {

/// What `Storage` and `MutStorage` share. `Item` is const for the former.
template <class Item>
class Elements {
 public:
  using value_type = std::remove_const_t<Item>;

  Elements(Item* data, u32 size) : data_(data), size_(size) {}

  template <Subscript I>
  WEFT_BUILTIN("index")
  Item& operator[](I i) const {
    WEFT_GUARD_INDEX(static_cast<std::size_t>(i), size_);
    return data_[static_cast<std::size_t>(i)];
  }

  /// The number of elements in the view that was bound.
  WEFT_BUILTIN("size") u32 size() const { return size_; }
  bool empty() const { return size() == 0; }

  /// Elements `4 * quad` to `4 * quad + 3`, which must all exist. For `u32`, `i32` and `f32` it is one 16-byte load
  /// on a GPU if the view starts at a multiple of four elements.
  WEFT_BUILTIN("load4") std::array<value_type, 4> load4(u32 quad) const {
    WEFT_GUARD_INDEX(std::size_t{quad} * 4 + 3, size_);
    const Item* first = data_ + std::size_t{quad} * 4;
    return {first[0], first[1], first[2], first[3]};
  }

  /// A binding is a contiguous range, so algorithms and `std::span` take it.
  WEFT_BUILTIN("data") Item* data() const { return data_; }
  Item* begin() const { return data(); }
  Item* end() const { return data() + size(); }
  Item& front() const { return (*this)[0U]; }
  Item& back() const { return (*this)[size() - 1]; }

 private:
  Item* data_;
  u32 size_;
};

}  // namespace detail

/// The elements of a buffer or a view, to read.
template <class T>
class Storage : public detail::Elements<const T> {
 public:
  using detail::Elements<const T>::Elements;
};

/// The elements of a buffer or a view, to read and write.
template <class T>
class MutStorage : public detail::Elements<T> {
 public:
  using detail::Elements<T>::Elements;

  WEFT_BUILTIN("same") operator Storage<T>() const { return {this->begin(), this->size()}; }

  /// The counterpart of `load4`.
  WEFT_BUILTIN("store4") void store4(u32 quad, std::array<T, 4> values) const {
    for (std::size_t i = 0; i < 4; ++i) (*this)[std::size_t{quad} * 4 + i] = values[i];
  }
};

}  // namespace weft

/// A binding is a handle, so pointers into its elements outlive it.
template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<weft::Storage<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<weft::MutStorage<T>> = true;
