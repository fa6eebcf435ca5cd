// Moving and setting elements. Lengths may be on the device; paired views must have the same length or count.
// Each call throws before it records anything if lengths differ or if what it writes overlaps what it reads.
#pragma once

#include <weft/commands.hpp>
#include <weft/detail/lookup.hpp>

namespace weft {

/// Every `step`-th element of a view, from its first. With a count on the device, that is how many are taken.
template <class T>
struct Strided {
  Strided(const View<T>& elements, std::size_t every = 1) : view(elements), step(every) {}

  using value_type = T;
  View<T> view;
  std::size_t step;
};

/// A buffer, a view or a `Strided` of elements of `T`.
template <class Range, class T = typename Range::value_type>
concept DeviceRange = std::convertible_to<const Range&, Strided<T>>;

namespace detail {

struct RawStrided {
  RawView view;
  std::size_t step = 1;
};

template <DeviceRange Range>
RawStrided raw_strided(const Range& range) {
  using T = typename Range::value_type;
  static_assert(sizeof(T) % 4 == 0 || std::convertible_to<Range, View<T>>,
                "strides need elements of whole 32-bit words");
  const Strided<T>& strided = range;
  return {Internals::state(strided.view), strided.step};
}

void record_fill(Commands& commands, const RawStrided& to, std::span<const std::byte> value);
void record_copy(Commands& commands, const RawStrided& from, const RawStrided& to);
void record_lookup(Commands& commands, Lookup lookup, const View<u32>& indices, const RawStrided& from,
                   const RawStrided& to);

}  // namespace detail

/// Sets each element to `value`.
template <DeviceRange To>
void fill(Commands& commands, const To& to, const typename To::value_type& value) {
  detail::record_fill(commands, detail::raw_strided(to), std::as_bytes(std::span(&value, 1)));
}

/// Sets all bytes of each element to zero.
template <DeviceRange To>
void zero(Commands& commands, const To& to) {
  detail::record_fill(commands, detail::raw_strided(to), std::array<std::byte, sizeof(typename To::value_type)>{});
}

/// `to[i] = from[i]`. The two may be disjoint parts of one buffer.
template <DeviceRange From, DeviceRange<typename From::value_type> To>
void copy(Commands& commands, const From& from, const To& to) {
  detail::record_copy(commands, detail::raw_strided(from), detail::raw_strided(to));
}

/// `to[i] = from[indices[i]]`. An index out of range moves nothing, and is reported like a failed assertion.
template <DeviceRange From, DeviceRange<typename From::value_type> To>
void gather(Commands& commands, const View<u32>& indices, const From& from, const To& to) {
  static_assert(sizeof(typename From::value_type) % 4 == 0, "gather needs elements of whole 32-bit words");
  detail::record_lookup(commands, detail::Lookup::gather, indices, detail::raw_strided(from), detail::raw_strided(to));
}

/// `to[indices[i]] = from[i]`, where no index comes twice. One out of range is treated as in `gather`.
template <DeviceRange From, DeviceRange<typename From::value_type> To>
void scatter(Commands& commands, const From& from, const View<u32>& indices, const To& to) {
  static_assert(sizeof(typename From::value_type) % 4 == 0, "scatter needs elements of whole 32-bit words");
  detail::record_lookup(commands, detail::Lookup::scatter, indices, detail::raw_strided(from), detail::raw_strided(to));
}

}  // namespace weft
