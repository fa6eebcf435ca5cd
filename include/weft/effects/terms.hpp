// The names and functions of docs/expressions.md, for C++. Any other is at hand as text: `Expr<f32>("tanh(age)")`.
#pragma once

#include <weft/effects/operators.hpp>

namespace weft::effects::terms {

inline const Attribute<vec3f> position("position");
inline const Attribute<vec3f> velocity("velocity");
inline const Attribute<f32> age("age");
inline const Attribute<f32> lifetime("lifetime");
inline const Attribute<f32> size("size");
inline const Attribute<vec4f> color("color");
inline const Attribute<f32> angle("angle");
inline const Attribute<f32> frame("frame");
inline const Attribute<u32> ribbon("ribbon");
inline const Attribute<u32> hits("hits");
inline const Attribute<u32> id("id");
inline const Attribute<u32> instance("instance");

inline const Expr<f32> life("life");
inline const Expr<f32> time("time");
inline const Expr<f32> dt("dt");
inline const Expr<u32> index("index");

template <class T>
Expr<T> parent(const Attribute<T>& attribute) {
  return "parent." + attribute.text;
}

inline const struct {
  Expr<vec3f> position = "emitter.position";
  Expr<vec3f> velocity = "emitter.velocity";
  Expr<f32> scale = "emitter.scale";
} emitter;

inline const struct {
  Expr<vec3f> position = "camera.position";
  Expr<vec3f> forward = "camera.forward";
  Expr<vec3f> right = "camera.right";
  Expr<vec3f> up = "camera.up";
} camera;

inline const struct {
  Expr<vec3f> position = "shape.position";
  Expr<vec3f> normal = "shape.normal";
} shape;

inline const struct {
  Expr<vec3f> position = "contact.position";
  Expr<vec3f> normal = "contact.normal";
  Expr<vec3f> velocity = "contact.velocity";
  Expr<f32> speed = "contact.speed";
  Expr<f32> impulse = "contact.impulse";
} contact;

/// The result's type is that of the kernel language's function of the same name.
#define WEFT_EXPR_FUNCTION(name)                                                              \
  template <class... A>                                                                       \
    requires detail::Operands<A...>                                                           \
  auto name(const A&... a) {                                                                  \
    using Result = std::remove_cvref_t<decltype(weft::name(detail::value_of<A, A...>()...))>; \
    return Expr<Result>(detail::call_text(#name, {detail::text_of(a)...}));                   \
  }

WEFT_EXPR_FUNCTION(abs)
WEFT_EXPR_FUNCTION(acos)
WEFT_EXPR_FUNCTION(all)
WEFT_EXPR_FUNCTION(any)
WEFT_EXPR_FUNCTION(asin)
WEFT_EXPR_FUNCTION(atan)
WEFT_EXPR_FUNCTION(atan2)
WEFT_EXPR_FUNCTION(ceil)
WEFT_EXPR_FUNCTION(clamp)
WEFT_EXPR_FUNCTION(cos)
WEFT_EXPR_FUNCTION(cross)
WEFT_EXPR_FUNCTION(distance)
WEFT_EXPR_FUNCTION(dot)
WEFT_EXPR_FUNCTION(exp)
WEFT_EXPR_FUNCTION(floor)
WEFT_EXPR_FUNCTION(fract)
WEFT_EXPR_FUNCTION(length)
WEFT_EXPR_FUNCTION(log)
WEFT_EXPR_FUNCTION(max)
WEFT_EXPR_FUNCTION(min)
WEFT_EXPR_FUNCTION(mix)
WEFT_EXPR_FUNCTION(normalize)
WEFT_EXPR_FUNCTION(pow)
WEFT_EXPR_FUNCTION(reflect)
WEFT_EXPR_FUNCTION(saturate)
WEFT_EXPR_FUNCTION(sign)
WEFT_EXPR_FUNCTION(sin)
WEFT_EXPR_FUNCTION(smoothstep)
WEFT_EXPR_FUNCTION(sqrt)
WEFT_EXPR_FUNCTION(step)
WEFT_EXPR_FUNCTION(tan)
#undef WEFT_EXPR_FUNCTION

/// These three would otherwise lose to `std`'s.
template <Symbolic T>
Expr<typename T::value_type> min(const T& a, const T& b) {
  return detail::call_text("min", {a.text, b.text});
}

template <Symbolic T>
Expr<typename T::value_type> max(const T& a, const T& b) {
  return detail::call_text("max", {a.text, b.text});
}

template <Symbolic T>
Expr<typename T::value_type> clamp(const T& value, const T& low, const T& high) {
  return detail::call_text("clamp", {value.text, low.text, high.text});
}

template <class T = f32>
Expr<T> select(const std::type_identity_t<Expr<T>>& if_false, const std::type_identity_t<Expr<T>>& if_true,
               const Expr<bool>& condition) {
  return detail::call_text("select", {if_false.text, if_true.text, condition.text});
}

template <class T = f32>
Expr<T> uniform(const std::type_identity_t<Expr<T>>& low = 0, const std::type_identity_t<Expr<T>>& high = 1) {
  return detail::call_text("uniform", {low.text, high.text});
}

template <class T = f32>
Expr<T> normal(const std::type_identity_t<Expr<T>>& mean = 0, const std::type_identity_t<Expr<T>>& deviation = 1) {
  return detail::call_text("normal", {mean.text, deviation.text});
}

inline Expr<vec3f> on_sphere() { return "on_sphere()"; }
inline Expr<vec3f> in_sphere() { return "in_sphere()"; }
inline Expr<vec3f> on_circle() { return "on_circle()"; }
inline Expr<vec3f> in_circle() { return "in_circle()"; }
inline Expr<vec3f> spray(const Expr<vec3f>& direction, const Expr<f32>& radians) {
  return detail::call_text("spray", {direction.text, radians.text});
}

inline Expr<f32> noise(const Expr<vec3f>& point) { return detail::call_text("noise", {point.text}); }
inline Expr<vec3f> curl_noise(const Expr<vec3f>& point) { return detail::call_text("curl_noise", {point.text}); }
template <Symbolic Point>
Expr<vec4f> sample(const std::string& map, const Point& point) {
  return detail::call_text("sample", {map, point.text});
}
inline Expr<vec3f> hsv(const Expr<f32>& hue, const Expr<f32>& saturation, const Expr<f32>& value) {
  return detail::call_text("hsv", {hue.text, saturation.text, value.text});
}
inline Expr<vec3f> rotate(const Expr<vec3f>& vector, const Expr<vec3f>& axis, const Expr<f32>& radians) {
  return detail::call_text("rotate", {vector.text, axis.text, radians.text});
}
inline Expr<bool> inside_sphere(const Expr<vec3f>& center, const Expr<f32>& radius) {
  return detail::call_text("inside_sphere", {center.text, radius.text});
}
inline Expr<bool> inside_box(const Expr<vec3f>& center, const Expr<vec3f>& edges) {
  return detail::call_text("inside_box", {center.text, edges.text});
}

/// Straight lines through keys, which are in rising order.
template <class T = f32>
Expr<T> curve(const Expr<f32>& at, const std::vector<std::pair<f32, std::type_identity_t<Expr<T>>>>& keys) {
  std::vector<std::string> arguments{at.text};
  for (const auto& [key, value] : keys) arguments.insert(arguments.end(), {Value(key).text(), value.text});
  return detail::call_text("curve", arguments);
}

/// The same through values spread evenly from 0 to 1.
template <class T = vec4f>
Expr<T> gradient(const Expr<f32>& at, const std::vector<std::type_identity_t<Expr<T>>>& values) {
  std::vector<std::string> arguments{at.text};
  for (const Expr<T>& value : values) arguments.push_back(value.text);
  return detail::call_text("gradient", arguments);
}

}  // namespace weft::effects::terms
