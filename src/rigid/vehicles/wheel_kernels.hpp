// The wheels' impulses in a substep of length h. One invocation solves all the wheels of a vehicle by Gauss-Seidel,
// from the forces of the last substep. solver_body.hpp defines K, and tyre.hpp has the friction.
//
//   ℓ    how far a wheel hangs, up to the travel T       k, c    the spring's stiffness and the damping
//   v    the velocity along the ground's normal          C       the cosine between that and the up axis
//
//   N = h (k (T − ℓ − θ h v / C) − c v / C) / C,   N ≥ 0,   and ℓ stays above 0
//
// With θ = 0 the spring is as explicit as gravity, so it neither damps nor detunes. θ rises to 1 as the spring becomes
// stiff for the substep, which keeps it stable.
//
// This pass comes before those of the contacts and the joints, and cannot see what they will do. So it expects them to
// accelerate the chassis and the ground as they did in the last substep. A steady load then leaves no slip. The wheels
// on one dynamic body share its mass, and their impulses on it add up as integers.
#pragma once

#include <utility>

#include "rigid/vehicles/drivetrain.hpp"
#include "rigid/vehicles/tyre.hpp"
#include "rigid/vehicles/wheel_geometry.hpp"

namespace weft::rigid {

struct WheelPassLayout {
  Uniform<StepParams> step;
  Uniform<u32> substep;
  Storage<Counts> counts;
  Storage<Body> bodies;
  SolverBodies solver;
  Storage<VehicleControl> controls;
  Storage<WheelCast> casts;
  Storage<u32> wheels_on_body;
  MutStorage<Vehicle> vehicles;
  MutStorage<Wheel> wheels;
  MutStorage<WheelRows> rows;
  MutStorage<Velocity> expected;  ///< Each chassis's velocities after this substep, if only its wheels act on it.
  MutStorage<SplitSums> sums;
};

class VehicleSolver {
 public:
  VehicleSolver(WheelPassLayout res, u32 index, Substep substep)
      : res_(res),
        index_(index),
        body_(res.vehicles[index].body),
        first_(res.vehicles[index].first_wheel),
        end_(first_ + res.vehicles[index].wheel_count),
        h_(substep.seconds),
        fraction_(substep.begin),
        control_(within_ranges(res.controls[index], res.vehicles[index])),
        inverse_mass_(res.solver.states[body_].inverse_mass) {}

  void solve() {
    // Three sweeps settle a landing on the bump stops, and the warm start does the rest.
    constexpr u32 sweeps = 3;
    const Velocity free = predict_chassis();
    for (u32 i = first_; i < end_; ++i) prepare_wheel(i);
    if (vehicle().driven_count != 0) drive_wheels();
    WEFT_NO_UNROLL for (u32 sweep = 0; sweep < sweeps; ++sweep) {
      if (vehicle().differential != Differential::open) solve_differential();
      for (u32 i = first_; i < end_; ++i) solve_wheel(i);
    }
    for (u32 i = first_; i < end_; ++i) store_wheel(i);
    add_change(res_.sums[body_], change_, 1);
    res_.expected[index_] = free + change_;
  }

 private:
  /// A load is carried on into the next substep up to this acceleration, in m/s². More than ten weights is an impact.
  static constexpr f32 max_steady_acceleration = 100;

  Vehicle& vehicle() const { return res_.vehicles[index_]; }

  /// In the first substep, the contacts' warm start is in a body's velocity already.
  Velocity velocity_of(u32 body) const {
    return *res_.substep == 0 ? res_.solver.states[body].without_contacts : res_.solver.states[body].velocity;
  }

  /// Sets the velocities that the chassis would come to with no wheels, and returns them less the other loads.
  Velocity predict_chassis() {
    const Body& chassis = res_.bodies[body_];
    const Velocity now = velocity_of(body_);
    if (*res_.substep > 0) {
      const Velocity other = 1 / h_ * (now - res_.expected[index_]);
      vehicle().other_acceleration = limited(other.linear, max_steady_acceleration);
      vehicle().other_angular_acceleration = limited(other.angular, max_steady_acceleration / chassis.reach);
    }
    const Velocity free = now + h_ * Velocity{res_.solver.poses[body_].acceleration, chassis.spin_from(chassis.torque)};
    velocity_ = free + h_ * Velocity{vehicle().other_acceleration, vehicle().other_angular_acceleration};
    return free;
  }

  void apply(const WheelRows& rows, vec3f impulse) {
    const vec3f linear = rows.axes * impulse;
    const Velocity change{inverse_mass_.linear * linear,
                          inverse_mass_.times_inverse_inertia(cross(rows.lever_arm, linear))};
    velocity_ = velocity_ + change;
    change_ = change_ + change;
  }

  /// Returns the velocity over the ground along the three rows.
  vec3f row_velocity(const WheelRows& rows) const {
    return (velocity_.linear + cross(velocity_.angular, rows.lever_arm)) * rows.axes - rows.ground_velocity +
           rows.ground_inverse_mass * (rows.impulse - rows.first_impulse);
  }

  static vec3f inverse_masses_at(const InverseMass& inverse_mass, vec3f lever_arm, mat3x3f axes) {
    vec3f each;
    WEFT_UNROLL for (u32 k = 0; k < 3; ++k) {
      const vec3f angular = cross(lever_arm, axes[k]);
      each[k] = inverse_mass.linear + dot(angular, inverse_mass.times_inverse_inertia(angular));
    }
    return each;
  }

  void prepare_ground(u32 ground, Wheel& wheel, WheelRows& rows) const {
    const Velocity now = velocity_of(ground);
    const InverseMass inverse_mass = res_.solver.states[ground].inverse_mass;
    if (!inverse_mass.is_simulated() || wheel.ground != ground) {
      wheel.ground_acceleration = vec3f();
    } else if (*res_.substep > 0) {
      const Velocity change = now - rows.last_ground;
      wheel.ground_acceleration =
          limited((change.linear + cross(change.angular, rows.ground_lever_arm)) / h_, max_steady_acceleration);
    }
    rows.last_ground = now;
    rows.ground_velocity =
        (now.linear + cross(now.angular, rows.ground_lever_arm) + h_ * vec3f(wheel.ground_acceleration)) * rows.axes;
    // The sum of the three rows' K is no less than that in any direction.
    rows.ground_inverse_mass = static_cast<f32>(res_.wheels_on_body[ground]) *
                               dot(inverse_masses_at(inverse_mass, rows.ground_lever_arm, rows.axes), vec3f(1));
  }

  void prepare_spring(const Wheel& wheel, f32 cosine, WheelRows& rows) const {
    const f32 stiffness = wheel.stiffness;
    const f32 damping = wheel.length < wheel.travel ? wheel.damping : 0;
    const f32 ratio = static_cast<f32>(end_ - first_) * stiffness * h_ * h_ * rows.inverse_mass.z / (cosine * cosine);
    rows.spring_impulse = h_ * stiffness * (wheel.travel - max(wheel.length, 0.0F)) / cosine;
    rows.spring_damping = h_ * (ratio / (1 + ratio) * h_ * stiffness + damping) / (cosine * cosine);
    // A wheel that is past its stop comes back by a tenth in a substep, and too slowly to throw the chassis.
    const f32 excess = -wheel.length * cosine / h_;
    rows.stop_velocity = excess < 0 ? excess : min(0.1F * excess, sqrt(wheel.radius));
  }

  void prepare_wheel(u32 i) {
    Wheel wheel = res_.wheels[i];
    const WheelCast cast = res_.casts[i];
    const WheelContact contact = wheel_contact(res_.solver, vehicle(), wheel, cast, res_.bodies[body_], fraction_);
    WheelRows rows{.axes = contact.axes,
                   .lever_arm = contact.point,
                   .ground_lever_arm = contact.point - contact.ground_center,
                   .last_ground = res_.rows[i].last_ground,
                   .free_spin = wheel.spin,
                   .has_ground = cast.ground != none};
    wheel.length = contact.length;
    if (rows.has_ground) {
      prepare_ground(cast.ground, wheel, rows);
      // A chassis may be too heavy to move along a row, and the tyre divides by K.
      rows.inverse_mass =
          max(inverse_masses_at(inverse_mass_, rows.lever_arm, rows.axes) + rows.ground_inverse_mass, vec3f(1e-15F));
      prepare_spring(wheel, contact.frame.cosine_to(rows.axes[2]), rows);
      const Velocity now = velocity_of(body_);
      rows.rolling_speed =
          abs(dot(now.linear + cross(now.angular, rows.lever_arm), rows.axes[0]) - rows.ground_velocity.x);
      rows.impulse = h_ * vec3f(wheel.force);
      // Ground that the wheel has only just come onto has not had that impulse.
      rows.first_impulse = wheel.ground == cast.ground ? rows.impulse : vec3f();
      apply(rows, rows.impulse);
    }
    wheel.ground = cast.ground;
    res_.wheels[i] = wheel;
    res_.rows[i] = rows;
  }

  /// Traction control keeps a tyre within 95% of its circle, but leaves it 30% for driving in a bend.
  static f32 max_drive(const Wheel& wheel, const WheelRows& rows, f32 friction) {
    const f32 grip = friction * rows.impulse.z;
    return wheel.radius * sqrt(max(0.9F * grip * grip - rows.impulse.y * rows.impulse.y, 0.09F * grip * grip));
  }

  /// Adds the engine's impulse to the free spins, and the differential's warm start.
  void drive_wheels() {
    Vehicle& own = vehicle();
    const auto count = static_cast<f32>(own.driven_count);
    f32 mean_spin = 0;
    for (u32 i = first_; i < end_; ++i) mean_spin += res_.wheels[i].is_driven ? res_.wheels[i].spin / count : 0;
    own.gear = choose_gear(own, control_, mean_spin);
    const f32 ratio = gear_ratio(own, own.gear);
    own.engine_speed = max(mean_spin * ratio, 0.0F);
    const f32 share = h_ * abs(control_.throttle * ratio) * engine_torque(own, own.engine_speed) / count;
    const f32 spare_spin = (own.max_engine_speed - mean_spin * ratio) * inverse_or_zero(abs(ratio));
    u32 previous = none;
    for (u32 i = first_; i < end_; ++i) {
      Wheel& wheel = res_.wheels[i];
      WheelRows& rows = res_.rows[i];
      if (!wheel.is_driven) continue;
      // The engine gives no more than takes it to its greatest speed.
      f32 drive = clamp(wheel.inertia * spare_spin + sign(ratio) * wheel.radius * rows.impulse.x, 0.0F, share);
      if (own.has_traction_control) drive = min(drive, max_drive(wheel, rows, res_.casts[i].friction));
      rows.free_spin += sign(ratio) * drive / wheel.inertia;
      wheel.spin += sign(ratio) * drive / wheel.inertia - wheel.radius * rows.impulse.x / wheel.inertia;
      rows.max_coupling = own.differential == Differential::locked ? large_float : 0.5F * share;
      if (previous != none && own.differential != Differential::open)
        couple(previous, i,
               clamp(h_ * std::exchange(wheel.coupling_torque, 0.0F), -rows.max_coupling, rows.max_coupling));
      previous = i;
    }
  }

  /// Passes an angular impulse from one driven wheel to the next.
  void couple(u32 from, u32 to, f32 impulse) const {
    res_.wheels[to].coupling_torque += impulse / h_;
    res_.wheels[to].spin += impulse / res_.wheels[to].inertia;
    res_.rows[to].free_spin += impulse / res_.wheels[to].inertia;
    res_.wheels[from].spin -= impulse / res_.wheels[from].inertia;
    res_.rows[from].free_spin -= impulse / res_.wheels[from].inertia;
  }

  /// It is dry friction between each driven wheel and the next.
  void solve_differential() const {
    u32 previous = none;
    for (u32 i = first_; i < end_; ++i) {
      const Wheel& wheel = res_.wheels[i];
      if (!wheel.is_driven) continue;
      if (previous != none) {
        const Wheel& other = res_.wheels[previous];
        const f32 before = h_ * wheel.coupling_torque;
        const f32 wanted = before + (other.spin - wheel.spin) / (1 / other.inertia + 1 / wheel.inertia);
        couple(previous, i, clamp(wanted, -res_.rows[i].max_coupling, res_.rows[i].max_coupling) - before);
      }
      previous = i;
    }
  }

  /// A brake that follows the load locks the wheel from two thirds of its range, and slows the rim of one that is in
  /// the air by 100 m/s².
  f32 max_braking(const Wheel& wheel, f32 normal_impulse) const {
    const f32 by_load = 1.5F * wheel.friction * wheel.radius * normal_impulse +
                        (normal_impulse > 0 ? 0 : 100 * h_ * wheel.inertia / wheel.radius);
    return control_.brake * (wheel.brake_torque < 0 ? by_load : h_ * wheel.brake_torque) +
           wheel.rolling_resistance * wheel.radius * normal_impulse;
  }

  void solve_wheel(u32 i) {
    const Wheel& wheel = res_.wheels[i];
    WheelRows rows = res_.rows[i];
    TyreProblem tyre{.free_spin = rows.free_spin, .radius = wheel.radius, .inertia = wheel.inertia};
    if (rows.has_ground) {
      const f32 k = rows.inverse_mass.z;
      const f32 unloaded = row_velocity(rows).z - k * rows.impulse.z;
      const f32 sprung = (rows.spring_impulse - rows.spring_damping * unloaded) / (1 + rows.spring_damping * k);
      const f32 normal = max(max(sprung, (rows.stop_velocity - unloaded) / k), 0.0F);
      apply(rows, {0, 0, normal - rows.impulse.z});
      rows.impulse.z = normal;
      tyre.velocity = row_velocity(rows).xy() - rows.inverse_mass.xy() * rows.impulse.xy();
      tyre.inverse_mass = rows.inverse_mass.xy() + rows.rolling_speed * inverse_or_zero(wheel.slip_stiffness * normal);
      // Below this the products of the friction's solution would underflow.
      tyre.max_friction = normal * k > 1e-12F ? res_.casts[i].friction * normal : 0;
    }
    tyre.max_braking = max_braking(wheel, rows.impulse.z);
    const TyreSolution solution = solve_tyre(tyre);
    if (rows.has_ground) apply(rows, {solution.impulse - rows.impulse.xy(), 0});
    res_.rows[i].impulse = {solution.impulse, rows.impulse.z};
    res_.wheels[i].spin = solution.spin;
  }

  void store_wheel(u32 i) const {
    constexpr f32 turn = 6.2831853F;
    Wheel& wheel = res_.wheels[i];
    const WheelRows& rows = res_.rows[i];
    wheel.force = rows.impulse / h_;
    wheel.angle += h_ * wheel.spin;
    wheel.angle -= turn * round_even(wheel.angle / turn);
    if (rows.ground_inverse_mass == 0) return;
    const InverseMass inverse_mass = res_.solver.states[wheel.ground].inverse_mass;
    const vec3f impulse = -(rows.axes * rows.impulse);
    add_change(
        res_.sums[wheel.ground],
        {inverse_mass.linear * impulse, inverse_mass.times_inverse_inertia(cross(rows.ground_lever_arm, impulse))}, 1);
  }

  WheelPassLayout res_;
  u32 index_;
  u32 body_;
  u32 first_;
  u32 end_;
  f32 h_;
  f32 fraction_;
  VehicleControl control_;
  InverseMass inverse_mass_;
  Velocity velocity_;  ///< The chassis's at the end of the substep.
  Velocity change_;    ///< The wheels' part of that, kept apart so that a high speed does not round it.
};

inline void solve_vehicle(WheelPassLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.vehicles.size() || res.vehicles[i].body == none || res.counts[0].is_running == 0) return;
  const Substep substep =
      substep_of(*res.step, res.solver.states[res.vehicles[i].body].inverse_mass.refinement(), *res.substep);
  if (substep.exists) VehicleSolver(res, i, substep).solve();
}

inline constexpr Compute<solve_vehicle, 32> solve_vehicles;

}  // namespace weft::rigid
