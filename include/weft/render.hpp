// Pictures of a simulation, drawn by compute kernels on its own device. Link `weft::render`; docs/render.md is
// the manual.
#pragma once

#include <functional>
#include <weft/deformable/system.hpp>
#include <weft/effects/system.hpp>
#include <weft/render/default_color.hpp>
#include <weft/render/model.hpp>
#include <weft/render/pinhole_camera.hpp>
#include <weft/rigid.hpp>

namespace weft::render {

/// What to draw. It refers to what it is given, which must be on the renderer's device.
struct Subject {
  Subject(rigid::World& world) : bodies(&world) {}
  Subject(effects::System& system) : particles(&system) {}
  Subject(rigid::World& world, effects::System& system) : bodies(&world), particles(&system) {}
  Subject(rigid::World& world, const Models& shown) : bodies(&world), models(&shown) {}
  Subject(rigid::World& world, effects::System& system, const Models& shown)
      : bodies(&world), particles(&system), models(&shown) {}
  Subject(deformable::System& system) : deformables(&system) {}
  Subject(rigid::World& world, deformable::System& system) : bodies(&world), deformables(&system) {}
  Subject(rigid::World& world, deformable::System& system, effects::System& effects)
      : bodies(&world), particles(&effects), deformables(&system) {}

  rigid::World* bodies = nullptr;
  effects::System* particles = nullptr;
  const Models* models = nullptr;  ///< They need `bodies`.
  deformable::System* deformables = nullptr;
};

struct Camera {
  vec3f position{0, 0, 1};
  vec3f target;
  vec3f up{0, 1, 0};
  f32 field_of_view = 0.56F;  ///< From the picture's top to its bottom, in radians.
  /// If it is given, the rays are parallel, and the picture shows so many metres from its top to its bottom.
  std::optional<f32> orthographic_height{};
};

/// Colours are linear, and 1 is about as bright as white paper in the sun.
struct Light {
  vec3f toward_sun{-0.55F, 0.75F, 0.45F};
  vec3f sun{1.25F, 1.1F, 0.9F};
  vec3f zenith{0.24F, 0.38F, 0.68F};
  vec3f horizon{0.72F, 0.76F, 0.82F};
};

inline constexpr Light day;
inline constexpr Light dusk{{-0.75F, 0.3F, 0.35F}, {1.1F, 0.52F, 0.22F}, {0.035F, 0.06F, 0.16F}, {0.26F, 0.19F, 0.2F}};
inline constexpr Light night{
    {-0.5F, 0.7F, 0.4F}, {0.03F, 0.04F, 0.07F}, {0.001F, 0.002F, 0.008F}, {0.012F, 0.016F, 0.036F}};

/// How colours that are brighter than a screen are brought into its range.
enum class ToneMapping : u32 {
  neutral,   ///< Dim colours stay as they are, and bright ones keep their hue until they turn white.
  filmic,    ///< It adds contrast, and shifts bright hues as film does.
  reinhard,  ///< Each channel c becomes c / (1 + c).
  none,      ///< Each channel is cut off at 1.
};

struct Settings {
  u32 width = 960;
  u32 height = 540;
  u32 samples = 8;  ///< For each pixel, of edges, shadows and sky light alike.
  Light light;
  f32 exposure = 1;
  f32 bloom = 0.3F;  ///< How strongly what is brighter than white glows, in a picture with particles.
  ToneMapping tone_mapping = ToneMapping::neutral;
  /// A linear colour with alpha, which is shown as it is in place of the sky. The sky still lights the scene.
  std::optional<vec4f> background{};
};

/// Throws the `InputError` that a `Renderer` on the device would throw for these settings.
void check_settings(const Device& device, const Settings& settings);

/// Returns the device memory that a `Renderer` takes to draw bodies with these settings. Particles add to it.
double device_bytes(const Settings& settings);

/// Returns the camera's axes and rays for a picture of the settings' size. Throws an `InputError` for a bad camera.
PinholeCamera pinhole_camera(const Camera& camera, const Settings& settings = {});

/// Returns the camera as effects see it.
effects::Viewpoint viewpoint(const Camera& camera, const Settings& settings = {});

/// Finds a camera that shows a subject at all the moments that it has been given.
class Framing {
 public:
  /// Waits for the device. It leaves out only planes, level ground that is far wider than the rest, what has fallen
  /// far below all that is static, and strays that are a hundred times as far out as the rest.
  void include(const Subject& subject);

  /// It looks from the side that `from` points to. `aspect` is the picture's width over its height.
  Camera camera(f32 aspect, vec3f from = {0.5F, 0.45F, 1}) const;

 private:
  void include_bodies(const Subject& subject);
  void include(effects::System& system);
  void include_deformables(deformable::System& system);

  std::vector<vec4f> moving_;
  std::vector<std::vector<vec4f>> fixed_;
};

/// The same subject, camera and settings give the same pixels on one device. Bad values throw an `InputError`.
class Renderer {
 public:
  explicit Renderer(const Device& device, const Settings& settings = {});
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;
  ~Renderer();

  const Settings& settings() const;

  /// With no camera, a `Framing` of this moment gives one. `goes_on` is asked after each sample, and if it says no,
  /// this throws an `Error`.
  Picture draw(const Subject& subject, const std::optional<Camera>& camera = {},
               const std::function<bool()>& goes_on = {});

  /// Records, and waits only for the subject's steps. The result is laid out as `Picture::pixels`, and holds until the
  /// next picture. Submit `commands` before the subject changes.
  View<u32> draw(Commands& commands, const Subject& subject, const Camera& camera);

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace weft::render
