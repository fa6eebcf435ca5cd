#pragma once

#include <weft/kernel.hpp>

// X(name, arguments): the float functions of <cmath>.
// clang-format off
#define EACH_FUNCTION(X)                                                                                             \
  X(acos, x) X(acosh, x) X(asin, x) X(asinh, x) X(atan, x) X(atan2, x, y) X(atanh, x) X(cbrt, x) X(ceil, x)           \
  X(copysign, x, y) X(cos, x) X(cosh, x) X(erf, x) X(erfc, x) X(exp, x) X(exp2, x) X(expm1, x) X(fabs, x)             \
  X(fdim, x, y) X(floor, x) X(fma, x, y, z) X(fmax, x, y) X(fmin, x, y) X(fmod, x, y) X(hypot, x, y) X(lgamma, x)     \
  X(log, x) X(log10, x) X(log1p, x) X(log2, x) X(logb, x) X(nearbyint, x) X(pow, x, y) X(remainder, x, y)             \
  X(round, x) X(sin, x) X(sinh, x) X(sqrt, x) X(tan, x) X(tanh, x) X(tgamma, x) X(trunc, x)
// clang-format on

namespace cmath {
using namespace weft;

#define ENUMERATOR(name, ...) name,
enum class Function : u32 { EACH_FUNCTION(ENUMERATOR) };
#undef ENUMERATOR

/// The right answers are computed with a wider `Real` than the kernel has.
template <class Real>
Real apply(Function function, Real x, Real y, Real z) {
#define APPLY(name, ...) \
  case Function::name: return std::name(__VA_ARGS__);
  switch (function) { EACH_FUNCTION(APPLY) }
#undef APPLY
  return 0;
}

template <class Real>
struct Arguments {
  Real x, y = 1, z = 1;
};

template <class Real>
struct Layout {
  Constant<Function> function;
  Storage<Arguments<Real>> arguments;
  MutStorage<Real> results;
};

template <class Real>
void apply_kernel(Layout<Real> res, Invocation ctx) {
  if (ctx.global_id.x >= res.results.size()) return;
  const Arguments<Real> given = res.arguments[ctx.global_id.x];
  res.results[ctx.global_id.x] = apply<Real>(res.function, given.x, given.y, given.z);
}

inline constexpr Compute<apply_kernel<f32>, 64> apply_to_floats;
inline constexpr Compute<apply_kernel<f64>, 64> apply_to_doubles;

}  // namespace cmath
