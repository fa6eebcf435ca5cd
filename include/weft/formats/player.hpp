#pragma once

#include <weft/render.hpp>

namespace weft::formats {

/// How far a viewer has moved from a scene's own camera.
struct Orbit {
  vec2f turn;   ///< Around the target, to the right and upward, in radians.
  vec2f shift;  ///< Of the target, to the right and upward, in heights of the picture.
  f32 zoom = 1;

  friend bool operator==(const Orbit&, const Orbit&) = default;
};

/// A file's scene, stepped and drawn at the caller's pace. It writes no results, and goes on past the scene's end.
class Player {
 public:
  virtual ~Player() = default;

  /// Waits for them. Throws as a run does.
  virtual void take_steps(std::uint64_t count) = 0;
  /// Goes back to step 0.
  virtual void restart() = 0;

  virtual std::uint64_t steps() const = 0;
  virtual double time() const = 0;

  /// The steps for each second at which it is best watched.
  virtual double pace() const = 0;

  /// Such as "120 bodies, 5000 particles".
  virtual std::string contents() = 0;

  /// With `is_draft`, it takes fewer samples than the scene asks for.
  virtual render::Picture draw(vec2u size, const Orbit& orbit, bool is_draft) = 0;

  /// Gives that picture's pixels on the device once `commands` have run. They hold until the next picture.
  virtual View<u32> record_picture(Commands& commands, vec2u size, const Orbit& orbit, bool is_draft) {
    return Buffer(commands.device(), draw(size, orbit, is_draft).pixels, "picture");
  }
};

}  // namespace weft::formats
