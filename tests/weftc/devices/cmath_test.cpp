// Holds each float function of <cmath> against the C library's in a wider type, over all magnitudes and special values.
#include <limits>
#include <numbers>

#include "support/devices.hpp"
#include "weftc/devices/cmath_kernels.weft.hpp"

namespace weft::test {
namespace {

template <class Real>
using Wider = std::conditional_t<sizeof(Real) == 4, double, long double>;

template <class Real>
using ArgumentList = std::vector<cmath::Arguments<Real>>;

/// Returns any finite number, infinity or quiet NaN. C++ leaves signalling NaNs open.
template <class Real>
Real random_bits(Random& random) {
  const u64 high = random.next();
  const u64 bits = high << 32 | random.next();
  const auto number = std::bit_cast<Real>(static_cast<std::conditional_t<sizeof(Real) == 4, u32, u64>>(bits));
  return std::isnan(number) ? std::numeric_limits<Real>::quiet_NaN() : number;
}

template <class Real>
Real random_argument(Random& random) {
  using Format = std::numeric_limits<Real>;
  const double coarse = random.next();
  const auto share = static_cast<Real>((coarse + random.next() * 0x1p-32) * 0x1p-31 - 1);
  const auto below = [&](int bound) { return static_cast<int>(random.below(static_cast<u32>(bound))); };
  switch (random.below(8)) {
    case 0: return random_bits<Real>(random);
    case 1: return 2 * share;
    case 2: return 12 * share;
    case 3: return 190 * share;
    case 4: return Real{Format::max_exponent + Format::digits} * share;
    case 5: return std::ldexp(share, below(2 * Format::digits) - Format::digits - 1);
    case 6: return std::ldexp(share, below(Format::digits + 6) + Format::min_exponent - Format::digits);
    default: return 1 + std::ldexp(share, -below(Format::digits));
  }
}

template <class Real>
void add_special_values(ArgumentList<Real>& all) {
  using Format = std::numeric_limits<Real>;
  const Real overflow = std::log(Format::max());
  std::vector<Real> special{0, 0.5F, 1, 2, 3, 7.5F, 35.04F, 171.6F, 1e10F, overflow, overflow + 0.68F};
  special.insert(special.end(), {Format::denorm_min(), Format::min() / 117, Format::min(), Format::max(),
                                 Format::infinity(), Format::quiet_NaN()});
  for (const Real x : special) {
    for (const Real y : special) {
      for (const Real z : {Real{0}, Real{-1}, Format::infinity()})
        all.insert(all.end(), {{x, y, z}, {-x, y, -z}, {x, -y, z}, {-x, -y, z}});
    }
  }
}

/// Adds the numbers nearest to the zeros of the circular functions, and to those of lgamma.
template <class Real>
void add_hard_cases(ArgumentList<Real>& all) {
  for (i32 k = 1; k < 1000; ++k) {
    for (const i32 quadrants : {k, 661 * k})
      all.push_back({static_cast<Real>(quadrants * std::numbers::pi_v<long double> / 2)});
  }
  all.insert(all.end(), {{0x1.47d0fep+34F}, {0x1.f37c8ap+95F}});
  const Real last_half = 1 / std::numeric_limits<Real>::epsilon() - Real{0.5};
  for (const Real tie : {Real{1.5}, Real{2.5}, last_half - 1, last_half}) all.insert(all.end(), {{tie}, {-tie}});
  if constexpr (sizeof(Real) == 8) all.push_back({0x1.6ac5b262ca1ffp+849});
  for (const double zero : {1.0, 2.0, -2.4570247382208006, -2.7476826467274127, -3.14358088834998, -3.955294284858598,
                            -4.039361839740537, -4.991544640560048}) {
    auto x = static_cast<Real>(zero);
    for (i32 step = 0; step < 20; ++step) x = std::nextafter(x, Real{-10});
    for (i32 step = -20; step <= 20; ++step) all.push_back({std::exchange(x, std::nextafter(x, Real{10}))});
  }
}

template <class Real>
ArgumentList<Real> arguments_to_try(u32 random_ones) {
  ArgumentList<Real> all;
  Random random(1, 0);
  for (u32 i = 0; i < random_ones; ++i) {
    const Real x = random_argument<Real>(random);
    // Some powers reach the ends of the range, and half of the fused multiply-adds cancel.
    const Real logarithm = (2 * random.uniform() - 1) * 1.13F * std::log(std::numeric_limits<Real>::max());
    const Real y = i % 5 == 0 ? logarithm / std::log(std::abs(x)) : random_argument<Real>(random);
    all.push_back({x, y, i % 2 == 0 ? -(x * y) : random_argument<Real>(random)});
  }
  add_special_values(all);
  add_hard_cases(all);
  return all;
}

/// A wrong sign, or a NaN on one side only, is infinitely far off.
template <class Real>
double units_off(Real result, Wider<Real> exact) {
  using Format = std::numeric_limits<Real>;
  if (std::isnan(result) || std::isnan(exact)) return std::isnan(result) == std::isnan(exact) ? 0 : HUGE_VAL;
  if (std::signbit(result) != std::signbit(exact)) return HUGE_VAL;
  const Wider<Real> overflow = std::ldexp(Wider<Real>{1}, Format::max_exponent);
  if (std::abs(exact) >= overflow || exact == 0)
    return std::abs(result) == (exact == 0 ? 0 : Format::infinity()) ? 0 : HUGE_VAL;
  const Wider<Real> given = std::isinf(result) ? std::copysign(overflow, exact) : result;
  const int last_place = std::max(std::ilogb(exact) + 1, Format::min_exponent) - Format::digits;
  return static_cast<double>(std::ldexp(std::abs(given - exact), -last_place));
}

class Cmath : public OnDevice {
 protected:
  template <class Real, class Kernel>
  void check(cmath::Function function, Kernel kernel) {
    static const ArgumentList<Real> few = arguments_to_try<Real>(20'000);
    static std::optional<ArgumentList<Real>> many;
    if (is_card(GetParam()) && !many) many = arguments_to_try<Real>(1'000'000);
    const ArgumentList<Real>& arguments = is_card(GetParam()) ? *many : few;
    const Buffer<Real> out(device, arguments.size());
    commands.dispatch_threads(kernel, {function, Buffer(device, arguments), out}, arguments.size());
    commands.submit();
    const std::vector<Real> results = out.read();

    double worst = 0;
    std::size_t place = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [x, y, z] = arguments[i];
      // C++ lets these two give either zero for a pair of zeros.
      if ((function == cmath::Function::fmin || function == cmath::Function::fmax) && x == 0 && y == 0) continue;
      if (const double off = units_off(results[i], cmath::apply<Wider<Real>>(function, x, y, z)); off > worst) {
        worst = off;
        place = i;
      }
    }
    RecordProperty("ulp", std::to_string(worst));
    EXPECT_LE(worst, 4) << std::setprecision(std::numeric_limits<Real>::max_digits10) << "at " << arguments[place].x
                        << ", " << arguments[place].y << ", " << arguments[place].z << ", which gave "
                        << results[place];
  }

  void check_doubles(cmath::Function function) {
    if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
    if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "the host has no wider type";
    check<f64>(function, cmath::apply_to_doubles);
  }
};

// `host` runs the C library itself, and so does `checked` for the functions that are operations of the IR.
WEFT_TEST_ON(Cmath, webgpu_device_names());

#define CMATH_TEST(name, ...)                                                        \
  TEST_P(Cmath, name) { check<f32>(cmath::Function::name, cmath::apply_to_floats); } \
  TEST_P(Cmath, name##_of_doubles) { check_doubles(cmath::Function::name); }
EACH_FUNCTION(CMATH_TEST)

}  // namespace
}  // namespace weft::test
