// Dear ImGui, drawn with Weft's own vertex and fragment functions, so that it works on any device and in files.
#pragma once

#include <memory>
#include <weft/commands.hpp>

struct ImGuiContext;

namespace weft::detail {

class Controls {
 public:
  /// `device` can draw.
  explicit Controls(const Device& device);
  Controls(const Controls&) = delete;
  Controls& operator=(const Controls&) = delete;
  ~Controls();

  /// Drops a frame that was begun and never drawn. Call it before the display's input is taken.
  void end_frame();

  /// A display has given Dear ImGui its size and the time already. Without one, give them here.
  void begin_frame(std::optional<vec2u> size, f32 seconds);

  /// Ends the frame, and draws it over `target`.
  void draw(Commands& commands, const Texture<Rgba8Srgb>& target);

  static bool take_pointer();
  static bool take_keys();

 private:
  struct ContextDeleter {
    void operator()(ImGuiContext* context) const;
  };

  std::unique_ptr<ImGuiContext, ContextDeleter> context_;
  Texture<R8> font_;
  bool is_in_frame_ = false;
};

}  // namespace weft::detail
