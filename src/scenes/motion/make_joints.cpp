#include "scenes/motion/make_couplings.hpp"
#include "scenes/motion/makers.hpp"
#include "scenes/motion/varying.hpp"

namespace weft::formats {
namespace {

using rigid::Axes;

/// A translation or a rotation. A scene gives angles in degrees, and the library takes them in radians.
class Measure {
 public:
  Measure(bool turns, DriveValues& values) : turns_(turns), values_(&values) {}

  f32 amount(const Entry& entry, bool may_be_endless = false) const {
    return turns_ ? radians(make_float(entry, quantities::angle, may_be_endless))
                  : make_float(entry, quantities::length, may_be_endless);
  }

  f32 stiffness(const Entry& entry) const {
    return make_float(entry, turns_ ? quantities::angular_stiffness : quantities::stiffness, true);
  }

  f32 damping(const Entry& entry, bool may_be_endless) const {
    return make_float(entry, turns_ ? quantities::angular_damping : quantities::damping, may_be_endless);
  }

  /// These four are members of the drive that was begun last, and may be expressions.
  f32 position(const Entry& entry) const {
    return values_->take(entry, turns_ ? quantities::angle : quantities::length, &VaryingDrives::position);
  }

  f32 velocity(const Entry& entry) const {
    return values_->take(entry, turns_ ? quantities::spin : quantities::speed, &VaryingDrives::velocity);
  }

  f32 max_speed(const Entry& entry) const {
    return values_->take(entry, turns_ ? quantities::spin : quantities::speed, &VaryingDrives::max_speed);
  }

  f32 max_force(const Entry& entry) const {
    return values_->take(entry, turns_ ? quantities::torque : quantities::force, &VaryingDrives::max_force);
  }

  std::pair<f32, f32> range(const Entry& entry) const {
    const f32 lower = amount(entry.list()[0], true);
    const f32 upper = amount(entry.list()[1], true);
    if (lower > upper) entry.refuse("has its lower limit above its upper one");
    return {lower, upper};
  }

  rigid::Drive motor(const Entry& table) const {
    values_->begin_drive();
    const f32 wanted = velocity(table["velocity"]);
    return rigid::motor(wanted, max_force(table[force_key()]));
  }

  rigid::Drive servo(const Entry& table) const {
    values_->begin_drive();
    const f32 target = position(table["target"]);
    const f32 speed = max_speed(table["max_speed"]);
    return rigid::servo(target, speed, max_force(table[force_key()]));
  }

  rigid::Drive spring(const Entry& table, f32 rest = 0) const {
    values_->begin_drive();
    if (table.has("rest")) rest = position(table["rest"]);
    return rigid::spring(make_float(table["stiffness"]), make_float(table["damping"]), rest,
                         max_force(table[force_key()]));
  }

  /// From the keys `limits`, `motor`, `servo` and `spring`.
  rigid::FreeAxis free_axis(const Entry& table, f32 rest = 0) const {
    rigid::FreeAxis free;
    if (const Entry* limits = table.find("limits")) std::tie(free.lower, free.upper) = range(*limits);
    if (table.has("motor")) free.drives.push_back(motor(table["motor"]));
    if (table.has("servo")) free.drives.push_back(servo(table["servo"]));
    if (table.has("spring")) free.drives.push_back(spring(table["spring"], rest));
    return free;
  }

 private:
  std::string_view force_key() const { return turns_ ? "max_torque" : "max_force"; }

  bool turns_;
  DriveValues* values_;
};

/// They are in the order of the bits of `Axes`.
const Words axis_keys{"along_x", "along_y", "along_z", "about_x", "about_y", "about_z"};

/// Each axis is locked unless its key frees it.
void add_six_axes(const Entry& table, DriveValues& values, rigid::JointDef& joint) {
  if (const Entry* rotation = table.find("rotation"))
    joint.frame_a.rotation = joint.frame_b.rotation = make_rotation(*rotation);
  for (u32 i = 0; i < 6; ++i) {
    const auto axes = static_cast<Axes>(1U << i);
    const Entry& entry = table[axis_keys[i]];
    rigid::FreeAxis free{0, 0};
    if (entry.is_table()) {
      free = Measure(i >= 3, values).free_axis(entry);
    } else if (entry.word() == "free") {
      free = {};
    }
    joint.limits.push_back({axes, free.lower, free.upper});
    for (const rigid::Drive& drive : free.drives) joint.drives.emplace_back(drive).axes = axes;
  }
}

void add_ball_limits(const Entry& table, DriveValues& values, rigid::JointDef& joint) {
  const Measure turn(true, values);
  if (const Entry* swing = table.find("swing"))
    joint.limits.push_back({Axes::about_y | Axes::about_z, 0, turn.amount(*swing)});
  if (const Entry* twist = table.find("twist"))
    joint.limits.push_back({Axes::about_x, turn.range(*twist).first, turn.range(*twist).second});
  if (!table.has("spring")) return;
  for (const Axes axes : {Axes::about_x, Axes::about_y, Axes::about_z})
    joint.drives.emplace_back(turn.spring(table["spring"])).axes = axes;
}

/// Of a limit or a drive of a general joint. The world refuses one that mixes translations and rotations.
std::pair<Axes, Measure> axes_of(const Entry& table, DriveValues& values) {
  Axes axes{};
  for (const Entry& each : table["axes"].items()) axes = axes | each.as<Axes>();
  return {axes, Measure(axes > Axes::along_all, values)};
}

rigid::Limit make_limit(const Entry& table, DriveValues& values) {
  const auto [axes, measure] = axes_of(table, values);
  const auto [lower, upper] = measure.range(table["range"]);
  return {axes, lower, upper, measure.stiffness(table["stiffness"]), measure.damping(table["damping"], false)};
}

rigid::Drive make_drive(const Entry& table, DriveValues& values) {
  const auto [axes, measure] = axes_of(table, values);
  const bool per_mass = table["per_mass"].flag();
  const f32 stiffness =
      per_mass ? make_float(table["stiffness"], quantities::number, true) : measure.stiffness(table["stiffness"]);
  const f32 damping =
      per_mass ? make_float(table["damping"], quantities::decay_rate, true) : measure.damping(table["damping"], true);
  const bool is_servo = stiffness == infinity;
  for (const std::string_view key : {"velocity", "damping"}) {
    if (is_servo && table.has(key))
      table[key].refuse("has no effect on a servo, which a drive with stiffness = inf is");
  }
  if (!is_servo && table.has("max_speed")) table["max_speed"].refuse("is for a servo, which has stiffness = inf");
  if (table.has("position") && !table.has("stiffness"))
    table["position"].refuse("has no effect unless the drive has a 'stiffness'");
  if (table.has("velocity") && !table.has("damping"))
    table["velocity"].refuse("has no effect unless the drive has a 'damping'; a motor has damping = inf");
  values.begin_drive();
  return {.axes = axes,
          .position = measure.position(table["position"]),
          .velocity = measure.velocity(table["velocity"]),
          .stiffness = stiffness,
          .damping = damping,
          .max_force = measure.max_force(table["max_force"]),
          .per_mass = per_mass,
          .max_speed = measure.max_speed(table["max_speed"])};
}

bool locks_all(const rigid::JointDef& joint, Axes axes) {
  Axes locked{};
  for (const rigid::Limit& limit : joint.limits) {
    if (limit.lower == 0 && limit.upper == 0 && limit.stiffness == infinity) locked = locked | limit.axes;
  }
  return (locked | axes) == locked;
}

class JointMaker {
 public:
  JointMaker(const Entry& table, const BodyNames& names, const FreeAxes& axes, MotionFile& file)
      : table_(table), names_(names), axes_(axes), file_(file), type_(table.type()) {}

  void make() {
    const size_t first = file_.scene.joints.size();
    file_.joint_places.mark(first, table_.place());
    if (type_ == "general") {
      add(general_joint());
    } else if (is_coupling(table_)) {
      add(make_coupling(table_, names_, axes_, file_));
    } else if (const Entry* chain = table_.find("chain")) {
      add_chain(*chain);
    } else {
      std::vector<rigid::BodyId> ends;
      for (const Entry& name : table_["bodies"].list()) ends.push_back(body_named(names_, name));
      add(joint_of(ends.size() == 2 ? std::optional(ends[0]) : std::nullopt, ends.back(), anchors_of(ends)));
    }
    values_.finish(first, file_.scene);
    warn_of_idle_parts(file_.scene.joints.back());
  }

 private:
  using Anchors = std::array<vec3f, 2>;

  void warn_of_idle_parts(const rigid::JointDef& joint) {
    const auto is_dynamic = [&](const rigid::OptionalBody& end) {
      return end && file_.scene.bodies[end->index].motion == rigid::Motion::dynamic;
    };
    const bool has_dynamic_carrier =
        joint.coupling && joint.coupling->carriers && std::ranges::any_of(*joint.coupling->carriers, is_dynamic);
    if (!is_dynamic(joint.a) && !is_dynamic(joint.b) && !has_dynamic_carrier)
      file_.warnings.push_back({table_.place(), "the joint has no dynamic body, so it holds and drives nothing"});
    if (joint.friction_force > 0 && locks_all(joint, Axes::along_all))
      file_.warnings.push_back(
          {table_["friction_force"].place(),
           "'friction_force' has no effect, as the joint cannot slide. 'friction_torque' resists turning"});
    if (joint.friction_torque > 0 && locks_all(joint, Axes::about_all))
      file_.warnings.push_back(
          {table_["friction_torque"].place(),
           "'friction_torque' has no effect, as the joint cannot turn. 'friction_force' resists sliding"});
  }

  void add_chain(const Entry& chain) {
    const BodyRange links = bodies_named(names_, chain);
    if (links.count < 2) chain.refuse("must name a layout of two or more bodies");
    const std::optional<Anchors> ends = ends_of_links(links.first);
    f32 widest_gap = 0;
    for (u32 b = links.first + 1; b < links.first + links.count; ++b) {
      Anchors at{position_of(b - 1), position_of(b)};
      if (ends) {
        at = between_links(b, *ends);
      } else if (type_ != "distance") {
        at.fill(0.5F * (at[0] + at[1]));
      }
      widest_gap = max(widest_gap, distance(at[0], at[1]));
      rigid::JointDef joint = joint_of(rigid::BodyId{b - 1}, {b}, at);
      joint.frame_b.position = at[1];
      add(std::move(joint));
    }
    // A joint that locks its translations closes a gap at once. Up to 5% of a link comes from a curved layout.
    const bool is_pinned = type_ == "ball" || type_ == "hinge" || type_ == "fixed";
    if (ends && is_pinned && widest_gap > 0.05F * distance(position_of(links.first), position_of(links.first + 1)))
      file_.warnings.push_back(
          {table_["anchors"].place(),
           fmt::format("the ends of the links are up to {} apart, and the joints will pull them together. The anchors "
                       "are in a link's own frame, before its rotation",
                       quantity_text(widest_gap, "m", 3))});
  }

  /// Returns a link's end toward the next link, and then its end toward the last, whichever order the scene has.
  std::optional<Anchors> ends_of_links(u32 first) const {
    if (!table_.has("anchors")) return {};
    const Anchors given{make_vector(table_["anchors"].list()[0]), make_vector(table_["anchors"].list()[1])};
    const Anchors reversed{given[1], given[0]};
    const auto gap = [&](const Anchors& ends) {
      const Anchors at = between_links(first + 1, ends);
      return distance(at[0], at[1]);
    };
    return gap(reversed) < gap(given) ? reversed : given;
  }

  /// Returns the points in the world at which the link `b` and the one before it are joined.
  Anchors between_links(u32 b, const Anchors& ends) const {
    const std::vector<rigid::BodyDef>& bodies = file_.scene.bodies;
    return {position_of(b - 1) + bodies[b - 1].rotation * ends[0], position_of(b) + bodies[b].rotation * ends[1]};
  }

  vec3f position_of(u32 body) const { return file_.scene.bodies[body].position; }

  Anchors anchors_of(const std::vector<rigid::BodyId>& ends) const {
    const vec3f last = position_of(ends.back().index);
    if (type_ != "distance") {
      const vec3f anchor = table_.has("anchor") ? make_vector(table_["anchor"]) : last;
      return {anchor, anchor};
    }
    if (ends.size() == 2 && !table_.has("anchors")) return {position_of(ends[0].index), last};
    const std::vector<Entry>& given = table_["anchors"].list();
    const Anchors anchors{make_vector(given[0]), make_vector(given[1])};
    // They are in the order of the names, and so the world's comes second.
    return ends.size() == 2 ? anchors : Anchors{anchors[1], anchors[0]};
  }

  rigid::JointDef joint_of(rigid::OptionalBody a, rigid::BodyId b, const Anchors& at) {
    const Measure turn(true, values_);
    const Measure slide(false, values_);
    if (type_ == "ball") {
      const vec3f axis = table_.has("axis") ? make_direction(table_["axis"]) : default_axis(b, at[1]);
      rigid::JointDef joint = rigid::ball_joint(a, b, at[0], axis);
      add_ball_limits(table_, values_, joint);
      return joint;
    }
    if (type_ == "hinge")
      return rigid::hinge_joint(a, b, at[0], make_direction(table_["axis"]), turn.free_axis(table_));
    if (type_ == "slider")
      return rigid::slider_joint(a, b, at[0], make_direction(table_["axis"]), slide.free_axis(table_));
    if (type_ == "fixed") return rigid::fixed_joint(a, b, at[0]);
    if (type_ == "distance") {
      if (!table_.has("limits") && !table_.has("motor") && !table_.has("servo") && !table_.has("spring"))
        return rigid::distance_joint(a, b, at[0], at[1]);
      return rigid::distance_joint(a, b, at[0], at[1], slide.free_axis(table_, distance(at[0], at[1])));
    }
    if (type_ == "six_axis") {
      rigid::JointDef joint{.a = a, .b = b, .frame_a = {at[0]}, .frame_b = {at[1]}};
      add_six_axes(table_, values_, joint);
      return joint;
    }
    table_.unknown_type();
  }

  rigid::JointDef general_joint() {
    const std::vector<Entry>& frames = table_["frames"].list();
    const auto body_of = [&](const Entry& frame) {
      return frame.has("body") ? std::optional(body_named(names_, frame["body"])) : std::nullopt;
    };
    rigid::JointDef joint{.a = body_of(frames[0]),
                          .b = body_of(frames[1]),
                          .frame_a = make_pose(frames[0]),
                          .frame_b = make_pose(frames[1])};
    for (const Entry& limit : table_.items_at("limits")) joint.limits.push_back(make_limit(limit, values_));
    for (const Entry& drive : table_.items_at("drives")) joint.drives.push_back(make_drive(drive, values_));
    return joint;
  }

  vec3f default_axis(rigid::BodyId body, vec3f anchor) const {
    const vec3f way = position_of(body.index) - anchor;
    return length(way) > 1e-6F ? way : vec3f(1, 0, 0);
  }

  void add(rigid::JointDef joint) {
    joint.name = table_.has("name") ? table_["name"].text() : fmt::format("joint_{}", file_.scene.joints.size());
    take(table_, "collide", joint.bodies_collide);
    take(table_, "breaking_force", joint.breaking_force);
    take(table_, "breaking_torque", joint.breaking_torque);
    take(table_, "friction_force", joint.friction_force);
    take(table_, "friction_torque", joint.friction_torque);
    file_.scene.joints.push_back(std::move(joint));
    values_.begin_joint();
  }

  const Entry& table_;
  const BodyNames& names_;
  const FreeAxes& axes_;
  MotionFile& file_;
  std::string_view type_;
  DriveValues values_;
};

}  // namespace

BodyRange bodies_named(const BodyNames& names, const Entry& name) {
  if (const auto found = names.find(name.text()); found != names.end()) return found->second;
  Words known;
  for (const auto& [other, range] : names) known.push_back(other);
  name.refuse("has {}, and no body has that name. {}", in_quotes(name.text()), trimmed(suggestion(name.text(), known)));
}

rigid::BodyId body_named(const BodyNames& names, const Entry& name) {
  const BodyRange named = bodies_named(names, name);
  if (named.count != 1) name.refuse("names a layout of {} bodies; name one, such as '{}_0'", named.count, name.text());
  return {named.first};
}

void make_joints(const Entry& root, const BodyNames& names, MotionFile& file) {
  const FreeAxes axes(root, names);
  for (const Entry& table : root.items_at("joints")) JointMaker(table, names, axes, file).make();
}

}  // namespace weft::formats
