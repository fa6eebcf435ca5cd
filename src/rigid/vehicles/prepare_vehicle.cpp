// Checks a vehicle's definition, and works out what it leaves out from the chassis's mass and the wheels' places.
#include <weft/detail/rigid/support_points.hpp>

#include "base/input_checker.hpp"
#include "rigid/up_axis.hpp"
#include "rigid/vehicles/vehicles.hpp"
#include "rigid/vehicles/wheel_clearance.hpp"
#include "rigid/vehicles/wheel_geometry.hpp"

namespace weft::rigid {
namespace {

using WheelFlag = std::optional<bool> WheelDef::*;

bool any_wheel_has(const VehicleDef& def, WheelFlag flag) {
  return std::ranges::any_of(def.wheels, [&](const WheelDef& wheel) { return (wheel.*flag).value_or(false); });
}

/// Returns the mean place of the wheels that `accepts`, or nothing if there are none.
std::optional<vec3f> middle_of_wheels(const VehicleDef& def, const std::function<bool(size_t)>& accepts) {
  vec3f sum;
  f32 count = 0;
  for (size_t i = 0; i < def.wheels.size(); ++i) {
    if (!accepts(i)) continue;
    sum += def.wheels[i].position;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

vec3f spread_of_wheels(const VehicleDef& def) {
  vec3f low = def.wheels[0].position;
  vec3f high = low;
  for (const WheelDef& wheel : def.wheels) {
    low = min(low, wheel.position);
    high = max(high, wheel.position);
  }
  return high - low;
}

vec3f default_forward(const VehicleDef& def, vec3f up) {
  const auto steers = [&](size_t i) { return def.wheels[i].steers.value_or(false); };
  const std::optional<vec3f> front = middle_of_wheels(def, steers);
  const std::optional<vec3f> rear = middle_of_wheels(def, std::not_fn(steers));
  const vec3f level = 1 - abs(up);
  const vec3f spread = level * spread_of_wheels(def);
  if (front && rear && length(level * (*front - *rear)) > 1e-3F * length(spread))
    return dominant_axis(level * abs(*front - *rear), *front - *rear);
  return length(spread) > 0 ? dominant_axis(spread, vec3f(1)) : dominant_axis(level, vec3f(1));
}

class VehicleMaker {
 public:
  VehicleMaker(const VehicleDef& def, const std::string& name, const Body& chassis, std::span<const Collider> colliders,
               vec3f gravity)
      : def_(def),
        name_(name),
        checker_("vehicle", name),
        chassis_(chassis),
        colliders_(colliders),
        gravity_(gravity) {}

  PreparedVehicle make() {
    if (chassis_.motion != Motion::dynamic || chassis_.inverse_mass == 0)
      checker_.refuse("its body must be dynamic, and have a finite mass");
    if (def_.wheels.empty() || def_.wheels.size() > max_wheels)
      checker_.refuse("it has {} wheels, and must have 1 to {}", def_.wheels.size(), max_wheels);
    for (size_t i = 0; i < def_.wheels.size(); ++i) checker_.finite(of_wheel("position", i), def_.wheels[i].position);
    made_.vehicle.wheel_count = static_cast<u32>(def_.wheels.size());
    make_axes();
    for (size_t i = 0; i < def_.wheels.size(); ++i) made_.wheels.push_back(make_wheel(i));
    check_clearance();
    make_steering();
    make_drivetrain();
    for (size_t i = 0; i < def_.wheels.size(); ++i) show_wheel(i);
    return std::move(made_);
  }

 private:
  static std::string of_wheel(std::string_view what, size_t i) {
    return fmt::format("the {} of its wheel {}", what, i);
  }

  f32 mass() const { return 1 / chassis_.inverse_mass; }

  void make_axes() {
    const vec3f against = up_against(gravity_);
    const vec3f up = def_.up ? checker_.direction("its up axis", *def_.up) : dominant_axis(abs(against), against);
    const vec3f forward =
        def_.forward ? checker_.direction("its forward axis", *def_.forward) : default_forward(def_, up);
    if (abs(dot(forward, up)) > 0.99F) checker_.refuse("its forward axis lies along its up axis");
    made_.vehicle.up = up;
    made_.vehicle.forward = normalize(forward - dot(forward, up) * up);
  }

  Wheel make_wheel(size_t i) const {
    const WheelDef& def = def_.wheels[i];
    const auto check = [&](std::string_view what, f32 value, f32 least) {
      return checker_.within(of_wheel(what, i), value, least);
    };
    const f32 share = mass() / static_cast<f32>(def_.wheels.size());
    const f32 gravity = length(chassis_.gravity_scale * gravity_);
    const f32 weight = share * (gravity > 0 ? gravity : earth_gravity);
    const f32 spread = length(spread_of_wheels(def_));
    Wheel wheel{.mount = def.position,
                .radius = check("radius", def.radius.value_or(spread > 0 ? spread / 8 : chassis_.reach / 4), 1e-4F)};
    const f32 sag = def.stiffness ? weight / check("stiffness", *def.stiffness, 1e-9F) : 0;
    wheel.travel = check("travel", def.travel.value_or(max(wheel.radius, 2.5F * sag)), 0);
    wheel.stiffness = def.stiffness.value_or(wheel.travel > 0 ? 3 * weight / wheel.travel : 0);
    wheel.damping = check("damping", def.damping.value_or(0.8F * sqrt(wheel.stiffness) * sqrt(share)), 0);
    wheel.friction = check("friction", def.friction, 0);
    wheel.rolling_resistance = check("rolling resistance", def.rolling_resistance, 0);
    if (def.brake_torque) wheel.brake_torque = check("brake torque", *def.brake_torque, 0);
    wheel.inertia = check("inertia", def.inertia.value_or(0.02F * share * wheel.radius * wheel.radius), 1e-20F);

    const vec3f forward = made_.vehicle.forward;
    const vec3f middle = *middle_of_wheels(def_, [](size_t) { return true; });
    const bool is_in_front = dot(def.position - middle, forward) > 1e-3F * spread;
    wheel.steers = def.steers.value_or(is_in_front && !any_wheel_has(def_, &WheelDef::steers));
    wheel.is_driven = def.driven.value_or(!any_wheel_has(def_, &WheelDef::driven));
    // With softer tyres in front, a vehicle runs wide in a fast bend, and does not spin.
    wheel.slip_stiffness = check("slip stiffness", def.slip_stiffness.value_or(wheel.steers ? 15 : 20), 1e-3F);
    wheel.length = wheel.travel;
    wheel.spin = dot(chassis_.velocity_at(chassis_.pose() * def.position), chassis_.rotation * forward) / wheel.radius;
    return wheel;
  }

  f32 width_of(size_t i) const {
    return checker_.within(of_wheel("width", i), def_.wheels[i].width.value_or(0.7F * made_.wheels[i].radius), 1e-5F);
  }

  /// Refuses a wheel whose tread is within the chassis when it hangs lowest. One that is beside the chassis or above it
  /// may still run on a rail.
  void check_clearance() const {
    const vec3f up = made_.vehicle.up;
    const WheelClearance clearance(colliders_, up);
    for (size_t i = 0; i < made_.wheels.size(); ++i) {
      const Wheel& wheel = made_.wheels[i];
      const vec3f bottom = vec3f(wheel.mount) - (wheel.travel + wheel.radius) * up;
      for (const f32 side : {0.0F, 0.5F, -0.5F}) {
        const std::optional<f32> depth = clearance.depth_below(bottom + side * width_of(i) * made_.vehicle.left());
        if (!depth) continue;
        checker_.refuse(
            "its wheel {} can never touch the ground: with all its travel of {:.3g} m and its radius of {:.3g} m, the "
            "body's own shape still reaches {:.3g} m lower. Give the wheel a lower position, or a greater radius or "
            "travel",
            i, wheel.travel, wheel.radius, *depth);
      }
    }
  }

  /// It turns about the middle of the wheels that do not steer, or about that of all if there are none.
  void make_steering() {
    Vehicle& vehicle = made_.vehicle;
    const vec3f middle = *middle_of_wheels(def_, [](size_t) { return true; });
    const vec3f pivot = middle_of_wheels(def_, [&](size_t i) { return !made_.wheels[i].steers; }).value_or(middle);
    f32 wheelbase = 0;
    for (Wheel& wheel : made_.wheels) {
      wheel.ahead = dot(vec3f(wheel.mount) - pivot, vec3f(vehicle.forward));
      wheel.aside = dot(vec3f(wheel.mount) - middle, vehicle.left());
      if (wheel.steers) wheelbase = max(wheelbase, abs(wheel.ahead));
    }
    vehicle.wheelbase = max(wheelbase, 1e-3F * made_.wheels[0].radius);
  }

  void make_drivetrain() {
    const Drivetrain& def = def_.drivetrain;
    Vehicle& vehicle = made_.vehicle;
    if (def.gears.empty() || def.gears.size() > max_gears)
      checker_.refuse("it has {} gears, and must have 1 to {}", def.gears.size(), max_gears);
    if (def.torque_curve.empty() || def.torque_curve.size() > max_torque_points)
      checker_.refuse("its torque curve has {} points, and must have 1 to {}", def.torque_curve.size(),
                      max_torque_points);
    if (def.differential > Differential::locked) checker_.refuse("its differential is of an unknown kind");
    for (size_t i = 0; i < def.gears.size(); ++i) {
      checker_.within(fmt::format("the ratio of its gear {}", i + 1), def.gears[i], 1e-3F, 1e6F);
      if (i > 0 && def.gears[i] >= def.gears[i - 1])
        checker_.refuse("its gear {} has the ratio {}, which must be less than that of the gear before", i + 1,
                        def.gears[i]);
    }
    f32 radius = made_.wheels[0].radius;
    for (const Wheel& wheel : made_.wheels) {
      if (wheel.is_driven) radius = wheel.radius;
      vehicle.driven_count += wheel.is_driven ? 1U : 0U;
    }
    vehicle.max_engine_speed = checker_.within("its greatest engine speed", def.max_engine_speed, 1e-3F, 1e6F);
    const f32 top_speed = 50 * sqrt(min(radius / 0.3F, 1.0F));
    const f32 final_drive = checker_.within(
        "its final drive", def.final_drive.value_or(def.max_engine_speed * radius / (top_speed * def.gears.back())),
        1e-9F);
    const f32 torque = checker_.within(
        "its torque", def.torque.value_or(0.6F * mass() * earth_gravity * radius / (def.gears[0] * final_drive)), 0);
    for (const f32 factor : def.torque_curve)
      vehicle.torques[vehicle.torque_count++] =
          torque * checker_.within("a factor of its torque curve", factor, 0, 1e3F);
    for (const f32 ratio : def.gears) vehicle.ratios[vehicle.gear_count++] = ratio * final_drive;
    vehicle.reverse_ratio = final_drive * checker_.within("the ratio of its reverse gear",
                                                          def.reverse_gear.value_or(def.gears[0]), 1e-3F, 1e6F);
    vehicle.differential = def.differential;
    vehicle.has_traction_control = def.has_traction_control;
  }

  /// A wheel is shown as a tyre with a hub, at the length at which an equal share of the weight would leave it. The
  /// hub is square, so that it is seen to turn.
  void show_wheel(size_t i) {
    const Wheel& wheel = made_.wheels[i];
    const f32 width = width_of(i);
    const f32 weight = mass() * length(gravity_) / static_cast<f32>(made_.wheels.size());
    const f32 compression = min(weight * inverse_or_zero(wheel.stiffness), wheel.travel);
    const Pose pose{chassis_.pose() * (vec3f(wheel.mount) - (wheel.travel - compression) * vec3f(made_.vehicle.up)),
                    wheel_rotation(made_.vehicle, wheel, chassis_.rotation)};
    made_.wheel_states.push_back({.pose = pose, .compression = compression, .spin = wheel.spin});
    made_.wheel_bodies.emplace_back();
    if (!def_.wheels[i].is_visible) return;
    // Wheels that are alike share their shapes.
    if (const vec2f size(wheel.radius, width); std::exchange(shown_size_, size) != size) {
      constexpr Filter nothing{0, 0};
      const vec3f hub(0.8F * wheel.radius, 1.1F * width, 0.8F * wheel.radius);
      shown_colliders_ = {{.shape = Cylinder{wheel.radius, width}, .filter = nothing, .color = vec3f(0.13F)},
                          {.shape = Box{hub}, .filter = nothing, .color = vec3f(0.8F)}};
    }
    made_.wheel_bodies.back() = BodyDef{.name = fmt::format("{}.wheel_{}", name_, i),
                                        .motion = Motion::kinematic,
                                        .colliders = shown_colliders_,
                                        .position = pose.position,
                                        .rotation = pose.rotation};
  }

  const VehicleDef& def_;
  const std::string& name_;
  InputChecker checker_;
  const Body& chassis_;
  std::span<const Collider> colliders_;
  vec3f gravity_;
  PreparedVehicle made_;
  vec2f shown_size_;
  std::vector<Collider> shown_colliders_;
};

}  // namespace

PreparedVehicle prepare_vehicle(const VehicleDef& def, const std::string& name, const Body& chassis,
                                std::span<const Collider> colliders, vec3f gravity) {
  return VehicleMaker(def, name, chassis, colliders, gravity).make();
}

}  // namespace weft::rigid
