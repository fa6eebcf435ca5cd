#pragma once

#include "render/particle_light.hpp"
#include "render/shown_particles.hpp"

namespace weft::render {

/// A picture before its tone mapping.
struct Canvas {
  PinholeCamera camera;
  Sky sky;
  vec3f background;
  View<vec4f> radiance;  ///< Each has a colour in xyz, and its depth in w.
  View<vec3f> openings;  ///< The part of the background that shows in each pixel. It is empty if the sky is shown.
};

/// Blends the particles into the canvas, all of them together from far to near.
void record_particles(Commands& commands, effects::System& system, const ShownParticles& shown,
                      const View<ParticleLight>& lights, const Atlas& atlas, const Canvas& canvas);

}  // namespace weft::render
