// A window for a program's own pictures, with input, frame timing and Dear ImGui. Link `weft::window`; docs/window.md
// is the manual.
#pragma once

#include <filesystem>
#include <weft/commands.hpp>
#include <weft/render.hpp>

namespace weft {

struct WindowOptions {
  std::string title = "Weft";
  vec2u size{1280, 720};
  u32 samples = 1;  ///< With 4, the targets are multisampled, and `present` resolves them.

  /// The window closes after so many frames. With 0 it stays until it is closed, or writes one frame to `out`.
  u64 frames = 0;
  /// If it is set, no display is needed. The last frame goes to this PNG file, or each frame does if the name has a run
  /// of `#`, which becomes the frame's number.
  std::filesystem::path out{};
  f64 frame_rate = 60;           ///< The frames that go to files are so many to a second of `Window::time`.
  bool writes_controls = false;  ///< Whether those files show the controls too.
};

/// Returns `options` with the program's arguments `--frames N`, `--out FILE.png`, `--size WIDTHxHEIGHT`, `--frame-rate
/// R` and `--controls`. Throws an `InputError`, which lists those, for any other argument.
WindowOptions with_arguments(WindowOptions options, int argc, const char* const* argv);

/// The letters and the digits are places on an American keyboard, so W, A, S and D lie together on any.
// clang-format off
enum class Key : u32 {
  mouse_left, mouse_right, mouse_middle,
  space = 32,
  digit_0 = 48, digit_1, digit_2, digit_3, digit_4, digit_5, digit_6, digit_7, digit_8, digit_9,
  a = 65, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
  escape = 256, enter, tab, backspace, insert, del, right, left, down, up, page_up, page_down, home, end,
  f1 = 290, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12,
  left_shift = 340, left_control, left_alt, right_shift = 344, right_control, right_alt,
};
// clang-format on

/// What has happened since the frame before. It leaves out what the controls have taken.
struct WindowInput {
  std::vector<Key> held;
  std::vector<Key> pressed;   ///< These went down, in this order.
  std::vector<Key> repeated;  ///< These were held long enough for the keyboard to repeat them.
  std::u32string typed;       ///< The characters, by the user's own layout of the keyboard.
  vec2f pointer;              ///< In pixels from the top left corner.
  vec2f pointer_change;
  std::array<vec2f, 3> drags;  ///< The part of that change during which the left, right or middle button was down.
  vec2f wheel;                 ///< In notches, to the right and upward.

  bool is_held(Key key) const { return std::ranges::count(held, key) != 0; }
  bool was_pressed(Key key) const { return std::ranges::count(pressed, key) != 0; }
};

/// A program has one at a time, and uses it on its main thread. Between `next_frame` and `present` it may call Dear
/// ImGui, whose controls are drawn over the picture.
class Window {
 public:
  /// Throws an `InputError` if there is no display and `options.out` is empty.
  explicit Window(const Device& device, const WindowOptions& options = {});
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Takes in the input and any new size, and returns false once the window is closed. It first waits up to
  /// `idle_seconds` for something to happen.
  bool next_frame(f64 idle_seconds = 0);

  /// The frame that is under way is the last.
  void close();
  void set_title(const std::string& title);

  u64 frame_number() const;  ///< The first frame has 0.
  f64 time() const;          ///< The sum of the `frame_seconds` before this frame's.
  /// The time that this frame stands for. That is how long the last one took, up to a quarter of a second.
  f32 frame_seconds() const;
  const WindowInput& input() const;

  /// Turns the camera about its target for a drag of the left button, shifts both for one of the right, and moves
  /// closer for the wheel.
  void orbit(render::Camera& camera) const;

  vec2u size() const;  ///< In pixels.
  f32 aspect() const;  ///< The width over the height.

  /// These hold the frame, and are replaced when the size changes. Draw into them, or write the colours in a kernel.
  const Texture<Rgba8Srgb>& color() const;
  const Texture<Depth32>& depth() const;
  RenderTargets targets() const { return {color(), depth()}; }

  /// Sets the colours to `background`, which is linear light, and the depths to 1.
  void clear(Commands& commands, vec3f background = {}) const;

  /// Fills the frame with a world, its effects or both, as a `render::Renderer` of the window's size draws them.
  void draw(Commands& commands, const render::Subject& subject, const render::Camera& camera,
            const render::Settings& settings = {.samples = 2});

  /// Stretches a picture over the frame. Its `size.x * size.y` pixels are laid out as those of a `render::Picture`.
  void draw(Commands& commands, const View<u32>& pixels, vec2u size);

  /// Adds the controls, submits `commands`, and shows the frame or writes it. A display sets the pace.
  void present(Commands& commands);

  /// Whether frames go to the display with no copy through the host's memory.
  bool presents_from_device() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
