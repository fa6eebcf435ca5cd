// The load of a fluid of density ρ on a body. Each collider displaces a volume V, and the surface cuts it in an area A.
// With u the velocity of its centre of buoyancy through the fluid, and T its frontal area (immersion.hpp), it bears
//
//   lift      ρ g V along the surface's normal
//   drag      −½ ρ C |u| T u, and Stokes's −6π μ r u for the sphere of the same area
//   waves     a linear damping, which along the normal is 2 ζ ρ √(g A V) for the whole body
//
// A floating body has the mass ρ V, together with whatever it carries, and the stiffness ρ g A. So ζ is its damping
// ratio at any size and load. A collider resists turning as if its drag were spread through the box around it.
//
// The added mass that keeps the step stable (response.hpp) is that of a layer of fluid about as thick as the body moves
// in a step, and so far less than what a real body drags along.
#pragma once

#include "rigid/fields/immersion.hpp"

namespace weft::rigid {

/// A `Buoyancy`, for one step.
struct FluidParams {
  vec3f normal;
  vec3f flow;
  f32 level = 0;
  f32 density = 0;
  f32 gravity = 0;  ///< Its part that points into the fluid.
  f32 drag = 0;
  f32 viscosity = 0;
  f32 wave_damping = 0;
  f32 seconds = 0;
  u32 groups = 0;
};

/// A collider's `Immersion`, in the world's axes.
struct WetPart {
  vec3f arm;  ///< From the body's centre of mass to the part's centre of buoyancy.
  mat3x3f frontal_area;
  mat3x3f spread;  ///< The axes of the box around the collider, each as long as the box's standard deviation along it.
  f32 volume = 0;
  f32 waterplane = 0;
  f32 depth = 0;  ///< That of its centre of buoyancy. A dry collider has only this, for its own centre.
};

struct ImmerseLayout {
  Uniform<FluidParams> fluid;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  ShapePool pool;
  Storage<FieldLoad> loads;
  MutStorage<WetPart> parts;
};

inline void immerse_collider(ImmerseLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.colliders.size()) return;
  const ColliderData& collider = res.colliders[i];
  const FluidParams fluid = *res.fluid;
  res.parts[i].volume = 0;
  res.parts[i].depth = -large_float;
  if (collider.body == none || !res.loads[collider.body].is_dynamic || collider.has(ColliderData::sensor)) return;
  if (fluid.groups != ~0U && (collider.filter.groups & fluid.groups) == 0) return;

  const Pose center = res.loads[collider.body].pose;
  const vec3f offset = center.rotation * (collider.pose.position - res.bodies[collider.body].local_center);
  const mat3x3f axes = to_matrix(center.rotation * collider.pose.rotation);
  const vec3f normal = fluid.normal * axes;
  const f32 level = (fluid.level - dot(fluid.normal, center.position)) - dot(fluid.normal, offset);
  const Immersion wet = immerse(res.pool, collider.geometry, normal, level);
  res.parts[i].depth = level;
  if (wet.volume == 0) return;

  // The centre of a sliver is mostly rounding.
  const vec3f half = collider.geometry.half_extents();
  const vec3f middle = clamp(wet.moment / wet.volume, -half, half);
  const vec3f deviations = 0.57735F * half;
  res.parts[i] = {offset + axes * middle,
                  axes * wet.frontal_area * transpose(axes),
                  mat3x3f(deviations.x * axes[0], deviations.y * axes[1], deviations.z * axes[2]),
                  wet.volume,
                  wet.waterplane,
                  max(level - dot(normal, middle), 1e-6F * collider.geometry.inner_radius)};
}

/// Returns what a resistance to motion at the end of `arm` comes to, as a resistance to turning.
inline mat3x3f about_arm(mat3x3f resistance, vec3f arm) {
  const mat3x3f lever(0, arm.z, -arm.y, -arm.z, 0, arm.x, arm.y, -arm.x, 0);
  return transpose(lever) * resistance * lever;
}

inline mat3x3f about_spread(mat3x3f resistance, mat3x3f spread) {
  return about_arm(resistance, spread[0]) + about_arm(resistance, spread[1]) + about_arm(resistance, spread[2]);
}

/// The damping by waves of one body, which its parts share by their areas.
struct WaveDamping {
  f32 by_frontal_area = 0;
  f32 by_waterplane = 0;
};

/// Waves resist motion along the surface too, by the share of the frontal area that faces that way. A fiftieth of the
/// area counts in every direction, which is the order of skin friction, so that a thin sheet also stops drifting.
inline mat3x3f with_skin(mat3x3f frontal_area) {
  return frontal_area + 0.02F * trace_of(frontal_area) * mat3x3f::identity();
}

/// The sums over a body's wet parts.
struct FluidLoad {
  FieldForce force;
  FieldForce torque;

  void add(FluidParams fluid, const WetPart& part, const Body& body, WaveDamping waves) {
    const mat3x3f upward = outer_product(fluid.normal, fluid.normal);
    const vec3f spin = body.angular_velocity;
    const vec3f velocity = body.velocity + cross(spin, part.arm) - fluid.flow;
    const f32 speed =
        sqrt(dot(velocity, velocity) + max(dot(spin, about_spread(mat3x3f::identity(), part.spread) * spin), 0.0F));
    const f32 lift = fluid.density * fluid.gravity * part.volume;
    const f32 heave = fluid.density * fluid.gravity * part.waterplane;
    // A body that plunges in within one step finds no waterplane, and this keeps it from leaving faster than it came.
    const f32 stiffness = max(heave, lift / (2 * part.depth));
    // A bobbing that is too fast for the step is damped within a few steps.
    const f32 haste = min(fluid.seconds * fluid.seconds * stiffness * body.inverse_mass, 1e6F);
    const f32 unresolved = fluid.seconds * stiffness * haste * haste / (1 + haste * haste);

    const mat3x3f pressure = 0.5F * fluid.density * fluid.drag * part.frontal_area;
    const f32 stokes = 3 * fluid.viscosity * sqrt(2 * std::numbers::pi_v<f32> * trace_of(part.frontal_area));
    const mat3x3f resistance = speed * pressure + stokes * mat3x3f::identity() +
                               waves.by_frontal_area * with_skin(part.frontal_area) +
                               (waves.by_waterplane * part.waterplane + unresolved) * upward;
    const vec3f push = lift * fluid.normal - resistance * velocity;
    force.value += push;
    torque.value += cross(part.arm, push) - about_spread(resistance, part.spread) * spin;

    const mat3x3f damping = resistance + speed * pressure;
    force.damping += damping;
    force.stiffness += stiffness * upward;
    force.quadratic_damping += pressure;
    torque.damping += about_arm(damping, part.arm) + about_spread(damping, part.spread);
    torque.stiffness +=
        about_arm(stiffness * upward, part.arm) + about_spread(heave * upward, part.spread) +
        lift * (dot(part.arm, fluid.normal) * mat3x3f::identity() - outer_product(fluid.normal, part.arm));
  }
};

struct FloatLayout {
  Uniform<FluidParams> fluid;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  Storage<WetPart> parts;
  MutStorage<FieldLoad> loads;
};

inline void float_body(FloatLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.loads[i].is_dynamic) return;
  const Body& body = res.bodies[i];
  const FluidParams fluid = *res.fluid;
  f32 volume = 0;
  f32 waterplane = 0;
  f32 height = large_float;
  mat3x3f frontal_area;
  for (u32 k = body.first_collider; k != none; k = res.colliders[k].next) {
    height = min(height, -res.parts[k].depth);
    if (res.parts[k].volume == 0) continue;
    volume += res.parts[k].volume;
    waterplane += res.parts[k].waterplane;
    frontal_area += with_skin(res.parts[k].frontal_area);
  }
  FieldLoad& load = res.loads[i];
  if (volume == 0) {
    // A body that is thinner than one step's fall from rest would drop through the surface, rise out of it, and never
    // settle. This stiffness shortens that fall to the body's height.
    if (height > 0 && height < fluid.gravity * fluid.seconds * fluid.seconds && body.inverse_mass > 0)
      load.force.stiffness += fluid.gravity / (body.inverse_mass * height) * outer_product(fluid.normal, fluid.normal);
    return;
  }

  WaveDamping waves;
  if (waterplane > 0) {
    const f32 bobbing = 2 * fluid.wave_damping * fluid.density * sqrt(fluid.gravity * waterplane) * sqrt(volume);
    waves.by_frontal_area = bobbing / trace_of(frontal_area);
    waves.by_waterplane =
        (bobbing - waves.by_frontal_area * dot(fluid.normal, frontal_area * fluid.normal)) / waterplane;
  }
  FluidLoad sum;
  for (u32 k = body.first_collider; k != none; k = res.colliders[k].next) {
    if (res.parts[k].volume != 0) sum.add(fluid, res.parts[k], body, waves);
  }

  // A wet corner both lifts and turns the body, and the step treats those apart. With each at its own limit, the two
  // together would be at the edge of stability, so the torque counts as twice as stiff.
  load.force.value += sum.force.value;
  load.force.damping += sum.force.damping;
  load.force.stiffness += sum.force.stiffness;
  load.force.quadratic_damping += sum.force.quadratic_damping;
  load.torque.value += sum.torque.value;
  load.torque.damping += 2 * sum.torque.damping;
  load.torque.stiffness += 2 * sum.torque.stiffness;
}

inline constexpr Compute<immerse_collider, 64> immerse_colliders;
inline constexpr Compute<float_body, 64> float_bodies;

}  // namespace weft::rigid
