// The values that all parts of a scene of bodies and effects use, from entries that have been checked.
#pragma once

#include <weft/rigid/pose.hpp>

#include "scenes/description/description.hpp"

namespace weft::formats {

/// It refuses what a float cannot hold.
f32 make_float(const Entry& entry);

/// The same for a key whose unit depends on other keys.
f32 make_float(const Entry& entry, const Quantity& kind, bool may_be_endless);

/// From three values, or from one for all axes.
vec3f make_vector(const Entry& entry);

vec3f make_direction(const Entry& entry);
rigid::Quat make_rotation(const Entry& entry);
rigid::Quat rotation_in_degrees(vec3f axis, double angle);

/// For a part that has the keys of a pose.
rigid::Pose make_pose(const Entry& part);

/// It is sRGB.
vec3f make_color(const Entry& entry);

/// These leave `value` as it is if the scene does not give the key.
void take(const Entry& part, std::string_view key, f32& value);
void take(const Entry& part, std::string_view key, vec3f& value);
void take(const Entry& part, std::string_view key, bool& value);
void take(const Entry& part, std::string_view key, u32& value);

template <class T>
void take(const Entry& part, std::string_view key, std::optional<T>& value) {
  if (part.has(key)) take(part, key, value.emplace());
}

template <class Enum>
  requires std::is_enum_v<Enum>
void take(const Entry& part, std::string_view key, Enum& value) {
  if (const Entry* given = part.find(key)) value = given->as<Enum>();
}

}  // namespace weft::formats
