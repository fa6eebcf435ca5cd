// The key tables of a scene of bodies and effects. jobs.hpp declares that of the whole scene.
#pragma once

#include <weft/rigid/pose.hpp>

#include "scenes/description/key_table.hpp"

namespace weft::formats::keys {

/// The most bodies that one layout may make.
inline constexpr size_t most_copies = 10'000'000;

ValueType body();
ValueType joint();
ValueType character();
ValueType vehicle();
ValueType force_field();
ValueType buoyancy();
ValueType effect();
ValueType cloth();
ValueType soft_body();
ValueType fluid();

/// Values that several of those have.
ValueType vector(const Quantity& quantity = quantities::number);
/// Three quantities, of which each may be an expression of time, or one expression for all three.
ValueType varying_vector(const Quantity& quantity);
ValueType extent(const ValueType& each);
ValueType direction();
ValueType rotation();
ValueType color();
SharedKeys pose_keys();
SharedKeys collider_keys();
ValueType collider_shape();

inline Default components(vec3f v) { return {v.x, v.y, v.z}; }

}  // namespace weft::formats::keys
