#include <chrono>

#include "base/stopwatch.hpp"
#include "scenes/jobs.hpp"
#include "scenes/motion/scene_deformables.hpp"
#include "scenes/motion/stage.hpp"

namespace weft::formats {
namespace {

class MotionPlayer : public Player {
 public:
  MotionPlayer(const Device& device, MotionFile file) : device_(device), file_(std::move(file)) {
    start();
    if (!file_.scene.camera) rehearse();
  }

  void take_steps(std::uint64_t count) override {
    for (; count > 0; --count) stage_->step();
    stage_->wait();
  }

  void restart() override { start(); }
  std::uint64_t steps() const override { return stage_->steps(); }
  double time() const override { return stage_->time(); }
  double pace() const override { return file_.scene.rate; }

  std::string contents() override {
    size_t particles = 0;
    for (const std::string& name : stage_->system.names()) particles += stage_->system.statistics(name).alive;
    std::vector<std::string> parts;
    if (!file_.scene.bodies.empty()) parts.push_back(fmt::format("{} bodies", file_.scene.bodies.size()));
    if (file_.scene.has_deformables()) parts.push_back(DeformableCounts(file_.scene).text(file_.scene));
    if (!file_.scene.effects.empty()) parts.push_back(fmt::format("{} particles", particles));
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  render::Picture draw(vec2u size, const Orbit& orbit, bool is_draft) override {
    return renderer_for(size, is_draft).draw(stage_->subject(), orbited(camera_, orbit));
  }

  View<u32> record_picture(Commands& commands, vec2u size, const Orbit& orbit, bool is_draft) override {
    return renderer_for(size, is_draft).draw(commands, stage_->subject(), orbited(camera_, orbit));
  }

 private:
  render::Renderer& renderer_for(vec2u size, bool is_draft) {
    render::Settings wanted = file_.scene.picture;
    wanted.width = size.x;
    wanted.height = size.y;
    if (is_draft) wanted.samples = std::min(wanted.samples, device_.info().traits.is_wide ? 4U : 1U);
    const auto shape_of = [](const render::Settings& settings) {
      return vec3u(settings.width, settings.height, settings.samples);
    };
    if (!renderer_ || shape_of(renderer_->settings()) != shape_of(wanted)) renderer_.emplace(device_, wanted);
    return *renderer_;
  }

  void start() { stage_ = std::make_unique<Stage>(device_, file_); }

  /// Finds where things go, in as much of the run as can be had without a long wait.
  void rehearse() {
    constexpr double patience = 1;
    render::Framing framing;
    framing.include(stage_->subject());
    take_steps(1);  // It compiles the shaders.
    const detail::Stopwatch watch;
    do {
      take_steps(std::min<std::uint64_t>(file_.scene.steps / 12 + 1, steps()));
      framing.include(stage_->subject());
    } while (steps() < file_.scene.steps && watch.seconds() < patience);
    camera_ = camera_for(file_, framing);
    start();
  }

  Device device_;
  MotionFile file_;
  render::Camera camera_ = file_.scene.camera.value_or(render::Camera());
  std::unique_ptr<Stage> stage_;
  std::optional<render::Renderer> renderer_;
};

}  // namespace

std::unique_ptr<Player> play_motion(const Device& device, MotionFile file) {
  return std::make_unique<MotionPlayer>(device, std::move(file));
}

}  // namespace weft::formats
