#pragma once

#include "effects/body_push.hpp"
#include "effects/library/flight.hpp"
#include "effects/world_access.hpp"

namespace weft::effects {

/// One body's `Carried` in a snapshot.
struct SavedLoad {
  u32 body = 0;
  Carried carried{};
};

/// What one effect's particles do to a world's bodies: their pushes, and the loads that the bodies then carry.
class Pushes {
 public:
  explicit Pushes(const Device& device) : carried_(device, 0) {}

  /// These two belong to each of the world's steps. The first is its field, and the second comes before any pushes.
  void record_loads(const rigid::Step& step, const View<rigid::FieldLoad>& loads) const;
  void record_unloading(const rigid::Step& step);

  void record(Commands& commands, const View<Flight>& flights, const View<ParticlePush>& pushes,
              WorldAccess& world_access) const;

  /// It waits for the device.
  std::vector<SavedLoad> save() const;
  /// The world has room for so many bodies.
  void restore(std::span<const SavedLoad> loads, size_t bodies);

 private:
  Buffer<Carried> carried_;
};

}  // namespace weft::effects
