#pragma once

#include "render/models.hpp"
#include "render/particle_light.hpp"
#include "render/shown_deformables.hpp"
#include "render/shown_particles.hpp"

namespace weft::render {

/// The memory of a `ParticleLighting`. It lasts from one submission to the next.
class Lighting {
 public:
  explicit Lighting(const Device& device);

  /// If `shown` is null, it has no lamps and no shadow.
  void record(Commands& commands, const ShownParticles* shown, const Sky& sky);

  /// Returns a light for each sprite. `world` may be null.
  Buffer<ParticleLight> record_lights(Commands& commands, const ShownParticles& shown, const Sky& sky,
                                      rigid::World* world, const ModelViews& models,
                                      const ShownDeformables& deformables) const;

  View<Lamp> lamps() const { return lamps_.first(has_lamps_ ? lamps_.size() : 0); }
  View<ShadowGrid> grid() const { return grid_; }
  View<f32> optical_depths() const { return optical_depths_; }

 private:
  void record_lamps(Commands& commands, const ShownParticles& shown);
  void record_shadows(Commands& commands, const ShownParticles& shown, const Sky& sky);

  bool has_lamps_ = false;
  Buffer<Lamp> lamps_;
  Buffer<ShadowGrid> grid_;
  Buffer<f32> optical_depths_;  ///< It is made when it is first needed.
};

}  // namespace weft::render
