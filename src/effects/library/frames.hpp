// Bodies are in the world, so the flight of a particle in local space is taken there and back.
#pragma once

#include "effects/library/flight.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {

/// An instance's frame through one particle's flight.
struct MovingFrame {
  rigid::Pose from;
  rigid::Pose to;
  f32 scale = 1;
  f32 seconds = 0;

  /// Returns the mean velocity of one of its points.
  vec3f velocity_of(vec3f local) const {
    return (to * (scale * local) - from * (scale * local)) / max(seconds, 1e-20F);
  }

  rigid::Pose pose_before_end(f32 seconds_left) const {
    return interpolate_poses(from, to, seconds > 0 ? 1 - seconds_left / seconds : 1);
  }

  vec3f local_point(rigid::Pose pose, vec3f point) const {
    return inverse(pose.rotation) * (point - pose.position) / scale;
  }

  vec3f local_velocity(rigid::Pose pose, vec3f local, vec3f velocity) const {
    return inverse(pose.rotation) * (velocity - velocity_of(local)) / scale;
  }
};

inline Flight flight_in_world(Flight flight, MovingFrame frame) {
  flight.from_velocity = frame.from.rotation * (frame.scale * flight.from_velocity) + frame.velocity_of(flight.from);
  flight.to_velocity = frame.to.rotation * (frame.scale * flight.to_velocity) + frame.velocity_of(flight.to);
  flight.from = frame.from * (frame.scale * flight.from);
  flight.to = frame.to * (frame.scale * flight.to);
  return flight;
}

/// A plane moves as its frame does at `near`.
inline Obstacle obstacle_in_world(Obstacle obstacle, MovingFrame frame, vec3f near) {
  obstacle.point = frame.to * (frame.scale * obstacle.point);
  obstacle.normal = frame.to.rotation * obstacle.normal;
  obstacle.velocity = frame.velocity_of(near);
  obstacle.radius *= frame.scale;
  return obstacle;
}

/// A flight that has hit nothing stays `unhindered`, so that it gathers no rounding.
inline Flight flight_in_frame(Flight flight, MovingFrame frame, Flight unhindered) {
  if (flight.hit_count == 0) return unhindered;
  const rigid::Pose at_bounce = frame.pose_before_end(flight.seconds);
  const rigid::Pose at_end = flight.is_killed != 0 ? at_bounce : frame.to;
  flight.from = frame.local_point(at_bounce, flight.from);
  flight.from_velocity = frame.local_velocity(at_bounce, flight.from, flight.from_velocity);
  flight.to = frame.local_point(at_end, flight.to);
  flight.to_velocity = frame.local_velocity(at_end, flight.to, flight.to_velocity);
  ParticleImpact& impact = flight.impact;
  const rigid::Pose pose = frame.pose_before_end(impact.seconds_left);
  const vec3f point = frame.local_point(pose, impact.surface.position);
  impact.surface = {point, inverse(pose.rotation) * impact.surface.normal,
                    frame.local_velocity(pose, point, impact.surface.velocity)};
  impact.arriving = frame.local_velocity(pose, point, impact.arriving);
  impact.leaving = frame.local_velocity(pose, point, impact.leaving);
  impact.speed /= frame.scale;
  impact.radius /= frame.scale;
  return flight;
}

}  // namespace weft::effects
