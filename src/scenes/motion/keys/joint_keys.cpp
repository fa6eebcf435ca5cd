#include <weft/rigid/joints.hpp>

#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {
namespace {

// clang-format off
/// The keys of an axis that a joint leaves free: a rotation if it `turns`, and else a translation.
struct FreeAxisKeys {
  explicit FreeAxisKeys(bool turns) {
    const rigid::Drive drive;
    const ValueType amount = number(turns ? quantities::angle : quantities::length);
    limits = optional("limits", list(amount.or_endless(), 2, 2), "The lowest and the highest value. By default none");
    const ValueType rate = number(turns ? quantities::spin : quantities::speed);
    const Key max_force = optional(turns ? "max_torque" : "max_force",
                                   number(turns ? quantities::torque : quantities::force).or_endless().or_of_time(),
                                   drive.max_force, "The most that it can apply");
    motor = optional("motor", table({turns ? "Angular motor" : "Linear motor", "A motor holds a velocity", {
      required("velocity", rate.or_of_time(), "The velocity that it aims at"),
      max_force,
    }}), "It drives the joint");
    servo = optional("servo", table({turns ? "Angular servo" : "Linear servo",
                                     "A servo goes to its target, brakes in time, and holds the joint there", {
      required("target", amount.or_of_time(), "The joint's position, which is 0 at the start but for a distance"),
      optional("max_speed", rate.or_endless().or_of_time(), drive.max_speed, "The fastest that it goes"),
      max_force,
    }}), "It takes the joint to a position").excluding({"motor"});
    spring = optional("spring", table({turns ? "Angular spring" : "Linear spring", "A spring pulls toward its rest", {
      optional("stiffness", number(turns ? quantities::angular_stiffness : quantities::stiffness), drive.stiffness,
               "The spring's"),
      optional("damping", number(turns ? quantities::angular_damping : quantities::damping), drive.damping,
               "The damper's"),
      optional("rest", amount.or_of_time(), "Where it pulls to. By default that is where the joint starts"),
      max_force,
    }}), "It pulls the joint back");
  }

  Key limits;
  Key motor;
  Key servo;
  Key spring;
};

ValueType locked_or_free(std::string_view title, const FreeAxisKeys& free) {
  return either({choice({"locked", "free"}),
                 table({title, "It frees an axis of a `six_axis` joint",
                        {free.limits, free.motor, free.servo, free.spring}})});
}

std::vector<Key> general_joint_keys() {
  using rigid::Axes;
  const rigid::Limit limit;
  const rigid::Drive drive;
  const Key axes = required(
      "axes",
      one_or_list(choice<Axes>({{"along_x", Axes::along_x}, {"along_y", Axes::along_y}, {"along_z", Axes::along_z},
                                {"about_x", Axes::about_x}, {"about_y", Axes::about_y}, {"about_z", Axes::about_z}})),
      "Axes of the first frame. One measures a signed shift or twist, and several of a kind a distance or an angle");
  return {
    required("frames", list(table({"Joint frame", "A frame is given in the world, as the bodies stand at the start", {
      optional("body", text(), "The name of the body that carries it. By default the world does"),
      required("position", vector(quantities::length), "Where its origin is"),
      optional("rotation", rotation(), "It turns the frame's axes away from the world's"),
    }}), 2, 2), "The joint measures how the second moves in the first"),
    optional("limits", list(table({"Joint limit", "A limit keeps a measure within a range", {
      axes,
      optional("range", list(number_or_text(), 2, 2), {limit.lower, limit.upper}, "Two lengths in m, or angles in deg"),
      optional("stiffness", number_or_text(), limit.stiffness,
               "In N/m, or in N m per radian. If it is finite, a spring acts beyond the range"),
      optional("damping", number_or_text(), limit.damping, "The damping of that spring"),
    }})), "With no limits and no drives, all six axes are free"),
    optional("drives", list(table({"Joint drive",
        "A drive pushes with stiffness × (position - the measure) + damping × (velocity - its rate). Its position, "
        "velocity, greatest force and greatest speed may be expressions of `time`", {
      axes,
      optional("position", number_or_text(), drive.position, "A length in m, or an angle in deg. It needs `stiffness`"),
      optional("velocity", number_or_text(), drive.velocity, "In m/s, or in rad/s. It needs `damping`"),
      optional("stiffness", number_or_text(), drive.stiffness,
               "In N/m, or in N m per radian. With `inf` it is a servo, which takes no `velocity` and no `damping`"),
      optional("damping", number_or_text(), drive.damping, "With `inf`, it holds the velocity exactly"),
      optional("max_force", number_or_text(), drive.max_force, "The greatest force in N, or torque in N m"),
      optional("max_speed", number_or_text(), drive.max_speed, "A servo's greatest speed in m/s, or in rad/s"),
      optional("per_mass", flag(), drive.per_mass, "Whether the stiffness and the damping give an acceleration"),
    }})), "They are its motors, servos and springs"),
  };
}

Key coupled_bodies(std::string_view meaning) { return required("bodies", list(text(), 2, 2), meaning); }

KeyTable gear_keys() {
  return {"gear", "It ties the rotations of two bodies, which also need their hinges", {
    coupled_bodies("The names of the two gears"),
    optional("ratio", number(), rigid::Coupling().ratio,
             "The first's turns for each turn that the second makes the other way. A belt's or a ring's is negative"),
    optional("axes", list(direction(), 2, 2), "The axis of each. By default they are those of their hinges"),
    optional("carriers", list(text(), 1, 2),
             "The names of the bodies against which their angles are measured, or one for both. By default their "
             "hinges tell"),
  }};
}

KeyTable rack_keys() {
  return {"rack", "It ties a pinion's rotation to a rack's travel. They also need their hinge and their slider", {
    coupled_bodies("The names of the pinion and of the rack"),
    optional("radius", number(quantities::length),
             "The rack's travel for each radian of the pinion. It is negative if the rack goes against its axis"),
    optional("ratio", number(), "One over `radius`, in radians for each metre").excluding({"radius"}),
    optional("axes", list(direction(), 2, 2),
             "The pinion's axis and the rack's. By default they are those of the hinge and of the slider"),
  }};
}

KeyTable pulley_keys() {
  const ValueType points = list(vector(quantities::length), 2, 2);
  return {"pulley", "A rope runs from one body over two ground anchors to the other. It can go slack", {
    coupled_bodies("The names of the bodies at the rope's ends"),
    required("ground_anchors", points, "The point that each body hangs from"),
    optional("anchors", points, "The rope's end on each body. By default they are the bodies' positions"),
    optional("ratio", number().positive(), rigid::Coupling().ratio,
             "The rope keeps the first body's length + ratio × the second's at most `length`"),
    optional("length", number(quantities::length).positive(), "By default the rope is just taut at the start"),
    optional("carriers", list(text(), 1, 2),
             "The names of the bodies that hold the ground anchors, or one for both. By default the world does"),
  }};
}

}  // namespace

ValueType joint() {
  const rigid::JointDef joint;
  const FreeAxisKeys turn(true);
  const FreeAxisKeys slide(false);
  const ValueType angle = number(quantities::angle);
  const ValueType along = locked_or_free("Free translation", slide);
  const ValueType about = locked_or_free("Free rotation", turn);
  const Key anchor = optional("anchor", vector(quantities::length),
                              "Its point in the world. By default it is the last body's position").excluding({"chain"});
  const Key ends = optional("anchors", list(vector(quantities::length), 2, 2),
                            "The two ends of each link of a `chain`, in the link's own frame. By default links are "
                            "joined midway between them").excluding({"bodies"});
  const SharedKeys bodies = shared({"Joined bodies", "A joint needs one of these keys", {
    optional("bodies", list(text(), 1, 2), "The names of two bodies, or of one that is joined to the world"),
    optional("chain", text(), "The name of a layout. Each copy is joined to the next").excluding({"bodies"}),
  }});
  return typed({"Joint", "Each entry of `[[joints]]` joins two bodies. Its points and axes are in the world", {
    optional("name", text(), "By default it is `joint_` and the joint's number"),
    optional("collide", flag(), joint.bodies_collide,
             "Whether the two bodies collide with each other. With a `distance` or a `pulley` they do unless told"),
    optional("breaking_force", number(quantities::force).or_endless(), joint.breaking_force, "It breaks above this"),
    optional("breaking_torque", number(quantities::torque).or_endless(), joint.breaking_torque, "It breaks above this"),
    optional("friction_force", number(quantities::force), joint.friction_force, "It resists sliding with up to this"),
    optional("friction_torque", number(quantities::torque), joint.friction_torque, "It resists turning with up to this"),
  }, {}, "Bodies and joints"}, {
    {"ball", "It leaves all rotations free", {
      anchor,
      ends,
      optional("axis", direction(), "The axis of the twist. By default it points from the anchor to the last body"),
      optional("swing", angle, "The greatest angle away from that axis"),
      optional("twist", list(angle.or_endless(), 2, 2), "The lowest and the highest angle about it"),
      turn.spring,
    }, {bodies}},
    {"hinge", "It leaves one rotation free", {
      anchor,
      ends,
      required("axis", direction(), "The axis of the rotation"),
      turn.limits,
      turn.motor,
      turn.servo,
      turn.spring,
    }, {bodies}},
    {"slider", "It leaves one translation free", {
      anchor,
      ends,
      required("axis", direction(), "The way that it slides"),
      slide.limits,
      slide.motor,
      slide.servo,
      slide.spring,
    }, {bodies}},
    {"fixed", "It leaves nothing free", {anchor, ends}, {bodies}},
    {"distance", "A rod between two points, unless it has `limits`, a `motor`, a `servo` or a `spring`", {
      optional("anchors", list(vector(quantities::length), 2, 2),
               "One point for each body, with the world's last; or the two ends of each link of a `chain`, in the "
               "link's own frame. By default they are two bodies' positions"),
      slide.limits,
      slide.motor,
      slide.servo,
      slide.spring,
    }, {bodies}},
    {"six_axis", "Each of its axes is locked, free, limited or driven", {
      anchor,
      ends,
      optional("rotation", rotation(), "It turns the joint's axes away from the world's"),
      optional("along_x", along, "locked", "The translation along x"),
      optional("along_y", along, "locked", "The translation along y"),
      optional("along_z", along, "locked", "The translation along z"),
      optional("about_x", about, "locked", "The rotation about x"),
      optional("about_y", about, "locked", "The rotation about y"),
      optional("about_z", about, "locked", "The rotation about z"),
    }, {bodies}},
    gear_keys(),
    rack_keys(),
    pulley_keys(),
    {"general", "Two frames with any limits and drives, as `rigid::JointDef` has them", general_joint_keys()},
  });
}
// clang-format on

}  // namespace weft::formats::keys
