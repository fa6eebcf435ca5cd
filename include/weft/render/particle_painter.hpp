#pragma once

#include <weft/render.hpp>
#include <weft/render/particle_vertex.hpp>

namespace weft::render {

/// Draws particles with triangles into a game's own targets or render pass, and tests them against its depth, which may
/// be reversed. It reads nothing back, and waits only for a world's queued steps.
///
/// It keeps each effect's sprites for the draw, so for a `PassLayout` use one painter for each camera.
class ParticlePainter {
 public:
  explicit ParticlePainter(const Device& device);
  ParticlePainter(ParticlePainter&&) noexcept;
  ParticlePainter& operator=(ParticlePainter&&) noexcept;
  ~ParticlePainter();

  /// Draws the visible effects into one colour target: the solid ones first, and then the others in the order in which
  /// they were added, each from far to near.
  void draw(Commands& commands, effects::System& system, const effects::Viewpoint& camera, const RenderTargets& targets,
            const Light& light = day);

  /// Draws one effect, visible or not, with a `Render<place_particle, your_function>`. Its colour is blended as the
  /// look says: it is added, it multiplies, it replaces, or else it is taken to be premultiplied.
  template <class Functions>
  void draw(Commands& commands, effects::System& system, std::string_view effect, const effects::Viewpoint& camera,
            const RenderTargets& targets, Functions render, const decltype(Bindings<Functions>::fragment)& bindings) {
    const Prepared draw = prepare(commands, system, effect, camera, targets);
    commands.draw(render, {{draw.camera, draw.sprites, draw.order, draw.next, draw.previous, draw.corners}, bindings},
                  targets, draw.options);
  }

 private:
  struct Prepared {
    ParticleCamera camera;
    View<effects::Sprite> sprites;
    View<u32> order;
    View<u32> next;
    View<u32> previous;
    View<vec3f> corners;
    DrawOptions options;
  };

  Prepared prepare(Commands& commands, effects::System& system, std::string_view effect,
                   const effects::Viewpoint& camera, const RenderTargets& targets);

  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace weft::render
