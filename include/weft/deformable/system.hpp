#pragma once

#include <memory>
#include <weft/deformable/fluid.hpp>
#include <weft/deformable/solids.hpp>
#include <weft/deformable/views.hpp>
#include <weft/rigid/world.hpp>

namespace weft::deformable {

/// A cloth, a soft body or a fluid, as it was read back. A list that its kind does not have is empty.
struct Vertices {
  std::vector<vec3f> positions;
  std::vector<vec3f> velocities;
  std::vector<std::array<u32, 3>> triangles;  ///< Of a cloth, less what has torn, or of a soft body's surface.
  std::vector<std::array<u32, 4>> tetrahedra;
  std::vector<u32> indices;    ///< A fluid's particles are numbered as they are made, and are listed in that order.
  std::vector<f32> pressures;  ///< Of a fluid, in Pa.
};

/// Cloths, soft bodies and fluids that take part in a world's steps and snapshots. The same calls give the same bits on
/// every run on one device.
///
/// A call that is refused throws an `InputError` that names the cloth, the soft body or the fluid, and changes nothing.
/// Each call first waits for the world's queued steps.
class System {
 public:
  /// It keeps the world alive.
  explicit System(rigid::World& world);
  System(System&&) noexcept;
  System& operator=(System&&) noexcept;
  ~System();

  const Device& device() const;

  Id add(const ClothDef& cloth);
  Id add(const SoftBodyDef& body);
  Id add(const FluidDef& fluid);
  void remove(Id id);

  /// Calls other than this one refuse a handle that is stale.
  bool contains(Id id) const;
  /// In the order in which they were added.
  std::vector<Id> ids() const;
  Kind kind(Id id) const;
  const std::string& name(Id id) const;

  /// Waits for the world's steps. If a vertex has stopped being finite, it throws an `Error` that says which and when.
  void wait();

  Vertices read(Id id);

  Surfaces surfaces();
  std::vector<Particles> fluids();

 private:
  struct State;
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace weft::deformable
