// The bindings of every kernel that is compiled from an effect, and the C++ functions that such a kernel may call. The
// kernel here never runs. It makes weftc lower those functions, and library.cpp then takes them from its IR. The
// effects' compiler finds each function and each member by its name as a string, so a rename must change those too.
#pragma once

#include <weft/effects/sprite.hpp>

#include "effects/library/flight.hpp"
#include "effects/library/forces.hpp"
#include "effects/library/frames.hpp"
#include "effects/library/maps.hpp"
#include "effects/library/numbers.hpp"
#include "effects/library/path.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {

struct LaunchParams {
  vec3f forward;  ///< The direction along which depths are measured.
  u32 persistent_stride = 0;
  u32 working_stride = 0;
  u32 parent_stride = 0;
  u32 capacity = 0;
  u32 first_birth = 0;  ///< These two are as in a `Round`.
  u32 is_continued = 0;
  f32 world_seconds = 0;          ///< The length of the world's step, or 0 outside one.
  u32 has_several_instances = 0;  ///< Until it has, the column `instance` is all zeros, and need not move.
};

/// The banks of three sets of columns follow these bindings (`bank_bindings`): `persistent` has the attributes between
/// steps, `working` has those within a step and then the transient columns, and `parent` is the parent's `working`. A
/// column with p words of others before it in its bank starts at word p × the stride of its set.
struct EffectLayout {
  Uniform<LaunchParams> launch;
  Storage<u32> items;  ///< Only its size is used: there is an invocation for each.
  Storage<StepCounts> counts;
  Storage<InstanceState> instances;
  Storage<u32> properties;
  Storage<Batch> batches;
  Storage<ContactEvent> contacts;
  Storage<EmitterTriangle> triangles;
  Storage<u32> firsts;   ///< For each source, its first birth; or for each word of flags, its first survivor.
  Storage<u32> sources;  ///< Each birth's source, or one for them all.
  Storage<u32> flags;
  MutStorage<Flight> flights;
  MutStorage<Obstacle> obstacles;
  MutStorage<Sprite> sprites;
  MutStorage<u32> results;
  MutStorage<u32> order;
  Storage<ViewState> view;
  Storage<f32> depths;  ///< The picture of depths, which has at least one.
  Storage<vec4f> maps;
};

inline void call_the_library(EffectLayout res, Invocation ctx) {
  const u32 n = ctx.global_id.x;
  const vec3f v = res.launch->forward;
  const f32 x = v.x;
  const vec4f random = random_normal4(random_uniform4(numbered_seed({n, n}, n), child_seed(n, n, n, n), to_u32(x)));
  const bool is = within_sphere(v, v, x) && within_box(v, v, v) && to_i32(x) > 0;
  const vec2f time = extended_time(v.xy(), x);
  const vec2f extended = extended_min(
      extended_fract(time), extended_max(extended_remainder(time, time), extended_age(advance_age(x, x, x), x)));
  const ForceInput now{v, v, x, extended};
  const InstanceState state = res.instances[n];
  const rigid::Pose pose = compose_poses(pose_at(state, x), x, pose_of_batch(res.batches[n]));
  const f32 scalars = scalar_asinh(x) + scalar_atanh(x) + scalar_sinh(x) + scalar_tanh(x) + scalar_atan2(x, x) +
                      scalar_pow(x, x) + reduced_angle(x) + simplex_value(v, vec3u(n)) + drag_factor(x) +
                      extended_angle(extended) + zero_crossing(x, x) + sphere_crossings(v, v, x).x +
                      box_crossings(v, v, v).x;
  const vec3f shapes = circle_point(random, is, x).position + sphere_point(random, is, x).position +
                       along_axis(cone_point(random, is, x, x, x), v).position + box_point(random, is, v).position +
                       triangle_point(random, res.triangles[sample_triangle_index(n, n, n)], v).position +
                       sample_cone_direction(random, v, x);
  const vec3f forces = apply_acceleration(now, v) + apply_radial_acceleration(now, x, v) +
                       apply_tangential_acceleration(now, x, v, v) + apply_drag(now, x, v) +
                       apply_attractor(now, v, x, x) + apply_conform_to_sphere(now, v, x, x, x, x) +
                       apply_turbulence(now, x, x, x);
  const vec3f others = velocity_at(state, x) + swing_at(state, v) + transform_point(pose, v) +
                       transform_vector(pose, v) + inverse_transform_vector(pose, v) + rotated(v, v, x) +
                       from_hsv(x, x, x) + simplex_curl(v, vec3u(n)) + point_on_arc(v, v, v, x, x);
  const vec2i pixel = pixel_showing(res.view[0], map_cells(v, vec3u(n), is).weight);
  const SeenPlane seen = plane_at_pixel(res.view[0], pixel, res.depths[depth_index(res.view[0], pixel)], random, v, x);
  const MovingFrame frame{pose, pose, x, x};
  const FlightState flight = begin_flight(flight_in_world(res.flights[n], frame));
  const SweepHit hit =
      sweep_plane(flight, obstacle_in_world({scalars * shapes, forces + others}, frame, seen.point), SweepHit());
  res.flights[n] = flight_in_frame(end_flight(resolve_hit(flight, hit), hit), frame, flight.flight);
  // Expressions use these as operations of the IR, whose implementations for a GPU come with them.
  res.results[n] = to_u32(acos(x) + acosh(x) + asin(x) + atan(x) + ceil(x) + cos(x) + cosh(x) + exp(x) + exp2(x) +
                          floor(x) + fma(x, x, x) + log(x) + log2(x) + sin(x) + sqrt(x) + tan(x));
}

inline constexpr Compute<call_the_library, 256> catalog;

}  // namespace weft::effects
