#include "support/devices.hpp"
#include "weftc/devices/habits_kernels.weft.hpp"

namespace weft::test {
namespace {

class Habits : public OnDevice {
 protected:
  template <class Kernel>
  static std::vector<f32> results_on(const Device& on, Kernel kernel) {
    std::vector<f32> numbers(3000);
    Random random(1, 0);
    for (f32& number : numbers) number = random.uniform();
    const Buffer all(on, numbers);
    const Buffer out(on, std::span(numbers).first(1000));
    Commands list(on);
    list.dispatch_threads(kernel, {all.subspan(1000, 1000), all.subspan(2000), out}, habits::grid_threads);
    list.submit();
    return out.read();
  }

  template <class Kernel>
  void expect_as_on_host(Kernel kernel, f32 tolerance = 0) {
    EXPECT_THAT(results_on(device, kernel),
                testing::Pointwise(testing::FloatNear(tolerance), results_on(shared_device("host"), kernel)));
  }
};
WEFT_TEST_ON(Habits, device_names());

TEST_P(Habits, DoublesInFloatCode) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  expect_as_on_host(habits::dot_in_doubles);
  expect_as_on_host(habits::double_literals);
}

// A driver may fuse the product and the sum, which changes the last place of a result below 2.
TEST_P(Habits, ALoopOverSizeT) { expect_as_on_host(habits::axpy_by_size_t, 0x1p-23F); }

// Each of 20 factors may be 4 units in the last place off.
TEST_P(Habits, AGeneratorWith64BitsOfState) { expect_as_on_host(habits::price_by_pcg, 130 * 20 * 4 * 0x1p-23F); }

TEST_P(Habits, AByteOfAHighProduct) { expect_as_on_host(habits::byte_of_a_high_product); }

}  // namespace
}  // namespace weft::test
