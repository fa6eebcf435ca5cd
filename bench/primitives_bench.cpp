#include "kernels.weft.hpp"
#include "timing.hpp"

namespace bench {
namespace {

void reduce_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> words(device(), in);
  const Buffer<u32> total(device(), 1);
  measure_on_device(
      state, {}, [&](Commands& commands) { reduce(commands, words, total); },
      [&] { return total.read()[0] == sum_of(in); });
}

void scan_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> words(device(), in);
  const Buffer<u32> out(device(), count);
  measure_on_device(
      state, {}, [&](Commands& commands) { exclusive_scan(commands, words, out); },
      [&] { return is_exclusive_scan(in, out.read()); });
}

void compact_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> words(device(), in);
  const Buffer<u32> out(device(), count);
  const Buffer<u32> kept(device(), 1);
  measure_on_device(
      state, {}, [&](Commands& commands) { compact(commands, words, odd, out, kept); },
      [&] { return is_odd_values(in, out.first(kept).read()); });
}

template <Keys Pattern>
void sort_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count, Pattern);
  const Buffer<u32> unsorted(device(), in);
  const Buffer<u32> keys(device(), count);
  measure_on_device(
      state, [&](Commands& commands) { copy(commands, unsorted, keys); },
      [&](Commands& commands) { sort(commands, keys); }, [&] { return is_sort_of(in, keys.read()); });
}

void sort_pairs(benchmark::State& state, std::size_t count) {
  const Buffer<u32> unsorted(device(), make_keys(count));
  const Buffer<u32> indices(device(), make_indices(count));
  const Buffer<u32> keys(device(), count);
  const Buffer<u32> values(device(), count);
  const auto prepare = [&](Commands& commands) {
    copy(commands, unsorted, keys);
    copy(commands, indices, values);
  };
  measure_on_device(
      state, prepare, [&](Commands& commands) { sort_by_key(commands, keys, values); },
      [&] { return is_stable_sort(keys.read(), values.read()); });
}

/// As many keys as sort_keys/N has, in a buffer for 2^28 with the count on the device.
void sort_counted_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> unsorted(device(), in);
  const Buffer<u32> room(device(), 1 << 28);
  const Buffer<u32> length(device(), std::array{static_cast<u32>(count)});
  measure_on_device(
      state, [&](Commands& commands) { copy(commands, unsorted, room.first(count)); },
      [&](Commands& commands) { sort(commands, room.first(length)); },
      [&] { return is_sort_of(in, room.first(count).read()); });
}

void standard_sort(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  Words keys;
  const auto repeat = [&](double) {
    keys = in;
    return wall_seconds([&] { std::sort(keys.begin(), keys.end()); });
  };
  measure(state, repeat, [&] { return is_sort_of(in, keys); }, 3);
}

}  // namespace

void add_primitive_benchmarks() {
  const std::vector<int> powers{20, 24, 28};
  add("reduce", powers, reduce_words);
  add("scan", powers, scan_words);
  add("compact", powers, compact_words);
  add("sort_keys", powers, sort_keys<Keys::random>);
  add("sort_pairs", powers, sort_pairs);
  add("sort_sorted_keys", {28}, sort_keys<Keys::sorted>);
  add("sort_constant_keys", {28}, sort_keys<Keys::constant>);
  add("sort_few_keys", {28}, sort_keys<Keys::few>);
  add("sort_counted_keys", {20}, sort_counted_keys);
  add("std_sort", {24}, standard_sort);
}

}  // namespace bench
