// Numbers of twice the precision, as the unevaluated sum of two floats (Dekker, 1971). They carry the steps of a
// function in which a float's rounding would be magnified, and correct a GPU's quotients and roots, which may be 2.5
// units off. std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

/// `x`, rounded to a float, in a way that hides from the driver how it was computed.
WEFT_BUILTIN("opaque") Real opaque(Real x);

WEFT_BUILTIN("fast_sqrt") Real hardware_sqrt(Real x);

/// Below the first of these, a number's square is less than half a unit in the last place of that number. Below the
/// second, its cube is.
inline constexpr Real negligible_square = power_of_two(-digits - 1);
inline constexpr Real negligible_cube = power_of_two(-(digits + 3) / 2);

/// The polynomial with these coefficients, from the constant term up.
template <class... Higher>
Real horner(Real x, Real constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return constant;
  } else {
    return constant + x * horner(x, higher...);
  }
}

struct DoubleFloat {
  Real high;
  Real low = 0;  ///< At most about a unit in the last place of `high`.
};

inline Real rounded(DoubleFloat x) { return opaque(x.high + x.low); }

/// Returns `a + b` exactly. `a` must be a multiple of the last place of `b`, as it is if it is the larger.
inline DoubleFloat fast_two_sum(Real a, Real b) {
  const Real first = opaque(a);
  const Real second = opaque(b);
  const Real sum = opaque(first + second);
  return {sum, opaque(second - opaque(sum - first))};
}

/// Returns `a + b` exactly.
inline DoubleFloat two_sum(Real a, Real b) {
  const bool is_ordered = abs(a) >= abs(b);
  return fast_two_sum(is_ordered ? a : b, is_ordered ? b : a);
}

/// Returns `a * b` exactly. Each factor is cut into halves, since WGSL's `fma` need not be fused.
inline DoubleFloat two_product(Real a, Real b) {
  const auto halves = [](Real x) {
    // Where the digits are odd in number, the upper half is rounded, and the lower one's sign holds the spare digit.
    constexpr Bits unit = Bits{1} << (digits + 1) / 2;
    const Real high = std::bit_cast<Real>((std::bit_cast<Bits>(x) + digits % 2 * unit / 2) & -unit);
    return DoubleFloat{high, opaque(x - high)};
  };
  const Real first = opaque(a);
  const Real second = opaque(b);
  const DoubleFloat x = halves(first);
  const DoubleFloat y = halves(second);
  const Real product = opaque(first * second);
  const Real error = opaque(opaque(opaque(x.high * y.high - product) + x.high * y.low) + x.low * y.high);
  return {product, opaque(error + x.low * y.low)};
}

inline DoubleFloat operator-(DoubleFloat x) { return {-x.high, -x.low}; }

inline DoubleFloat operator+(DoubleFloat a, DoubleFloat b) {
  const DoubleFloat sum = two_sum(a.high, b.high);
  return fast_two_sum(sum.high, sum.low + opaque(a.low + b.low));
}

inline DoubleFloat operator*(DoubleFloat a, DoubleFloat b) {
  const DoubleFloat product = two_product(a.high, b.high);
  return fast_two_sum(product.high, product.low + opaque(a.high * b.low + a.low * b.high));
}

inline DoubleFloat operator/(DoubleFloat a, DoubleFloat b) {
  const Real guess = opaque(a.high / b.high);
  const DoubleFloat back = two_product(guess, b.high);
  return fast_two_sum(guess, (opaque(a.high - back.high) - back.low + a.low - guess * b.low) / b.high);
}

/// `x` must be 0, or from 2^-64 to 2^64.
inline DoubleFloat square_root(DoubleFloat x) {
  const Real guess = opaque(hardware_sqrt(x.high));
  const DoubleFloat back = two_product(guess, guess);
  return fast_two_sum(guess, (opaque(x.high - back.high) - back.low + x.low) / std::max<Real>(2 * guess, 0x1p-64F));
}

/// An angle as `quadrant * π/2 + rest`, with `rest` within about ±π/4. Only the quadrant's two low bits count.
struct ReducedAngle {
  DoubleFloat rest;
  u32 quadrant;
};

}  // namespace weft::detail::WEFT_REAL_FORMS
