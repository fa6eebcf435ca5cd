// The untyped side of the primitives that take an operator or a predicate.
#pragma once

#include <cstring>
#include <optional>
#include <weft/commands.hpp>
#include <weft/kernel/operators.hpp>

namespace weft::detail {

/// The kernels of one tile type, and what the host must know to size their work.
struct TileKernels {
  const KernelInfo* reduce;
  const KernelInfo* scan;
  u32 threads;
  u32 most_rounds;
  u32 value_bytes;
  const KernelInfo* scan_in_one_pass = nullptr;
  const KernelInfo* reduce_in_one_pass = nullptr;
};

template <class Kernel>
const KernelInfo* info_of(Kernel /*kernel*/) {
  return &Compiled<Kernel>::info;
}

template <class Tile>
TileKernels tile_kernels(const RunKernels<Tile>& kernels) {
  return {info_of(kernels.reduce), info_of(kernels.scan), Tile::threads, Tile::most_rounds,
          sizeof(typename Tile::Value)};
}

struct ShapedKernels {
  TileKernels on_gpu;
  TileKernels on_host;
};

struct RawOperator {
  ShapedKernels plain;
  ShapedKernels segmented;

  // The rest is for the built-in operators.
  Builtin kind = Builtin::add_integers;
  bool is_wide = false;  ///< Its values have 64 bits.
  Widening widening = Widening::none;
  vec2u identity{};
};

template <class Monoid>
RawOperator raw_operator(const ScanKernels<Monoid>& kernels) {
  return {{tile_kernels(kernels.plain), tile_kernels(kernels.plain_on_host)},
          {tile_kernels(kernels.segmented), tile_kernels(kernels.segmented_on_host)}};
}

RawOperator builtin_operator(Builtin kind);
RawOperator wide_operator(Builtin kind, Widening widening);

template <class Data>
ShapedKernels raw_predicate(const CompactKernels<Data>& kernels) {
  ShapedKernels shaped{tile_kernels(kernels.runs), tile_kernels(kernels.on_host)};
  shaped.on_gpu.scan_in_one_pass = info_of(kernels.one_pass);
  return shaped;
}

template <Builtin ForUnsigned, Builtin ForSigned, Builtin ForFloats>
struct BuiltinOperator {};

template <class T, std::size_t Bytes>
concept NumberOfSize = std::is_arithmetic_v<T> && sizeof(T) == Bytes;

/// Integers widen to integers and floats to floats, as in C++.
template <class Item, class T>
concept WidensTo = NumberOfSize<Item, 4> && NumberOfSize<T, 8> && std::is_integral_v<Item> == std::is_integral_v<T>;

/// Returns the operator that combines values of `T`, which are made from items of `Item`.
template <class T, class Item = T, Builtin ForUnsigned, Builtin ForSigned, Builtin ForFloats>
  requires((NumberOfSize<T, 4> || NumberOfSize<T, 8>) && (std::same_as<Item, T> || WidensTo<Item, T>))
RawOperator operator_for(BuiltinOperator<ForUnsigned, ForSigned, ForFloats> /*op*/) {
  constexpr Builtin kind = std::is_floating_point_v<T> ? ForFloats : std::is_signed_v<T> ? ForSigned : ForUnsigned;
  if constexpr (sizeof(T) == 4) {
    return builtin_operator(kind);
  } else {
    return wide_operator(kind, std::same_as<Item, T>            ? Widening::none
                               : std::is_floating_point_v<Item> ? Widening::from_f32
                               : std::is_signed_v<Item>         ? Widening::from_i32
                                                                : Widening::from_u32);
  }
}

template <class T, class Item = T, auto Combine, auto Identity>
  requires(std::same_as<T, typename Operator<Combine, Identity>::value_type> && std::same_as<Item, T>)
RawOperator operator_for(const Operator<Combine, Identity>& op) {
  return raw_operator(op);
}

template <class T, class Op>
std::array<u32, sizeof(T) / 4> identity_words(const Op& op) {
  static_assert(sizeof(T) % 4 == 0, "segmented_reduce needs values of whole 32-bit words");
  std::array<u32, sizeof(T) / 4> words{};
  if constexpr (requires { Op::identity(); }) {
    const T identity = Op::identity();
    std::memcpy(words.data(), &identity, sizeof(T));
  } else {
    const vec2u identity = operator_for<T>(op).identity;
    std::memcpy(words.data(), &identity, sizeof(T));
  }
  return words;
}

/// Says where segments start: at each new key, or, with `are_flags`, at each element of `keys` that is not 0.
struct Segments {
  RawView keys;
  bool are_flags;
};

/// `total` may be null.
void record_scan(Commands& commands, Results results, const RawView& in, const RawView& out, const RawView* total,
                 const RawOperator& op);
void record_reduce(Commands& commands, const RawView& in, const RawView& total, const RawOperator& op);
void record_segmented_scan(Commands& commands, Results results, const Segments& segments, const RawView& in,
                           const RawView& out, const RawOperator& op);

/// If `values` is null, it counts the items of each segment instead.
void record_reduce_by_key(Commands& commands, const RawView& keys, const RawView* values, const RawView& unique_keys,
                          const RawView& totals, const RawView& count, const RawOperator& op);

/// Says which items are selected: those that the predicate accepts if there is one, and else those with a flag.
struct RawSelection {
  RawView flags;
  std::optional<ShapedKernels> predicate{};
};

template <class T>
RawSelection selection_for(const View<u32>& flags) {
  static_assert(sizeof(T) % 4 == 0, "selecting by flags needs elements of whole 32-bit words");
  return {raw(flags)};
}

template <class T, auto Test>
  requires std::same_as<T, typename Predicate<Test>::value_type>
RawSelection selection_for(const Predicate<Test>& predicate) {
  return {{}, raw_predicate(predicate)};
}

void record_compact(Commands& commands, const RawView& in, const RawSelection& selection, const RawView& out,
                    const RawView& count);
void record_partition(Commands& commands, const RawView& in, const RawSelection& selection, const RawView& out,
                      const RawView& count);
void record_partition_copy(Commands& commands, const RawView& in, const RawSelection& selection,
                           const RawView& selected, const RawView& rejected, const RawView& counts);

}  // namespace weft::detail
