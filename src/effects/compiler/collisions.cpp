#include "effects/compiler/collisions.hpp"

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "effects/compiler/faults.hpp"
#include "effects/compiler/kills.hpp"

namespace weft::effects {
namespace {

/// These kernels have no loops, so each bounce adds code. Two bring a particle to rest in a groove, and three in a
/// corner. The fourth allows for a true bounce before those.
constexpr u32 max_plane_bounces = 4;

bool is_zero(const Formula& formula) { return formula.text == "0"; }

/// Returns the point and the normal of the surface that the picture of depths has where the particle ends its step.
std::pair<ExprRef, ExprRef> plane_in_depths(KernelWriter& k, const ExprRef& thickness) {
  const ExprRef view = element("view", ir::u32_constant(0));
  k.layout.reads_view = true;
  const bool is_local = k.layout.space == Space::local;
  const auto in_world = [&](const ExprRef& point) {
    return is_local ? library_call("transform_point", {k.state("to"), k.state("scale") * point}) : point;
  };
  const ExprRef pixel = k.emit_let(library_call("pixel_showing", {view, in_world(k["position"])}));
  const auto depth = [&](i32 x, i32 y) {
    const ExprRef offset = ir::constant(pixel->type, {std::bit_cast<u32>(x), std::bit_cast<u32>(y)});
    return element("depths", library_call("depth_index", {view, pixel + offset}));
  };
  const ExprRef around = ir::construct(floats_type(4), {depth(-1, 0), depth(1, 0), depth(0, -1), depth(0, 1)});
  const ExprRef plane = k.emit_let(
      library_call("plane_at_pixel", {view, pixel, depth(0, 0), around, in_world(k["#start_position"]), thickness}));
  if (!is_local) return {field(plane, "point"), field(plane, "normal")};
  const auto local = [&](const ExprRef& v) { return library_call("inverse_transform_vector", {k.state("to"), v}); };
  return {local(field(plane, "point") - field(k.state("to"), "position")) / k.state("scale"),
          local(field(plane, "normal"))};
}

/// Returns an `Obstacle` for each of the effect's collisions.
std::vector<ExprRef> obstacles_of(KernelWriter& k) {
  const ExprRef zero = f32_constant(0);
  const ExprRef nowhere = ir::zero(floats_type(3));
  std::vector<ExprRef> obstacles;
  for (const Update& update : k.layout.effect.update) {
    const std::string key = k.layout.key_of(update);
    const auto value = [&]<class T>(const Expr<T>& expr, const char* name) {
      return evaluate_checked(k, expr, key + name, type_named(type_name<T>()));
    };
    const auto add = [&](const auto& collision, const ExprRef& point, const ExprRef& normal, u32 groups,
                         const ExprRef& mass) {
      const ExprRef radius = value(collision.radius, "radius");
      obstacles.push_back(
          k.emit_let(ir::construct(library_parameter("sweep_plane", 1),
                                   {point, normal, nowhere, value(collision.bounce, "bounce"),
                                    value(collision.friction, "friction"), ir::u32_constant(collision.kills ? 1 : 0),
                                    ir::u32_constant(groups), if_else(is_less(zero, radius), radius, zero), mass})));
    };
    if (const auto* plane = std::get_if<CollideWithPlane>(&update)) {
      const ExprRef point = value(plane->point, "point");
      add(*plane, point, value(plane->normal, "normal"), 0, zero);
    }
    if (const auto* depth = std::get_if<CollideWithDepth>(&update)) {
      const auto [point, normal] = plane_in_depths(k, value(depth->thickness, "thickness"));
      add(*depth, point, normal, 0, zero);
    }
    if (const auto* bodies = std::get_if<CollideWithBodies>(&update))
      add(*bodies, nowhere, nowhere, bodies->groups, value(bodies->mass, "mass"));
  }
  return obstacles;
}

ExprRef moving_frame(KernelWriter& k) {
  const auto pose_at = [&](const ExprRef& seconds) { return library_call("pose_at", {k["#state"], seconds}); };
  return k.emit_let(
      ir::construct(library_parameter("flight_in_world", 1),
                    {pose_at(k["#delay"]), pose_at(k["#delay"] + k["#span"]), k.state("scale"), k["#span"]}));
}

ExprRef whole_flight(KernelWriter& k, const ExprRef& time_scale) {
  const TypeRef type = library_parameter("begin_flight", 0);
  const ExprRef none = ir::u32_constant(0);
  return ir::construct(type, {k["#start_position"], k["#start_velocity"], k["position"], k["velocity"], k["#span"],
                              time_scale, none, none, ir::zero(type->fields.back().type)});
}

ExprRef no_hit() {
  const TypeRef type = library_parameter("sweep_plane", 2);
  std::vector<ExprRef> members;
  for (const ir::Field& member : type->fields)
    members.push_back(member.name == "fraction" ? f32_constant(2) : ir::zero(member.type));
  return ir::construct(type, members);
}

void apply_flight(KernelWriter& k, const ExprRef& flight) {
  const Effect& effect = k.layout.effect;
  const ExprRef impact = field(flight, "impact");
  const ExprRef is_killed = k.emit_let(is_less(ir::u32_constant(0), field(flight, "is_killed")));
  k.assign("position", field(flight, "to"));
  k.assign("velocity", field(flight, "to_velocity"));
  k.assign("hits", k["hits"] + field(impact, "count"));
  if (!effect.children.empty()) {
    for (const std::string member : {"position", "normal", "velocity"})
      k.assign("#hit_" + member, field(field(impact, "surface"), member));
    for (const std::string member : {"arriving", "leaving", "speed"}) k.assign("#hit_" + member, field(impact, member));
    if (has_radius(effect)) k.assign("#hit_radius", field(impact, "radius"));
    k.assign("#hit_seconds", k["#span"] - field(impact, "seconds_left"));
  }
  if (has_any_of<Kill>(effect)) {
    // With no hit, the segment still starts where the updates that set the position have put it.
    const ExprRef hit_count = is_less(ir::u32_constant(0), field(flight, "hit_count"));
    const ExprRef from = field(flight, "from");
    k.assign("#segment_position", k.layout.sets("position") ? if_else(hit_count, from, k["#path_position"]) : from);
    k.assign("#segment_velocity", field(flight, "from_velocity"));
    k.assign("#segment_seconds", if_else(is_killed, f32_constant(0), field(flight, "seconds")));
  }
  if (!has_killing_collision(effect)) return;
  kill_at(k, is_killed, k.emit_let(age_after_span(k) - field(flight, "seconds")));
  k.assign("#span", if_else(is_killed, k["#span"] - field(flight, "seconds"), k["#span"]));
}

}  // namespace

u32 count_collisions(const Effect& effect) {
  return static_cast<u32>(std::ranges::count_if(effect.update, is_collision));
}

bool has_radius(const Effect& effect) {
  const Overloaded has_one{
      [](const OneOf<CollideWithPlane, CollideWithDepth, CollideWithBodies> auto& u) { return !is_zero(u.radius); },
      [](const auto& /*other*/) { return false; }};
  return std::ranges::any_of(effect.update, [&](const Update& update) { return std::visit(has_one, update); });
}

bool has_mass(const Effect& effect) {
  return std::ranges::any_of(effect.update, [](const Update& update) {
    const auto* bodies = std::get_if<CollideWithBodies>(&update);
    return bodies != nullptr && !is_zero(bodies->mass);
  });
}

void collide_with_planes(KernelWriter& k) {
  WEFT_EXPECTS(collides(k.layout.effect) && !has_any_of<CollideWithBodies>(k.layout.effect));
  const std::vector<ExprRef> planes = obstacles_of(k);
  ExprRef state = k.emit_let(library_call("begin_flight", {whole_flight(k, f32_constant(1))}));
  const auto first_hit = [&] {
    ExprRef hit = no_hit();
    for (const ExprRef& plane : planes) hit = k.emit_let(library_call("sweep_plane", {state, plane, hit}));
    return hit;
  };
  state = k.emit_let(library_call("resolve_single_hit", {state, first_hit()}));
  if (planes.size() == 1) return apply_flight(k, field(state, "flight"));
  for (u32 i = 1; i < max_plane_bounces; ++i) state = k.emit_let(library_call("resolve_hit", {state, first_hit()}));
  apply_flight(k, k.emit_let(library_call("end_flight", {state, first_hit()})));
}

void write_flight(KernelWriter& k) {
  const std::vector<ExprRef> obstacles = obstacles_of(k);
  const ExprRef first = k.emit_let(k.item * ir::u32_constant(static_cast<u32>(obstacles.size())));
  const ExprRef frame = k.layout.space == Space::local ? moving_frame(k) : nullptr;
  for (u32 i = 0; i < obstacles.size(); ++i) {
    k.write(element("obstacles", first + ir::u32_constant(i)),
            frame ? library_call("obstacle_in_world", {obstacles[i], frame, k["position"]}) : obstacles[i]);
  }
  const ExprRef world_seconds = launch_param("world_seconds");
  const ExprRef time_scale = if_else(is_less(f32_constant(0), world_seconds),
                                     world_seconds / max_of(k.state("seconds"), f32_constant(1e-20F)), f32_constant(1));
  const ExprRef flight = whole_flight(k, time_scale);
  k.write(element("flights", k.item), frame ? library_call("flight_in_world", {flight, frame}) : flight);
}

void read_flight(KernelWriter& k) {
  const bool is_local = k.layout.space == Space::local;
  for (const auto& [name, column] : k.layout.columns) {
    const bool is_motion = name == "position" || name == "velocity";
    if ((is_motion && !is_local) || name.starts_with("#segment_") || name.starts_with("#hit_"))
      k.use_initial_value(name);
  }
  ExprRef flight = element("flights", k.item);
  if (is_local) flight = library_call("flight_in_frame", {flight, moving_frame(k), whole_flight(k, f32_constant(1))});
  apply_flight(k, k.emit_let(flight));
}

}  // namespace weft::effects
