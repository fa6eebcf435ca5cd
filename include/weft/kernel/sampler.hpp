// How a texture is sampled: the host's description, and the bindings that take it.
#pragma once

#include <weft/detail/attributes.hpp>
#include <weft/kernel/scalars.hpp>

namespace weft {

enum class Filtering : u32 { nearest, linear };

/// What lies beyond the coordinates 0 and 1.
enum class Addressing : u32 { clamp, repeat, mirror };

/// The new value stands on the left, and the stored one on the right. The bits are less, equal and greater.
enum class CompareOp : u32 { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

/// What the host gives for a `Sampler` or a `ComparisonSampler`. Each new one costs a pipeline, as a `Constant` does.
struct Sampling {
  Filtering filter = Filtering::linear;      ///< Between the texels of a level.
  Filtering mip_filter = Filtering::linear;  ///< Between levels.
  Addressing address = Addressing::clamp;    ///< On the first axis, and on the others unless they have their own.
  Addressing address_v = address;
  Addressing address_w = address;
  CompareOp compare = CompareOp::less_equal;  ///< Only a `ComparisonSampler` uses it.
  /// From 1 to 16. A GPU may take so many samples of a surface that it sees at a slant, if both filters are linear.
  u32 anisotropy = 1;
};

namespace detail {

template <class T>
constexpr bool passes(CompareOp op, T given, T stored) {
  return (static_cast<u32>(op) & (given < stored ? 1U : given == stored ? 2U : 4U)) != 0;
}

/// A `Sampling` in one word.
struct SamplerModes {
  u32 bits;

  static constexpr SamplerModes of(const Sampling& given) {
    const auto at = [](auto value, u32 bit) { return static_cast<u32>(value) << bit; };
    const bool is_smooth = given.filter == Filtering::linear && given.mip_filter == Filtering::linear;
    const u32 extra_samples = !is_smooth || given.anisotropy == 0 ? 0
                              : given.anisotropy > 16             ? 15
                                                                  : given.anisotropy - 1;
    return {at(given.filter, 0) | at(given.mip_filter, 1) | at(given.address, 2) | at(given.address_v, 4) |
            at(given.address_w, 6) | at(given.compare, 8) | at(extra_samples, 12)};
  }

  constexpr bool blends_texels() const { return (bits & 1) != 0; }
  constexpr bool blends_levels() const { return (bits & 2) != 0; }
  constexpr Addressing address(u32 axis) const { return static_cast<Addressing>(bits >> (2 + 2 * axis) & 3); }
  constexpr CompareOp compare() const { return static_cast<CompareOp>(bits >> 8 & 7); }
  constexpr u32 anisotropy() const { return (bits >> 12 & 15) + 1; }
};

template <bool Compares>
class SamplerUnit {
 public:
  explicit SamplerUnit(u32 modes) : modes_(modes) {}

  WEFT_BUILTIN("unit_traits") u32 traits() const { return modes_; }

 private:
  u32 modes_;
};

}  // namespace detail

/// A binding for a texture's `sample`.
using Sampler = detail::SamplerUnit<false>;

/// A binding for a depth texture's `compare`.
using ComparisonSampler = detail::SamplerUnit<true>;

}  // namespace weft
