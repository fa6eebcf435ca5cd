#include <weft/formats/texture_file.hpp>
#include <weft/graphics/transform.hpp>
#include <weft/window.hpp>

#include "base/fail.hpp"
#include "base/stopwatch.hpp"
#include "window/controls.hpp"
#include "window/display.hpp"
#include "window/frame_files.hpp"
#include "window_kernels.weft.hpp"

namespace weft {
namespace detail {

/// GLFW and Dear ImGui's callbacks are global.
class OnlyWindow {
 public:
  OnlyWindow() {
    if (std::exchange(is_open(), true)) fail("a program can have only one Window at a time");
  }
  OnlyWindow(const OnlyWindow&) = delete;
  OnlyWindow& operator=(const OnlyWindow&) = delete;
  ~OnlyWindow() { is_open() = false; }

 private:
  static bool& is_open() {
    static bool flag = false;
    return flag;
  }
};

struct FrameTextures {
  FrameTextures(const Device& device, vec2u size, u32 samples)
      : color(device, size, {.samples = samples, .label = "the window's colours"}),
        depth(device, size, {.samples = samples, .label = "the window's depths"}),
        shown(device, size, {.label = "the window's picture"}) {}

  Texture<Rgba8Srgb> color;
  Texture<Depth32> depth;
  Texture<Rgba8Srgb> shown;  ///< The controls are drawn here, so a program may build on its last frame.
};

}  // namespace detail

namespace {

using detail::FrameTextures;

/// A simulation that steps by a frame's time would otherwise leap after each stall.
constexpr f64 longest_frame_seconds = 0.25;

bool has_same_look(const render::Settings& a, const render::Settings& b) {
  const auto parts = [](const render::Settings& own) {
    const render::Light& light = own.light;
    return std::tuple(own.width, own.height, own.samples, own.exposure, own.bloom, light.toward_sun, light.sun,
                      light.zenith, light.horizon);
  };
  return parts(a) == parts(b);
}

}  // namespace

struct Window::State {
  State(const Device& on, WindowOptions given)
      : device(on),
        options(std::move(given)),
        composer(on.supports(Feature::drawing) ? on : Device::open("host")),
        textures(device, options.size, options.samples),
        controls(composer),
        frame_seconds(1 / options.frame_rate) {
    if (!(options.frame_rate >= 1e-3 && options.frame_rate <= 1e6))
      refuse_input("the window", "its frame rate is {}, and must be from 0.001 to a million", options.frame_rate);
    if (options.out.empty()) {
      display.emplace(device, options);
    } else {
      files.emplace(options.out);
      options.frames = std::max<u64>(options.frames, 1);
    }
  }

  bool is_last_frame() const { return is_closing || (options.frames != 0 && frames_begun >= options.frames); }

  /// Returns the frame with one sample, and with the controls over it if they are wanted. `commands` has then been
  /// submitted, or is to be.
  Texture<Rgba8Srgb> compose(Commands& commands, bool with_controls) {
    options.samples == 1 ? copy(commands, textures.color, textures.shown)
                         : resolve(commands, textures.color, textures.shown);
    if (!with_controls) return textures.shown;
    if (composer == device) {
      controls.draw(commands, textures.shown);
      return textures.shown;
    }
    commands.submit();
    const Texture<Rgba8Srgb> on_host(composer, textures.shown.size().xy(), textures.shown.read());
    Commands own(composer);
    controls.draw(own, on_host);
    own.submit();
    return on_host;
  }

  detail::OnlyWindow only;
  Device device;
  WindowOptions options;
  Device composer;  ///< It draws the controls: the device itself, or the host for one that cannot draw.
  FrameTextures textures;
  detail::Controls controls;
  std::optional<detail::Display> display;
  std::optional<detail::FrameFiles> files;
  std::optional<render::Renderer> renderer;

  WindowInput input;
  detail::Stopwatch clock;
  f64 frame_start = 0;
  f64 frame_seconds;
  f64 time = 0;
  u64 frames_begun = 0;
  bool is_in_frame = false;
  bool is_closing = false;
};

Window::Window(const Device& device, const WindowOptions& options) : state_(std::make_unique<State>(device, options)) {}
Window::~Window() = default;

bool Window::next_frame(f64 idle_seconds) {
  State& own = *state_;
  own.controls.end_frame();
  own.is_in_frame = false;
  if (own.is_last_frame()) return false;
  if (own.frames_begun != 0) own.time += own.frame_seconds;
  if (own.display) {
    own.input = own.display->take_input(idle_seconds);
    if (own.display->is_closed()) return false;
    const vec2u wanted = min(own.display->size(), own.device.info().limits.texture_size);
    if (wanted != size()) own.textures = FrameTextures(own.device, wanted, own.options.samples);
    const f64 last_start = std::exchange(own.frame_start, own.clock.seconds());
    if (own.frames_begun != 0) own.frame_seconds = std::min(own.frame_start - last_start, longest_frame_seconds);
  }
  own.controls.begin_frame(own.display ? std::nullopt : std::optional(size()), frame_seconds());
  ++own.frames_begun;
  return own.is_in_frame = true;
}

void Window::close() { state_->is_closing = true; }

void Window::set_title(const std::string& title) {
  if (state_->display) state_->display->set_title(title);
}

u64 Window::frame_number() const { return std::max<u64>(state_->frames_begun, 1) - 1; }
f64 Window::time() const { return state_->time; }
f32 Window::frame_seconds() const { return static_cast<f32>(state_->frame_seconds); }
const WindowInput& Window::input() const { return state_->input; }
vec2u Window::size() const { return color().size().xy(); }
f32 Window::aspect() const { return static_cast<f32>(size().x) / static_cast<f32>(size().y); }
const Texture<Rgba8Srgb>& Window::color() const { return state_->textures.color; }
const Texture<Depth32>& Window::depth() const { return state_->textures.depth; }
bool Window::presents_from_device() const { return state_->display && state_->display->has_surface(); }

void Window::orbit(render::Camera& camera) const {
  constexpr f32 radians_in_a_height = 3;
  constexpr f32 nearest_to_a_pole = 0.02F;
  const vec2f turn = -radians_in_a_height * input().drags[0] / static_cast<f32>(size().y);
  const vec2f shift = input().drags[1] / static_cast<f32>(size().y);
  if (turn == vec2f() && shift == vec2f() && input().wheel.y == 0) return;
  const mat3x3f axes = transpose(linear_part(look_at(camera.position, camera.target, camera.up)));
  vec3f offset = (camera.position - camera.target) * pow(1.15F, -input().wheel.y);
  const f32 from_pole = acos(clamp(dot(axes[2], normalize(camera.up)), -1.0F, 1.0F));
  const f32 tilt =
      clamp(from_pole + turn.y, nearest_to_a_pole, std::numbers::pi_v<f32> - nearest_to_a_pole) - from_pole;
  offset = transform_direction(rotation_about(camera.up, turn.x) * rotation_about(axes[0], tilt), offset);
  camera.target += 2 * length(offset) * tan(camera.field_of_view / 2) * (shift.y * axes[1] - shift.x * axes[0]);
  camera.position = camera.target + offset;
}

void Window::clear(Commands& commands, vec3f background) const {
  weft::clear(commands, color(), {background, 1});
  weft::clear(commands, depth(), 1.0F);
}

void Window::draw(Commands& commands, const render::Subject& subject, const render::Camera& camera,
                  const render::Settings& settings) {
  render::Settings wanted = settings;
  wanted.width = size().x;
  wanted.height = size().y;
  std::optional<render::Renderer>& renderer = state_->renderer;
  if (!renderer || !has_same_look(renderer->settings(), wanted)) renderer.emplace(state_->device, wanted);
  draw(commands, renderer->draw(commands, subject, camera), size());
}

void Window::draw(Commands& commands, const View<u32>& pixels, vec2u size) {
  if (pixels.empty() || pixels.size() != u64{size.x} * size.y || std::max(size.x, size.y) > 0xffff)
    fail("the window was given {} pixels for a picture of {} x {}", pixels.size(), size.x, size.y);
  const FrameTextures& textures = state_->textures;
  View<u32> fitting = pixels;
  if (size != this->size()) {
    fitting = commands.scratch<u32>(textures.color.texel_count());
    commands.dispatch_threads(detail::stretch_pixels, {detail::StretchSizes{size, this->size()}, pixels, fitting},
                              this->size());
  }
  const bool is_multisampled = state_->options.samples != 1;
  copy(commands, fitting.as<Rgba8Srgb>(), is_multisampled ? textures.shown : textures.color);
  if (is_multisampled) commands.draw(detail::copy_frame, {textures.shown}, textures.color, {.vertices = 3});
  weft::clear(commands, depth(), 1.0F);
}

void Window::present(Commands& commands) {
  State& own = *state_;
  if (!std::exchange(own.is_in_frame, false)) fail("Window::present needs a call of next_frame before it");
  if (own.display) return own.display->show(commands, own.compose(commands, true));
  if (!own.files->takes_each_frame() && !own.is_last_frame()) return commands.submit();
  const Texture<Rgba8Srgb> frame = own.compose(commands, own.options.writes_controls);
  commands.submit();
  // A display ignores alpha, and a file is to look the same.
  std::vector<Rgba8Srgb> pixels = frame.read();
  for (Rgba8Srgb& pixel : pixels) pixel.a = 255;
  const Texture<Rgba8Srgb> opaque(frame.device(), size(), pixels);
  write_png(own.files->name(frame_number()), opaque);
}

}  // namespace weft
