#include <weft/render.hpp>

#include "base/fail.hpp"
#include "render/bloom.hpp"
#include "render/particle_rasterizer.hpp"
#include "resolve_kernels.weft.hpp"
#include "tone_map_kernels.weft.hpp"
#include "trace_kernels.weft.hpp"

namespace weft::render {

struct Renderer::State {
  Device device;
  Settings settings;
  Buffer<u32> pixels;
  ParticleRasterizer rasterizer{device};

  Sky sky() const {
    const Light& light = settings.light;
    return {normalize(light.toward_sun), light.sun, light.zenith, light.horizon};
  }

  void record_bodies(Commands& commands, rigid::World& world, const PinholeCamera& pinhole,
                     const View<vec4f>& radiance) const {
    if (world.device() != device) fail("a Renderer was given a world on another device");
    const auto film = commands.scratch<FilmPixel>(pixels.size());
    const rigid::CollisionQueryViews colliders = world.collision_query(commands);
    // The floor's squares are a power of ten of metres, so that they give the scale.
    SampleParams params{.tile = std::pow(10.0F, std::round(std::log10(pinhole.target_depth / 12))),
                        .has_sensors = colliders.has_sensors()};
    // A dispatch for each sample keeps each one short.
    for (; params.index < settings.samples; ++params.index)
      commands.dispatch_threads(trace_pixels, {pinhole, sky(), params, colliders, film}, pinhole.size);
    commands.dispatch_threads(resolve_pixels, {pinhole, static_cast<f32>(settings.samples), film, radiance},
                              pinhole.size);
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
  State& own = state();
  if (subject.particles != nullptr && subject.particles->device() != own.device)
    fail("a Renderer was given effects on another device");
  const PinholeCamera pinhole = pinhole_camera(camera, own.settings);
  const auto radiance = commands.scratch<vec4f>(own.pixels.size());
  if (subject.bodies != nullptr) own.record_bodies(commands, *subject.bodies, pinhole, radiance);
  if (subject.bodies == nullptr) commands.dispatch_threads(draw_sky, {pinhole, own.sky(), radiance}, pinhole.size);
  if (subject.particles != nullptr) {
    own.rasterizer.record(commands, *subject.particles, pinhole, own.sky(), radiance);
    if (own.settings.bloom > 0) record_bloom(commands, own.settings, radiance);
  }
  commands.dispatch_over(tone_map_pixels, {own.settings.exposure, radiance, own.pixels}, own.pixels);
  return own.pixels;
}

Picture Renderer::draw(const Subject& subject, const std::optional<Camera>& camera) {
  const Settings& given = settings();
  Framing framing;
  if (!camera) framing.include(subject);
  Commands commands(state().device, Compiling::together);
  const View<u32> pixels =
      draw(commands, subject,
           camera ? *camera : framing.camera(static_cast<f32>(given.width) / static_cast<f32>(given.height)));
  commands.submit();
  return {given.width, given.height, pixels.read()};
}

}  // namespace weft::render
