#include <weft/srgb.hpp>

#include "base/files.hpp"
#include "files/pictures/gif.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

double frames_a_step(const MotionFile& file) { return std::min(file.frame_rate / file.scene.rate, 1.0); }

class PictureWriter : public Writer {
 public:
  PictureWriter(const MotionFile& file, MotionOutput& output, const Device& device,
                std::optional<render::Framing> framing)
      : file_(file), output_(output), renderer_(device, file.scene.picture), framing_(std::move(framing)) {}

  bool wants(std::uint64_t steps) const override {
    return (file_.wants(Kind::gif) || file_.wants(Kind::frames)) && is_frame(file_, steps);
  }

  void see(Stage& stage) override {
    Image image = draw(stage);
    for (const OutputRequest& request : file_.outputs) {
      if (request.kind == Kind::frames) output_.write(numbered_name(request.name, frames_seen_), png_bytes(image));
    }
    ++frames_seen_;
    if (file_.wants(Kind::gif)) frames_.push_back(std::move(image));
  }

  void finish(Stage& stage) override {
    for (const OutputRequest& request : file_.outputs) {
      if (request.kind == Kind::picture) output_.write_picture("picture", request.name, draw(stage));
      if (request.kind != Kind::gif) continue;
      if (frames_.empty()) frames_.push_back(draw(stage));
      const double rate = frames_a_step(file_) * file_.scene.rate;
      output_.write(request.name, gif_bytes(frames_.size(), [&](size_t i) { return frames_[i]; }, rate));
    }
  }

 private:
  using Kind = OutputRequest::Kind;

  Image draw(Stage& stage) {
    if (!camera_) {
      if (!framing_) framing_.emplace().include(stage.subject());
      camera_ = camera_for(file_, *framing_);
    }
    return image_of(renderer_.draw(stage.subject(), camera_));
  }

  const MotionFile& file_;
  MotionOutput& output_;
  render::Renderer renderer_;
  std::optional<render::Framing> framing_;
  std::optional<render::Camera> camera_;
  std::vector<Image> frames_;
  size_t frames_seen_ = 0;
};

}  // namespace

Image image_of(const render::Picture& picture) {
  Image image(static_cast<int>(picture.width), static_cast<int>(picture.height));
  if (picture.pixels.size() != image.pixels.size() || picture.pixels.empty())
    fail("a picture of {} x {} has {} pixels", picture.width, picture.height, picture.pixels.size());
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    u32 pixel = picture.pixels[i];
    if (pixel >> 24 != 0xff) {
      const vec4f color = unpack4x8unorm(pixel);
      pixel = pack4x8unorm({to_srgb(color.w * from_srgb(color.xyz())), 1});
      if (image.with_alpha.empty()) image.with_alpha = picture.pixels;
    }
    for (size_t c = 0; c < 3; ++c) image.pixels[i][c] = static_cast<std::uint8_t>(pixel >> 8 * c);
  }
  return image;
}

bool is_frame(const MotionFile& file, std::uint64_t steps) {
  const auto frames_by = [&](double step) { return std::floor(step * frames_a_step(file) + 1e-9); };
  return frames_by(static_cast<double>(steps)) != frames_by(static_cast<double>(steps) - 1);
}

double frame_count(const MotionFile& file) { return 1 + static_cast<double>(file.scene.steps) * frames_a_step(file); }

std::unique_ptr<Writer> write_pictures(const MotionFile& file, MotionOutput& output, const Device& device,
                                       const std::optional<render::Framing>& framing) {
  return std::make_unique<PictureWriter>(file, output, device, framing);
}

void write_png(const Path& file, const render::Picture& picture) {
  detail::replace_file(file, png_bytes(image_of(picture)));
}

}  // namespace weft::formats
