#include <weft/render.hpp>

#include "base/fail.hpp"
#include "render/bloom.hpp"
#include "render/lighting.hpp"
#include "render/models.hpp"
#include "render/particle_rasterizer.hpp"
#include "render/sky_of.hpp"
#include "resolve_kernels.weft.hpp"
#include "tone_map_kernels.weft.hpp"
#include "trace_kernels.weft.hpp"

namespace weft::render {

struct Renderer::State {
  Device device;
  Settings settings;
  Buffer<u32> pixels;
  Atlas atlas{device};
  Lighting lighting{device};
  std::optional<rigid::World> empty_world{};

  /// Returns the world whose rays are cast, which is an empty one for deformables with no bodies, or else null.
  rigid::World* world_of(const Subject& subject) {
    if (subject.bodies != nullptr || subject.deformables == nullptr) return subject.bodies;
    if (!empty_world) empty_world.emplace(device);
    return &*empty_world;
  }

  void record_bodies(Commands& commands, rigid::World& world, const ModelViews& models,
                     const ShownDeformables& deformables, const Canvas& canvas,
                     const std::function<bool()>& goes_on) const {
    const PinholeCamera& pinhole = canvas.camera;
    // Scratch memory does not keep its contents through a submit.
    const auto film =
        goes_on ? Buffer<FilmPixel>(device, pixels.size(), "film") : commands.scratch<FilmPixel>(pixels.size());
    const rigid::CollisionQueryViews colliders = world.collision_query(commands);
    // The floor's squares are a power of ten of metres, so that they give the scale.
    SampleParams params{.count = settings.samples,
                        .tile = std::pow(10.0F, std::round(std::log10(pinhole.target_depth / 12))),
                        .has_sensors = colliders.has_sensors(),
                        .shows_sky = !settings.background};
    // A dispatch for each sample keeps each one short.
    for (; params.index < settings.samples; ++params.index) {
      commands.dispatch_threads(trace_pixels,
                                {pinhole,
                                 canvas.sky,
                                 params,
                                 colliders,
                                 models.as<weft::detail::Arguments<ModelQuery>>(),
                                 deformables,
                                 {lighting.lamps(), lighting.grid(), lighting.optical_depths()},
                                 film},
                                pinhole.size);
      if (!goes_on) continue;
      commands.submit();
      device.wait();
      if (!goes_on()) fail("the picture was stopped");
    }
    commands.dispatch_threads(resolve_pixels,
                              {pinhole, static_cast<f32>(settings.samples), film, canvas.radiance, canvas.openings},
                              pinhole.size);
  }

  void record(Commands& commands, const Subject& subject, const Camera& camera, const std::function<bool()>& goes_on) {
    if (subject.particles != nullptr && subject.particles->device() != device)
      fail("a Renderer was given effects on another device");
    if (subject.bodies != nullptr && subject.bodies->device() != device)
      fail("a Renderer was given a world on another device");
    if (subject.models != nullptr && subject.bodies == nullptr) fail("a Renderer was given models and no world");
    if (subject.deformables != nullptr && subject.deformables->device() != device)
      fail("a Renderer was given deformables on another device");
    const ModelViews models(device, subject);
    rigid::World* const world = world_of(subject);
    const vec4f background = settings.background.value_or(vec4f());
    const Canvas canvas{pinhole_camera(camera, settings), sky_of(settings.light), background.w * background.xyz(),
                        commands.scratch<vec4f>(pixels.size()),
                        commands.scratch<vec3f>(settings.background ? pixels.size() : 0)};
    const auto show_particles = [&]() -> std::optional<ShownParticles> {
      if (subject.particles == nullptr) return std::nullopt;
      return record_shown_particles(commands, *subject.particles, atlas, canvas.camera, viewpoint(camera, settings));
    };
    const ShownDeformables deformables =
        record_shown_deformables(commands, subject.deformables, subject.bodies, goes_on != nullptr);
    std::optional<ShownParticles> shown = show_particles();
    const auto is_shaded = [](const ShownParticles::Part& part) { return part.style.shading > 0; };
    const bool takes_light = world != nullptr || (shown && std::ranges::any_of(shown->parts, is_shaded));
    lighting.record(commands, takes_light && shown ? &*shown : nullptr, canvas.sky);
    if (world != nullptr) {
      record_bodies(commands, *world, models, deformables, canvas, goes_on);
      if (goes_on) shown = show_particles();
    } else {
      commands.dispatch_threads(draw_sky, {canvas.camera, canvas.sky, canvas.radiance, canvas.openings},
                                canvas.camera.size);
    }
    if (shown) {
      record_particles(commands, *subject.particles, *shown,
                       lighting.record_lights(commands, *shown, canvas.sky, world, models, deformables), atlas, canvas);
    }
    if (subject.particles != nullptr && settings.bloom > 0) record_bloom(commands, settings, canvas.radiance);
    commands.dispatch_over(tone_map_pixels,
                           {settings.exposure, static_cast<ToneCurve>(settings.tone_mapping), background,
                            canvas.radiance, canvas.openings, pixels},
                           pixels);
  }
};

Renderer::Renderer(const Device& device, const Settings& settings) {
  check_settings(device, settings);
  state_ = std::make_unique<State>(State{device, settings, {device, settings.width * settings.height, "picture"}});
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Renderer::State& Renderer::state() const {
  if (!state_) fail("a Renderer was used after it was moved from");
  return *state_;
}

const Settings& Renderer::settings() const { return state().settings; }

View<u32> Renderer::draw(Commands& commands, const Subject& subject, const Camera& camera) {
  state().record(commands, subject, camera, {});
  return state().pixels;
}

Picture Renderer::draw(const Subject& subject, const std::optional<Camera>& camera,
                       const std::function<bool()>& goes_on) {
  const Settings& given = settings();
  Framing framing;
  if (!camera) framing.include(subject);
  Commands commands(state().device, Compiling::together);
  const f32 aspect = static_cast<f32>(given.width) / static_cast<f32>(given.height);
  state().record(commands, subject, camera ? *camera : framing.camera(aspect), goes_on);
  commands.submit();
  return {given.width, given.height, state().pixels.read()};
}

}  // namespace weft::render
