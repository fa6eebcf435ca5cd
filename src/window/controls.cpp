#include "window/controls.hpp"

#include <imgui.h>

#include "runtime/staged.hpp"
#include "window_kernels.weft.hpp"

namespace weft::detail {
namespace {

static_assert(sizeof(ImDrawVert) == sizeof(ControlVertex) &&
              offsetof(ImDrawVert, col) == offsetof(ControlVertex, color));

Texture<R8> font_texture(const Device& device) {
  unsigned char* coverage = nullptr;
  int width = 0;
  int height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&coverage, &width, &height);
  const std::span texels(reinterpret_cast<const R8*>(coverage),
                         static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
  return {device, {width, height}, texels, {.label = "font"}};
}

template <class T, class Given>
Buffer<T> uploaded(Commands& commands, const ImVector<Given>& items) {
  return staged(commands, std::span(reinterpret_cast<const T*>(items.Data), static_cast<std::size_t>(items.size())));
}

}  // namespace

void Controls::ContextDeleter::operator()(ImGuiContext* context) const { ImGui::DestroyContext(context); }

Controls::Controls(const Device& device) : context_(ImGui::CreateContext()), font_(font_texture(device)) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;  // It would otherwise leave a file in the current folder.
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
}

Controls::~Controls() = default;

void Controls::end_frame() {
  if (std::exchange(is_in_frame_, false)) ImGui::EndFrame();
}

void Controls::begin_frame(std::optional<vec2u> size, f32 seconds) {
  if (size) {
    ImGui::GetIO().DisplaySize = {static_cast<f32>(size->x), static_cast<f32>(size->y)};
    ImGui::GetIO().DeltaTime = seconds;
  }
  ImGui::NewFrame();
  is_in_frame_ = true;
}

void Controls::draw(Commands& commands, const Texture<Rgba8Srgb>& target) {
  is_in_frame_ = false;
  ImGui::Render();
  const ImDrawData& frame = *ImGui::GetDrawData();
  const vec2f display(frame.DisplaySize.x, frame.DisplaySize.y);
  const vec2f pixels(target.size().xy());
  for (const ImDrawList* list : std::span(frame.CmdLists, static_cast<std::size_t>(frame.CmdListsCount))) {
    const Buffer<ControlVertex> vertices = uploaded<ControlVertex>(commands, list->VtxBuffer);
    const Buffer<ImDrawIdx> indices = uploaded<ImDrawIdx>(commands, list->IdxBuffer);
    for (const ImDrawCmd& each : list->CmdBuffer) {
      if (each.UserCallback != nullptr) continue;
      const vec2u low(clamp(vec2f(each.ClipRect.x, each.ClipRect.y) / display, 0.0F, 1.0F) * pixels);
      const vec2u high = max(low, vec2u(clamp(vec2f(each.ClipRect.z, each.ClipRect.w) / display, 0.0F, 1.0F) * pixels));
      commands.draw(draw_controls, {display, vertices.subspan(each.VtxOffset), font_, Sampling{}}, target,
                    {.indices = indices.subspan(each.IdxOffset, each.ElemCount),
                     .blend = blending::alpha,
                     .scissor = PixelRect{low.x, low.y, high.x - low.x, high.y - low.y}});
    }
  }
}

bool Controls::take_pointer() { return ImGui::GetIO().WantCaptureMouse; }
bool Controls::take_keys() { return ImGui::GetIO().WantCaptureKeyboard; }

}  // namespace weft::detail
