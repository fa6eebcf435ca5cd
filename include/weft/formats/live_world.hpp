#pragma once

#include <weft/formats/kept_results.hpp>
#include <weft/formats/motion_files.hpp>

namespace weft::formats {

/// A scene of bodies and effects on a device, to step by hand. It needs no duration. Its errors have their places in
/// the scene. One thread at a time may use it.
class LiveWorld {
 public:
  LiveWorld(const Device& device, const SceneValue& scene);
  LiveWorld(LiveWorld&&) noexcept;
  LiveWorld& operator=(LiveWorld&&) noexcept;
  ~LiveWorld();

  const MotionScene& scene() const;
  const SceneHandles& handles() const;
  rigid::World& world();
  effects::System& system();
  /// It is null until the world has had a cloth, a soft body or a fluid.
  deformable::System* deformables();

  /// Compiles the kernels that steps need, on all cores.
  void compile();
  /// Submits a step of the bodies and the effects, with all that follows the time.
  void step();
  void wait();
  /// These two follow a world that is restored.
  std::uint64_t steps() const;
  double time() const;

  /// Adds a table of `[[bodies]]`, and returns its handle, or those of its layout's copies.
  std::vector<rigid::BodyId> add(const SceneValue& body);
  /// These two add a table of `[[characters]]` or of `[[vehicles]]`. `chassis` takes the place of the key `body`.
  std::vector<rigid::CharacterId> add_character(const SceneValue& character);
  rigid::VehicleId add_vehicle(const SceneValue& vehicle, rigid::BodyId chassis);

  /// Adds a table of `[[cloths]]`, `[[soft_bodies]]` or `[[fluids]]`. Its pins may name any of the world's bodies.
  deformable::Id add(deformable::Kind kind, const SceneValue& table);

  /// Unlike the world's own call, it also restores cloths, soft bodies and fluids if the scene began with none.
  void restore(const rigid::Snapshot& snapshot);

  /// Makes a table such as a body's `shape`, for a query.
  rigid::Shape shape(const SceneValue& table) const;
  /// The bits of the named groups, for a query's mask.
  u32 groups(const std::vector<std::string>& names) const;

  /// The rows that `output.joints`, `output.particles` and `output.vertices` would have now.
  Records joints();
  Records particles();
  Records vertices();

  /// `tables` may have the scene's `camera` and `picture`, which then replace those. With no camera, the first picture
  /// frames the scene, and later ones keep that view. `goes_on` is as for `Renderer::draw`.
  RgbPicture draw(const SceneValue& tables, const std::function<bool()>& goes_on = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::formats
