#include "support/devices.hpp"
#include "weftc/devices/failures_kernels.weft.hpp"
#include "weftc/devices/library_kernels.weft.hpp"
#include "weftc/devices/pointers_kernels.weft.hpp"
#include "weftc/devices/subgroups_kernels.weft.hpp"

namespace weft::test {
namespace {

struct IdiomOutput {
  std::vector<u32> words;
  std::vector<f32> results;
};

template <class Kernel>
IdiomOutput run_idiom(const Device& on, Kernel kernel) {
  std::vector<u32> keys;
  std::vector<u32> sorted;
  std::vector<f32> reals;
  for (u32 state = 1; keys.size() < idioms::inputs;) {
    state = state * 1664525 + 1013904223;
    keys.push_back((state >> 8) % 100);
    sorted.push_back((sorted.empty() ? 0 : sorted.back()) + (state >> 20) % 3);
    reals.push_back(f32(state >> 12) * 0x1p-19F - 1);
  }
  const Buffer<u32> words(on, idioms::threads * idioms::slots);
  const Buffer<f32> results(on, idioms::threads * idioms::slots);
  Commands list(on);
  list.dispatch_groups(kernel, {Buffer(on, keys), Buffer(on, sorted), Buffer(on, reals), words, results}, 2);
  list.submit();
  return {words.read(), results.read()};
}

class Idioms : public OnDevice {
 protected:
  template <class Kernel>
  void compare_with(const Device& host, Kernel kernel) const {
    const IdiomOutput expected = run_idiom(host, kernel);
    const IdiomOutput actual = run_idiom(device, kernel);
    EXPECT_TRUE(std::ranges::any_of(expected.words, std::identity()) ||
                std::ranges::any_of(expected.results, [](f32 result) { return result != 0; }));
    for (u32 i = 0; i < expected.words.size(); ++i) {
      const auto where = [&] {
        return testing::Message() << "slot " << i % idioms::slots << " of " << i / idioms::slots;
      };
      ASSERT_EQ(actual.words[i], expected.words[i]) << where();
      ASSERT_NEAR(actual.results[i], expected.results[i], 1e-5F * std::max(1.0F, std::abs(expected.results[i])))
          << where();
    }
  }

  /// `software` does not tell its size, so it is measured.
  u32 subgroup_size() const {
    const Buffer<u32> words(device, 64);
    Commands list(device);
    list.dispatch_groups(idioms::first_tile, {128U, words}, 1);
    list.submit();
    return words.read()[0];
  }

  template <class Kernel>
  std::vector<i32> run_on(const Device& on, Kernel kernel, const std::vector<i32>& values, u32 groups = 1) const {
    const Buffer buffer(on, values);
    Commands list(on);
    list.dispatch_groups(kernel, {buffer}, groups);
    list.submit();
    return buffer.read();
  }
};
WEFT_TEST_ON(Idioms, device_names());

#define IDIOM_TEST(name) \
  TEST_P(Idioms, name) { compare_with(shared_device("host"), idioms::name); }
#define SUBGROUP_TEST(kernel)                                                                       \
  TEST_P(Idioms, kernel) {                                                                          \
    compare_with(Device::open({.name = "host", .subgroup_size = subgroup_size()}), idioms::kernel); \
  }

IDIOM_TEST(array_parameters_and_rows)
IDIOM_TEST(pointer_arithmetic)
IDIOM_TEST(null_and_out_parameters)
IDIOM_TEST(pointers_chosen_at_run_time)
IDIOM_TEST(constant_pointers)
IDIOM_TEST(pointers_into_structs)
IDIOM_TEST(rows_of_arrays)
IDIOM_TEST(memory_functions)
IDIOM_TEST(ping_pong_scan)
IDIOM_TEST(ping_pong_between_arrays)

IDIOM_TEST(searches)
IDIOM_TEST(folds)
IDIOM_TEST(rearrangements)
IDIOM_TEST(heaps_and_small_sorts)
IDIOM_TEST(long_sorts)
IDIOM_TEST(range_algorithms)
IDIOM_TEST(range_views)
IDIOM_TEST(spans)
IDIOM_TEST(optionals)
IDIOM_TEST(ties_and_orderings)
IDIOM_TEST(numeric_functions)
IDIOM_TEST(complex_arithmetic)
IDIOM_TEST(complex_functions)
IDIOM_TEST(more_complex_functions)
IDIOM_TEST(mandelbrot)

SUBGROUP_TEST(warp_per_row)
SUBGROUP_TEST(first_warp)
SUBGROUP_TEST(warps_of_32)
SUBGROUP_TEST(warp_per_line)

TEST_P(Idioms, ComplexDoubles) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  compare_with(shared_device("host"), idioms::complex_doubles);
}

TEST_P(Idioms, ComplexNumbersInBuffers) {
  const std::complex<float> start(1, -2);
  const Buffer samples(device, std::vector(65, start));
  commands.dispatch_groups(idioms::twiddle, {samples.subspan(1)}, 1);
  commands.submit();
  const std::vector<std::complex<float>> turned = samples.read();
  EXPECT_EQ(turned[0], start);
  for (u32 i = 0; i < 64; ++i) EXPECT_LT(std::abs(turned[i + 1] - start * std::polar(1.0F, 0.1F * f32(i))), 2e-6F) << i;
}

TEST_P(Idioms, APipelineIsRefusedIfItsSubgroupsWouldPart) {
  const Buffer<u32> words(device, 64);
  EXPECT_FAILS(commands.dispatch_groups(idioms::first_tile, {2U, words}, 1), "subgroups_kernels.hpp:", "first_tile",
               "subgroup_add is under a condition", "no size of subgroup", "the lanes may part here");
  if (subgroup_size() != 32) return;
  EXPECT_FAILS(run_idiom(device, idioms::first_eight), "32 lanes", "subgroups of 4, 8 only");
  EXPECT_FAILS(run_idiom(device, idioms::ragged_rows), "workgroup of 48 x 1 x 1", "subgroups of 4, 8, 16 only");
}

TEST_P(Idioms, AFailedAssertFailsTheDispatch) {
  const Device own = open_new();
  EXPECT_FAILS(run_on(own, failures::asserts, {1, 2, 3, 4, 5, 6, 13, 8}, 2),
               "failures_kernels.hpp:", "assert(own != 13) failed in kernel 'asserts', at global_id (6, 0, 0)");
  EXPECT_FAILS(run_on(own, failures::asserts, {1, -2, 3, 4}), "in a helper", "global_id (1, 0, 0)");
  EXPECT_THAT(run_on(own, failures::asserts, {1, 2, 3, 4}), testing::ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(run_on(own, failures::asserts_nothing, {1, 2, 3, 4}), testing::ElementsAre(2, 4, 6, 8));
  EXPECT_FAILS(run_on(own, failures::takes_value, {0, 0}),
               "std::bad_optional_access was thrown in kernel 'takes_value'");
  EXPECT_THAT(run_on(own, failures::takes_value, {1, 0}), testing::ElementsAre(1, 5));
}

TEST_P(Idioms, CheckedReportsMisusedPointers) {
  EXPECT_THAT(run_on(device, failures::misuses, {0, 0, 7}), testing::ElementsAre(0, 8, 7));
  if (GetParam() != "checked") return;
  const auto run = [&](i32 fault) { run_on(open_new(), failures::misuses, {fault, 0, 7}); };
  EXPECT_FAILS(run(1), "failures_kernels.hpp:", "index 3 is out of range for binding 'values'");
  EXPECT_FAILS(run(2), "index 3 is out of range for 'local'");
  EXPECT_FAILS(run(3), "out of range for the object that it was taken from");
  EXPECT_FAILS(run(4), "a null pointer is dereferenced");
  EXPECT_FAILS(run(5), "out of range for a std::span");
  EXPECT_FAILS(run(6), "a std::optional with no value");
}

TEST(AssertDeathTest, StillAbortsOutsideKernels) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(failures::assert_outside_a_kernel(), "positive.1. == 2");
}

}  // namespace
}  // namespace weft::test
