#include "cli/viewer.hpp"

#include <imgui.h>

#include <weft/window.hpp>

#include "base/stopwatch.hpp"
#include "files/units.hpp"

namespace weft::cli {
namespace {

using formats::Path;

/// What a frame may spend on steps, and on drawing. A slow device plays slowly and coarsely, but answers keys.
constexpr double frame_budget = 0.04;
constexpr double look_interval = 0.2;
constexpr u32 longest_side = 8192;

double seconds_now() {
  static const detail::Stopwatch watch;
  return watch.seconds();
}

/// Tells when files have changed and then stayed as they are for a moment, since a save may take several writes.
class Watch {
 public:
  void follow(const std::vector<Path>& files) {
    for (const Path& file : files) stamps_.try_emplace(file, stamp_of(file));
  }

  bool has_settled_change() {
    if (seconds_now() < next_look_) return false;
    next_look_ = seconds_now() + look_interval;
    bool has_changed = false;
    for (auto& [file, stamp] : stamps_) {
      const Stamp now = stamp_of(file);
      has_changed = has_changed || now != stamp;
      stamp = now;
    }
    return std::exchange(is_changing_, has_changed) && !has_changed;
  }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  static Stamp stamp_of(const Path& file) {
    std::error_code missing;
    return {std::filesystem::last_write_time(file, missing), std::filesystem::file_size(file, missing)};
  }

  std::map<Path, Stamp> stamps_;
  double next_look_ = 0;
  bool is_changing_ = false;
};

class Viewer {
 public:
  Viewer(const Path& file, const formats::JobOptions& options, formats::Job& job, const Device& device,
         const formats::Reporter& reporter)
      : file_(file),
        options_(options),
        device_(device),
        reporter_(reporter),
        window_(device, {.title = formats::valid_utf8(file.filename().string()) + " - weft", .size = {1120, 660}}) {
    watch_.follow(job.inputs());
    player_ = job.play(device, reporter);
  }

  void run() {
    for (double last = seconds_now(); window_.next_frame(idle_seconds());) {
      obey(window_.input());
      const double now = seconds_now();
      if (!is_paused_) owed_steps_ += (now - last) * player_->pace();
      last = now;
      if (watch_.has_settled_change()) reload();
      if (!is_paused_ && owed_steps_ >= 1) {
        advance(static_cast<std::uint64_t>(std::clamp(frame_budget / step_seconds_, 1.0, std::floor(owed_steps_))));
        owed_steps_ -= std::floor(owed_steps_);
      }
      if (is_stale_ || (is_paused_ && is_draft_ && now > changed_at_ + look_interval)) draw();
      show();
    }
  }

 private:
  double idle_seconds() const {
    if (is_stale_) return 0;
    return is_paused_ ? look_interval / 2
                      : std::min((1 - owed_steps_) / player_->pace() - busy_seconds_, look_interval);
  }

  /// A failure is told, and the window stays.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      if (problem_ != error.what()) reporter_.warn(error.what());
      problem_ = error.what();
      return false;
    }
  }

  /// Letters go by what they type, so that they are right on any keyboard.
  void obey_character(char32_t character) {
    const auto is_one_of = [character](std::u32string_view some) { return some.find(character) != some.npos; };
    if (is_one_of(U"qQ")) window_.close();
    if (is_one_of(U"hH")) orbit_ = {};
    if (is_one_of(U"rR")) restart();
    if (is_one_of(U"sS.")) step_once();
    if (is_one_of(U"+=-")) zoom(character == U'-' ? -1 : 1);
  }

  void obey(const WindowInput& input) {
    constexpr f32 nudge = 0.12F;
    const formats::Orbit before = orbit_;
    const vec2f in_heights = vec2f(1, -1) / static_cast<f32>(window_.size().y);
    orbit_.turn -= 3 * input.drags[0] * in_heights;
    orbit_.shift -= input.drags[1] * in_heights / orbit_.zoom;
    zoom(input.wheel.y);
    const auto strokes = [&](Key key) {
      return static_cast<f32>(std::ranges::count(input.pressed, key) + std::ranges::count(input.repeated, key));
    };
    orbit_.turn -= nudge * vec2f(strokes(Key::right) - strokes(Key::left), strokes(Key::up) - strokes(Key::down));
    if (input.was_pressed(Key::escape)) window_.close();
    if (std::ranges::count(input.pressed, Key::space) % 2 == 1) is_paused_ = !is_paused_;
    for (const char32_t character : input.typed) obey_character(character);
    is_stale_ = is_stale_ || orbit_ != before || window_.size() != size_;
  }

  void zoom(f32 notches) { orbit_.zoom = clamp(orbit_.zoom * pow(1.15F, notches), 0.01F, 300.0F); }
  void restart() {
    is_stale_ = attempt([&] { player_->restart(); });
  }

  void step_once() {
    advance(1);
    is_paused_ = true;
  }

  void reload() {
    problem_.clear();
    is_stale_ = true;
    // What is wrong may be that a file beside it is missing.
    watch_.follow({std::filesystem::absolute(file_).parent_path()});
    attempt([&] {
      const std::unique_ptr<formats::Job> job = formats::Job::open(file_, options_);
      watch_ = {};
      watch_.follow(job->inputs());
      player_ = job->play(device_, {.warn = reporter_.warn});
      owed_steps_ = 0;
      reporter_.say("reloaded " + file_.string());
    });
  }

  void advance(std::uint64_t steps) {
    const double start = seconds_now();
    if (!attempt([&] { player_->take_steps(steps); })) is_paused_ = true;
    const double each = (seconds_now() - start) / static_cast<double>(steps);
    // The first step's time is mostly that of compiling, so the mean starts again after so great a fall.
    step_seconds_ = each < step_seconds_ / 4 ? each : std::lerp(step_seconds_, each, 0.2);
    busy_seconds_ = seconds_now() - start;
    is_stale_ = true;
  }

  /// A draft while anything changes, and the full picture once it rests.
  void draw() {
    is_draft_ = std::exchange(is_stale_, false);
    size_ = window_.size();
    const double start = seconds_now();
    const u32 coarseness = is_draft_ ? coarseness_ : 1;
    const vec2u drawn = min((size_ + coarseness - 1U) / coarseness, longest_side);
    const auto draw_into_window = [&] {
      Commands commands(device_, Compiling::together);
      window_.draw(commands, player_->record_picture(commands, drawn, orbit_, is_draft_), drawn);
      commands.submit();
      device_.wait();
      contents_ = player_->contents();
    };
    if (!attempt(draw_into_window)) is_paused_ = true;
    changed_at_ = seconds_now();
    const double seconds = changed_at_ - start;
    busy_seconds_ += seconds;
    if (is_draft_ && seconds > 2 * frame_budget) coarseness_ = min(coarseness_ + 1, 4U);
    if (is_draft_ && seconds < frame_budget / 3) coarseness_ = max(coarseness_ - 1, 1U);
  }

  void show_panel(const std::string& state) {
    constexpr size_t most_lines = 4;
    const ImVec2 whole = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({0, whole.y}, ImGuiCond_Always, {0, 1});
    ImGui::SetNextWindowSize({whole.x, 0});
    ImGui::Begin("state", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav);
    const Words problem = problem_.empty() ? Words() : formats::split_lines(problem_);
    for (const std::string_view line : std::span(problem).first(std::min(problem.size(), most_lines)))
      ImGui::TextColored({1, 0.55F, 0.5F, 1}, "%s", formats::valid_utf8(line).c_str());
    if (ImGui::SmallButton(is_paused_ ? "Play ###pause" : "Pause###pause")) is_paused_ = !is_paused_;
    ImGui::SameLine();
    if (ImGui::SmallButton("Step")) step_once();
    ImGui::SameLine();
    if (ImGui::SmallButton("Restart")) restart();
    ImGui::SameLine();
    ImGui::TextUnformatted(
        fmt::format("{}, {}    {} a step on {}    {}", state, formats::quantity_text(player_->time(), "s"),
                    formats::quantity_text(step_seconds_, "s", 3), to_string(device_.info().kind), contents_)
            .c_str());
    ImGui::TextDisabled("%s",
                        "Space: pause    S: one step    R: restart    drag or arrows: orbit    right drag: shift    "
                        "wheel, + or -: zoom    H: first view    Q: quit");
    ImGui::End();
  }

  void show() {
    const std::string state = fmt::format("{} at step {}", is_paused_ ? "paused" : "running", player_->steps());
    show_panel(state);
    Commands commands(device_);
    window_.present(commands);
    window_.set_title(formats::valid_utf8(
        fmt::format("{} - {}{} - weft", file_.filename().string(), state, problem_.empty() ? "" : " - error")));
  }

  const Path& file_;
  const formats::JobOptions& options_;
  const Device& device_;
  const formats::Reporter& reporter_;
  Window window_;
  Watch watch_;
  std::unique_ptr<formats::Player> player_;
  std::string problem_;
  std::string contents_;

  formats::Orbit orbit_;
  bool is_paused_ = false;
  double owed_steps_ = 0;
  double step_seconds_ = frame_budget;
  double busy_seconds_ = 0;  ///< In the last frame.

  vec2u size_;
  u32 coarseness_ = 1;
  double changed_at_ = 0;
  bool is_draft_ = true;
  bool is_stale_ = true;
};

}  // namespace

void weft_view(const Path& file, const formats::JobOptions& options, formats::Job& job, const Device& device,
               const formats::Reporter& reporter) {
  Viewer(file, options, job, device, reporter).run();
}

}  // namespace weft::cli
