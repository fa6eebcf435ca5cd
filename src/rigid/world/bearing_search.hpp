// Finds what gears and pinions turn in, from the other joints of a model.
//
//   assembly    bodies that turn as one, because joints lock all rotations between them. Static bodies and the world
//               are one assembly
//   bearing     a joint that leads out of an assembly, and leaves it free to turn about a given axis
//   mount       the body at a bearing's other end
//
// Two gears mesh in the body in which both of their axes stand still. That is a mount which they share, or else the
// mount of one which turns about the axis of the other, as a planet's carrier does about the sun's. With neither, each
// is measured against its own mount, as in Box2D.
#pragma once

#include <map>

#include "rigid/world/model.hpp"

namespace weft::rigid {

/// It keeps what it has read, so the model's bodies and plain joints must not change while it lives.
class BearingSearch {
 public:
  explicit BearingSearch(const Model& model) : model_(model) {}

  vec2u carriers(const Joint& gears);

  /// Returns a point in the world on the pinion's axis. With no bearing, that is its centre of mass.
  vec3f pinion_center(const Joint& rack);

 private:
  /// A plain joint as one of its bodies has it.
  struct End {
    Pose frame;  ///< In the world.
    u32 other = none;
    u32 locks = 0;
    bool is_second = false;
  };

  struct Assembly {
    u32 id = none;           ///< Its lowest body, or `none` if it turns with the world.
    std::vector<End> exits;  ///< The other joints of its bodies, but for those that are static.
  };

  struct Axle {
    vec3f axis;
    f32 tolerance = 0;          ///< A bearing whose centre is this near to its line is on that line.
    std::vector<End> bearings;  ///< The likeliest to hold it comes first.
  };

  bool is_ground(u32 body) const;
  std::vector<End> ends_of(u32 body) const;
  const Assembly& assembly_of(u32 body);
  std::vector<End> bearings_of(u32 body, vec3f axis);
  Axle axle_of(u32 body, const Pose& frame);
  std::set<u32> coaxial_assemblies(u32 body, const Axle& axle, vec3f point);
  bool holds_still(u32 body, const Axle& axle);

  const Model& model_;
  std::map<u32, std::shared_ptr<const Assembly>> assemblies_;
};

}  // namespace weft::rigid
