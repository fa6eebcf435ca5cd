#include <weft/graphics/transform.hpp>
#include <weft/render/particle_painter.hpp>

#include "base/fail.hpp"
#include "paint_kernels.weft.hpp"
#include "render/atlas.hpp"
#include "render/ribbon_links.hpp"
#include "render/sky_of.hpp"

namespace weft::render {
namespace {

using LookBlend = effects::Look::Blend;

bool is_solid(const effects::Look& look) { return look.blend == LookBlend::masked || look.blend == LookBlend::opaque; }

Blending blending_of(const effects::Look& look) {
  if (is_solid(look)) return blending::replace;
  if (look.blend == LookBlend::additive) return blending::additive;
  return look.blend == LookBlend::multiply ? blending::multiply : blending::premultiplied;
}

/// The depth's slope along the view has this sign wherever it is taken.
bool is_reversed(const mat4x4f& projection) {
  return projection[2].z * projection[3].w - projection[3].z * projection[2].w > 0;
}

template <class T>
const Buffer<T>& sized(std::optional<Buffer<T>>& buffer, const Device& device, std::size_t size) {
  if (!buffer || buffer->size() != size) buffer.emplace(device, size, "particles to draw");
  return *buffer;
}

}  // namespace

struct ParticlePainter::State {
  struct Buffers {
    std::optional<Buffer<effects::Sprite>> sprites;
    std::optional<Buffer<u32>> order;
    std::optional<Buffer<u32>> next;
    std::optional<Buffer<u32>> previous;
    std::optional<Buffer<vec3f>> corners;
  };

  Device device;
  Atlas atlas{device};
  std::map<std::string, Buffers, std::less<>> buffers{};
};

ParticlePainter::ParticlePainter(const Device& device) : state_(std::make_unique<State>(State{device})) {}
ParticlePainter::ParticlePainter(ParticlePainter&&) noexcept = default;
ParticlePainter& ParticlePainter::operator=(ParticlePainter&&) noexcept = default;
ParticlePainter::~ParticlePainter() = default;

ParticlePainter::State& ParticlePainter::state() const {
  if (!state_) fail("a ParticlePainter was used after it was moved from");
  return *state_;
}

ParticlePainter::Prepared ParticlePainter::prepare(Commands& commands, effects::System& system, std::string_view effect,
                                                   const effects::Viewpoint& camera, const RenderTargets& targets) {
  State& own = state();
  if (system.device() != own.device) fail("a ParticlePainter was given effects on another device");
  const std::vector<std::string> names = system.names();
  std::erase_if(own.buffers, [&](const auto& entry) { return std::ranges::count(names, entry.first) == 0; });
  const u32 capacity = system.effect(effect).capacity;
  const effects::Look& look = system.effect(effect).look;
  State::Buffers& kept = own.buffers[std::string(effect)];
  const mat4x4f frame = inverse(camera.view);
  const u32 height =
      targets.callers_pass ? targets.callers_pass->size.y : weft::detail::size_of(targets.textures.at(0)).y;
  const ParticleCamera seen{camera.projection * camera.view,
                            frame[3].xyz(),
                            normalize(frame[0].xyz()),
                            -normalize(frame[1].xyz()),
                            -normalize(frame[2].xyz()),
                            camera.projection[2].w == 0,
                            look.is_sized_in_pixels ? 2 / abs(camera.projection[1].y * static_cast<f32>(height)) : 0};
  const std::vector<vec3f> corners = triangle_corners(look.mesh);
  commands.write(sized(kept.corners, own.device, corners.size()), corners);
  const View<u32> next = sized(kept.next, own.device, look.is_ribbon ? capacity : 0);
  const View<u32> previous = sized(kept.previous, own.device, next.size());
  return {seen,
          system.write_sprites(commands, effect, sized(kept.sprites, own.device, capacity), camera),
          system.sort_by_depth(commands, effect, seen.forward, sized(kept.order, own.device, capacity)),
          look.is_ribbon ? record_ribbon_links(commands, system, effect, next, previous) : next,
          previous,
          sized(kept.corners, own.device, corners.size()),
          {.vertices = corners.empty() ? 6 : corners.size(),
           .instances = system.particles(effect).count(),
           .depth = {is_reversed(camera.projection) ? CompareOp::greater_equal : CompareOp::less_equal, is_solid(look)},
           .blend = blending_of(look)}};
}

void ParticlePainter::draw(Commands& commands, effects::System& system, const effects::Viewpoint& camera,
                           const RenderTargets& targets, const Light& light) {
  std::vector<std::string> names = system.names();
  std::erase_if(names, [&](const std::string& name) { return !system.effect(name).look.is_visible; });
  std::ranges::stable_partition(names, [&](const std::string& name) { return is_solid(system.effect(name).look); });
  std::vector<const effects::Look*> looks;
  std::vector<Prepared> draws;
  for (const std::string& name : names) {
    looks.push_back(&system.effect(name).look);
    draws.push_back(prepare(commands, system, name, camera, targets));
  }
  Atlas& atlas = state().atlas;
  const std::vector<Style> styles = atlas.styles_of(looks);
  const Sky sky = sky_of(light);
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const Prepared& each = draws[i];
    commands.draw(paint_particles,
                  {{each.camera, each.sprites, each.order, each.next, each.previous, each.corners},
                   {styles[i], sky, {atlas.levels, atlas.texels}}},
                  targets, each.options);
  }
}

}  // namespace weft::render
