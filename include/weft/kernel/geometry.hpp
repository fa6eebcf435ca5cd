// WGSL's functions of whole vectors.
#pragma once

#include <weft/kernel/math.hpp>

namespace weft {

template <Number T, int N>
WEFT_BUILTIN("dot")
constexpr T dot(vec<T, N> a, vec<T, N> b) {
  T sum = a.x * b.x + a.y * b.y;
  if constexpr (N > 2) sum += a.z * b.z;
  if constexpr (N > 3) sum += a.w * b.w;
  return sum;
}

template <Float T>
WEFT_BUILTIN("cross")
constexpr vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <Floats V>
WEFT_BUILTIN("length")
detail::Element<V> length(V v) {
  if constexpr (Float<V>) {
    return V(std::abs(f32(v)));
  } else {
    return detail::Element<V>(std::sqrt(f32(dot(v, v))));
  }
}

template <Floats V>
WEFT_BUILTIN("distance")
detail::Element<V> distance(V a, V b) {
  return length(a - b);
}

/// `v` must not be zero.
template <Float T, int N>
WEFT_BUILTIN("normalize")
vec<T, N> normalize(vec<T, N> v) {
  return v / length(v);
}

/// `normal` if `reference` points against `incident`, else its opposite.
template <Float T, int N>
WEFT_BUILTIN("face_forward")
constexpr vec<T, N> face_forward(vec<T, N> normal, vec<T, N> incident, vec<T, N> reference) {
  return dot(incident, reference) < T(0) ? normal : -normal;
}

/// `normal` has length 1.
template <Float T, int N>
WEFT_BUILTIN("reflect")
constexpr vec<T, N> reflect(vec<T, N> incident, vec<T, N> normal) {
  return incident - T(2) * dot(normal, incident) * normal;
}

/// Snell's law for unit vectors and a ratio of indices `eta`. Total internal reflection gives zero.
template <Float T, int N>
WEFT_BUILTIN("refract")
vec<T, N> refract(vec<T, N> incident, vec<T, N> normal, std::type_identity_t<T> eta) {
  const T cosine = dot(normal, incident);
  const T k = T(1) - eta * eta * (T(1) - cosine * cosine);
  if (k < T(0)) return {};
  return eta * incident - (eta * cosine + T(std::sqrt(f32(k)))) * normal;
}

}  // namespace weft
