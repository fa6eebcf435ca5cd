// `partition` and `unique`, which are made of compaction.
#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

TEST_P(Primitive, PartitionAtTileEdges) {
  for (const std::size_t length : lengths_around({4096})) {
    Words in = random_words(length, 1);
    const Buffer items(device, in);
    const Buffer<u32> out(device, length);
    const Buffer<u32> selected(device, length);
    const Buffer<u32> rejected(device, length);
    const Buffer<u32> counts(device, Words{9, 9, 9});
    partition(commands, items, user::odd, out, counts.first(1));
    partition_copy(commands, items, user::odd, selected, rejected, counts.subspan(1));
    const auto others = std::ranges::stable_partition(in, user::is_odd);
    const std::size_t odd = length - others.size();
    EXPECT_THAT(run_and_read(counts), testing::ElementsAre(odd, odd, others.size()));
    EXPECT_EQ(out.read(), in);
    Words padded(others.begin(), others.end());
    padded.resize(length);
    EXPECT_EQ(rejected.read(), padded);
    std::ranges::fill(others, 0);
    EXPECT_EQ(selected.read(), in);
  }
}

TEST_P(Primitive, PartitionOfStructsByFlagsAndByPredicate) {
  const detail::ScopedTuning chosen(quick_tuning());
  for_random_inputs([&](std::size_t length, u32 seed) {
    auto in = random_maps(length + 3, seed);
    Words flags;
    for (const user::Affine& map : in) flags.push_back(map.shift % 2 * 8);
    const Buffer<u32> given = count_of(length);
    const View<user::Affine> maps = at_odd_offset(in).first(given);
    const View<user::Affine> out = at_odd_offset(in);
    const Buffer<user::Affine> selected(device, in.size());
    const Buffer<user::Affine> rejected(device, in.size());
    const Buffer<u32> counts(device, 3);
    partition(commands, maps, user::odd_shift, out, counts.subspan(2));
    partition_copy(commands, maps, at_odd_offset(flags).first(given), selected, rejected, counts.first(2));
    const auto others = std::ranges::stable_partition(std::span(in).first(length), user::has_odd_shift);
    return run_and_read(out) == in && std::ranges::equal(rejected.first(counts.subspan(1, 1)).read(), others) &&
           std::ranges::equal(selected.first(counts.first(1)).read(), std::span(in).first(length - others.size()));
  });
}

TEST_P(Primitive, PartitionAndUniqueRefuseBadViews) {
  const Buffer<u32> in(device, 8);
  const Buffer<u32> out(device, 8);
  const Buffer<u32> counts(device, 2);
  EXPECT_FAILS(partition(commands, in, user::odd, in, counts.first(1)), "partition: 'out'", "overlaps");
  EXPECT_FAILS(partition(commands, in, in.first(7), out, counts.first(1)), "lengths differ");
  EXPECT_FAILS(partition_copy(commands, in, in, out, out, counts), "'selected'", "overlaps 'rejected'");
  EXPECT_FAILS(partition_copy(commands, in, in, out, Buffer<u32>(device, 8), counts.first(1)), "must have 2");
  EXPECT_FAILS(unique(commands, in, out.first(7), counts.first(1)), "unique: 'unique_keys' needs room");
  EXPECT_FAILS(unique_by_key(commands, in, in, out, out, counts.first(1)), "overlaps 'unique_values'");
}

/// The positions of the keys that `std::unique` keeps.
template <class Key>
Words first_of_runs(const std::vector<Key>& keys) {
  Words kept = indices(keys.size());
  kept.erase(std::unique(kept.begin(), kept.end(), [&](u32 a, u32 b) { return keys[a] == keys[b]; }), kept.end());
  return kept;
}

TEST_P(Primitive, UniqueAtTileEdges) {
  for (const std::size_t length : lengths_around({4096})) {
    const Words in = random_words(length, 2, 1);
    const Buffer<u32> out(device, Words(length, 7));
    const Buffer<u32> count = count_of(9);
    unique(commands, Buffer(device, in), out, count);
    Words expected = gathered(in, first_of_runs(in));
    EXPECT_EQ(run_and_read(count)[0], expected.size());
    expected.resize(length, 7);
    EXPECT_EQ(out.read(), expected);
  }
}

TEST_P(Primitive, UniqueByKeyOfFloatsAndStructs) {
  const detail::ScopedTuning chosen(quick_tuning());
  const auto matches = [&]<class Key>(const std::vector<Key>& in) {
    const auto maps = random_maps(in.size(), 3);
    const Buffer<u32> given = count_of(in.size() - 1);
    const View<Key> keys = at_odd_offset(in);
    const Buffer<user::Affine> values(device, in.size());
    const Buffer<u32> count(device, 1);
    unique_by_key(commands, at_odd_offset(in).first(given), at_odd_offset(maps).first(given), keys, values, count);
    const Words kept = first_of_runs(std::vector(in.begin(), in.end() - 1));
    return same_bits(run_and_read(keys.first(count)), gathered(in, kept)) &&
           values.first(count).read() == gathered(maps, kept);
  };
  const auto sorted = []<class Real>(const std::vector<Real>& floats) {
    return gathered(floats, stable_order(floats, sorted_before<Real>(false)));
  };
  EXPECT_TRUE(matches(sorted(awkward_floats<f32>(4200, 3))));
  EXPECT_TRUE(matches(sorted(awkward_floats<double>(500, 3))));
  std::vector<user::Affine> structs;
  for (const u32 word : random_words(500, 3)) structs.push_back({word & 1, word >> 1 & 1, word >> 2 & 1});
  EXPECT_TRUE(matches(structs));
}

}  // namespace
}  // namespace weft::test
