// Holds each float function of <cmath> against the C library's in doubles, over all magnitudes and special values.
#include <limits>
#include <numbers>

#include "support/devices.hpp"
#include "weftc/devices/cmath_kernels.weft.hpp"

namespace weft::test {
namespace {

using Limits32 = std::numeric_limits<f32>;

f32 random_argument(Random& random) {
  const f32 share = 2 * random.uniform() - 1;
  switch (random.below(7)) {
    case 0: return std::bit_cast<f32>(random.next() | 0x400000U * random.below(2));
    case 1: return 2 * share;
    case 2: return 12 * share;
    case 3: return 110 * share;
    case 4: return std::ldexp(share, static_cast<i32>(random.below(44)) - 25);
    case 5: return std::ldexp(share, static_cast<i32>(random.below(30)) - 149);
    default: return 1 + std::ldexp(share, -static_cast<i32>(random.below(24)));
  }
}

std::vector<vec3f> arguments_to_try(u32 random_ones) {
  std::vector<vec3f> all;
  Random random(1, 0);
  for (u32 i = 0; i < random_ones; ++i) {
    const f32 x = random_argument(random);
    // Some powers reach the ends of the range, and half of the fused multiply-adds cancel.
    const f32 y = i % 5 == 0 ? (200 * random.uniform() - 100) / std::log(std::abs(x)) : random_argument(random);
    all.emplace_back(x, y, i % 2 == 0 ? -(x * y) : random_argument(random));
  }
  std::vector<f32> special{0, 0.5F, 1, 2, 3, 7.5F, 35.04F, 88.7228F, 89.4F, 1e10F, 1e-40F};
  special.insert(special.end(), {Limits32::denorm_min(), Limits32::min(), Limits32::max(), Limits32::infinity(),
                                 Limits32::quiet_NaN()});
  for (const f32 x : special) {
    for (const f32 y : special) {
      for (const f32 z : {0.0F, -1.0F, Limits32::infinity()})
        all.insert(all.end(), {{x, y, z}, {-x, y, -z}, {x, -y, z}, {-x, -y, z}});
    }
  }
  // The floats nearest to the zeros of the circular functions, and to those of lgamma.
  for (i32 k = 1; k < 1000; ++k) all.emplace_back(k * std::numbers::pi / 2, 1, 1);
  all.insert(all.end(), {{0x1.47d0fep+34F, 1, 1}, {0x1.f37c8ap+95F, 1, 1}});
  for (const f32 zero : {1.0F, 2.0F, -2.4570247F, -2.7476826F, -3.1435809F, -3.9552943F, -4.0393618F, -4.9915446F}) {
    for (i32 step = -20; step <= 20; ++step)
      all.emplace_back(std::bit_cast<f32>(std::bit_cast<i32>(zero) + step), 1, 1);
  }
  // C++ leaves signalling NaNs open.
  for (vec3f& each : all) each = select(each, vec3f(Limits32::quiet_NaN()), isnan(each));
  return all;
}

/// A wrong sign, or a NaN on one side only, is infinitely far off.
double units_off(f32 result, double exact) {
  if (std::isnan(result) || std::isnan(exact)) return std::isnan(result) == std::isnan(exact) ? 0 : HUGE_VAL;
  if (std::signbit(result) != std::signbit(exact)) return HUGE_VAL;
  if (std::abs(exact) >= 0x1p128 || exact == 0) return std::abs(result) == (exact == 0 ? 0 : HUGE_VALF) ? 0 : HUGE_VAL;
  const double given = std::isinf(result) ? std::copysign(0x1p128, exact) : result;
  return std::abs(given - exact) / std::ldexp(1.0, std::max(std::ilogb(exact), -126) - 23);
}

class Cmath : public OnDevice {
 protected:
  void check(cmath::Function function) {
    static const std::vector<vec3f> few = arguments_to_try(20'000);
    static const std::vector<vec3f> many = is_card(GetParam()) ? arguments_to_try(1'000'000) : few;
    const std::vector<vec3f>& arguments = is_card(GetParam()) ? many : few;
    const Buffer<f32> out(device, arguments.size());
    commands.dispatch_threads(cmath::apply_each, {function, Buffer(device, arguments), out}, arguments.size());
    commands.submit();
    const std::vector<f32> results = out.read();

    double worst = 0;
    std::size_t place = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const vec3f given = arguments[i];
      const double exact = cmath::apply<double>(function, given.x, given.y, given.z);
      // C++ lets these two give either zero for a pair of zeros.
      if ((function == cmath::Function::fmin || function == cmath::Function::fmax) && given.xy() == vec2f()) continue;
      if (const double off = units_off(results[i], exact); off > worst) {
        worst = off;
        place = i;
      }
    }
    RecordProperty("ulp", std::to_string(worst));
    EXPECT_LE(worst, 4) << std::setprecision(9) << "at " << arguments[place].x << ", " << arguments[place].y << ", "
                        << arguments[place].z << ", which gave " << results[place];
  }
};

// `host` runs the C library itself, and so does `checked` for the functions that are operations of the IR.
WEFT_TEST_ON(Cmath, webgpu_device_names());

#define CMATH_TEST(name, ...) \
  TEST_P(Cmath, name) { check(cmath::Function::name); }
EACH_FUNCTION(CMATH_TEST)

}  // namespace
}  // namespace weft::test
