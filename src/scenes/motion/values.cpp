#include "scenes/motion/values.hpp"

#include <charconv>

#include "base/input_checker.hpp"

namespace weft::formats {
namespace {

f32 narrowed(const Entry& entry, double value) {
  if (std::isfinite(value) && std::abs(value) > 1e30) entry.refuse("is {}, and the most is 1e30", value);
  return static_cast<f32>(value);
}

}  // namespace

f32 make_float(const Entry& entry) { return narrowed(entry, entry.number()); }

f32 make_float(const Entry& entry, const Quantity& kind, bool may_be_endless) {
  return narrowed(entry, entry.quantity(kind, may_be_endless));
}

vec3f make_vector(const Entry& entry) {
  if (!entry.is_list()) return vec3f(make_float(entry));
  const std::vector<Entry>& values = entry.list(3, 3);
  return {make_float(values[0]), make_float(values[1]), make_float(values[2])};
}

vec3f make_direction(const Entry& entry) {
  if (!entry.is_list()) return mat3x3f::identity()[static_cast<u32>(entry.word()[0] - 'x')];
  const vec3f given = make_vector(entry);
  const f32 largest = max({abs(given.x), abs(given.y), abs(given.z)});
  if (largest < 1e-30F) entry.refuse("is zero, and so has no direction");
  return normalize(given / largest);
}

rigid::Quat rotation_in_degrees(vec3f axis, double angle) {
  return rigid::rotation_by(radians(static_cast<f32>(std::fmod(angle, 720))) * axis);
}

rigid::Quat make_rotation(const Entry& entry) {
  if (entry.is_table()) {
    const Entry& angle = entry["angle"];
    if (angle.is_text()) angle.refuse("is an expression, which only the rotation of a kinematic body can follow");
    return rotation_in_degrees(make_direction(entry["axis"]), angle.number());
  }
  vec4f given;
  for (u32 i = 0; i < 4; ++i) given[i] = make_float(entry.list()[i]);
  if (!is_nearly_unit(given))
    entry.refuse(
        "is far from a unit quaternion, [x, y, z, w]: its length is {:.4g}. For a turn about an axis, give "
        "{{ axis, angle }}, such as {{ axis = [0, 1, 0], angle = 90 }}",
        weft::length(given));
  return rigid::unit_quat(given);
}

rigid::Pose make_pose(const Entry& part) {
  rigid::Pose pose;
  take(part, "position", pose.position);
  if (const Entry* rotation = part.find("rotation")) pose.rotation = make_rotation(*rotation);
  return pose;
}

vec3f make_color(const Entry& entry) {
  if (entry.is_text()) {
    const std::string& text = entry.text();
    u32 bits = 0;
    if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], &text[7], bits, 16).ptr != &text[7])
      entry.refuse("is {}, and must be such as \"#ff8000\" or [1, 0.5, 0]", in_quotes(text));
    return unpack4x8unorm(bits).zyx();
  }
  const vec3f color = make_vector(entry);
  if (color != saturate(color)) entry.refuse("must have values from 0 to 1");
  return color;
}

void take(const Entry& part, std::string_view key, f32& value) {
  if (const Entry* given = part.find(key)) value = make_float(*given);
}

void take(const Entry& part, std::string_view key, vec3f& value) {
  if (const Entry* given = part.find(key)) value = make_vector(*given);
}

void take(const Entry& part, std::string_view key, bool& value) {
  if (const Entry* given = part.find(key)) value = given->flag();
}

void take(const Entry& part, std::string_view key, u32& value) {
  if (const Entry* given = part.find(key)) value = static_cast<u32>(given->whole());
}

}  // namespace weft::formats
