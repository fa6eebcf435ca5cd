// An instance's motion in each step, from poses that a game gives at its own rate.
//
// A game may move an emitter once in several steps, or several times in one. The velocity is therefore the distance
// between two moves over the time between them, and it holds until the next move is due.
#pragma once

#include <optional>
#include <weft/effects/births.hpp>

namespace weft::effects {

/// What has been asked of an instance's pose.
struct Moves {
  Pose pose;
  std::optional<vec3f> velocity{};  ///< It is set if the last move gave one.
  Pose teleported_to{};
  u32 count = 0;  ///< These two count from the instance's start.
  u32 teleports = 0;
};

class EmitterPath {
 public:
  /// Takes a step, and returns the pose at which that starts.
  Pose advance(const Moves& moves, double seconds);

  /// These two are for the last step, and the pose is that at its end.
  const Pose& pose() const { return pose_; }
  vec3f velocity() const { return velocity_; }

  void persist(auto& io) {
    io(pose_, velocity_, last_target_, last_velocity_, since_.steps, since_.seconds, since_.moves, usual_.steps,
       usual_.seconds, usual_.moves, samples_, steps_to_target_, moves_, teleports_, has_stepped_);
  }

 private:
  /// What lies between one step that takes moves and the next.
  struct Interval {
    double steps = 1;
    double seconds = 0;
    double moves = 1;
  };

  void jump_to(const Pose& pose);
  void take_moves(const Moves& moves, double seconds);

  Pose pose_;
  vec3f velocity_;
  vec3f last_target_;    ///< The position of the last move that a step has taken.
  vec3f last_velocity_;  ///< The velocity that came with it.
  Interval since_{0, 0, 0};
  Interval usual_;  ///< A running mean of `samples_` intervals.
  u32 samples_ = 0;
  double steps_to_target_ = 0;
  u32 moves_ = 0;  ///< These two have been taken.
  u32 teleports_ = 0;
  bool has_stepped_ = false;
};

}  // namespace weft::effects
