#include "cli/viewer.hpp"

#include "base/stopwatch.hpp"
#include "cli/window.hpp"
#include "files/pictures/lettering.hpp"
#include "files/units.hpp"

namespace weft::cli {
namespace {

using formats::Path;

/// What a frame may spend on steps, and on drawing. A slow device plays slowly and coarsely, but answers keys.
constexpr double frame_budget = 0.04;
constexpr double look_interval = 0.2;
constexpr int line_height = 22;
constexpr int panel_height = 2 * line_height + 2;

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
        window_(file.filename().string() + " - weft", {1120, 660}) {
    watch_.follow(job.inputs());
    player_ = job.play(device, reporter);
  }

  void run() {
    for (double last = seconds_now(); obey(window_.take_input(idle_seconds()));) {
      const double now = seconds_now();
      if (!is_paused_) owed_steps_ += (now - last) * player_->pace();
      last = now;
      if (watch_.has_settled_change()) reload();
      if (!is_paused_ && owed_steps_ >= 1) {
        advance(static_cast<std::uint64_t>(std::clamp(frame_budget / step_seconds_, 1.0, std::floor(owed_steps_))));
        owed_steps_ -= std::floor(owed_steps_);
      }
      if (is_stale_ || (is_paused_ && is_draft_ && now > changed_at_ + look_interval)) draw();
      if (std::exchange(needs_showing_, false)) show();
    }
  }

 private:
  vec2u area() const { return {size_.x, max(size_.y, panel_height + 1U) - panel_height}; }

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
      needs_showing_ = true;
      return false;
    }
  }

  /// False to quit.
  bool obey(const Input& input) {
    const formats::Orbit before = orbit_;
    orbit_.turn -= 3 * input.turn;
    orbit_.shift -= input.shift / orbit_.zoom;
    orbit_.zoom = clamp(orbit_.zoom * pow(1.15F, input.zoom), 0.01F, 300.0F);
    for (const Input::Key key : input.keys) {
      if (key == Input::Key::quit) return false;
      if (key == Input::Key::home) orbit_ = {};
      if (key == Input::Key::pause) is_paused_ = !is_paused_;
      if (key == Input::Key::restart) is_stale_ = attempt([&] { player_->restart(); });
      if (key == Input::Key::step) advance(1);
      if (key == Input::Key::step) is_paused_ = true;
    }
    is_stale_ = is_stale_ || orbit_ != before || window_.size() != size_;
    needs_showing_ = needs_showing_ || input.is_exposed || !input.keys.empty();
    return true;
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
    if (!attempt([&] { picture_ = player_->draw((area() + coarseness - 1U) / coarseness, orbit_, is_draft_); }))
      is_paused_ = true;
    changed_at_ = seconds_now();
    const double seconds = changed_at_ - start;
    busy_seconds_ += seconds;
    if (is_draft_ && seconds > 2 * frame_budget) coarseness_ = min(coarseness_ + 1, 4U);
    if (is_draft_ && seconds < frame_budget / 3) coarseness_ = max(coarseness_ - 1, 1U);
    needs_showing_ = true;
  }

  void show() {
    constexpr size_t most_lines = 4;
    const std::string state = fmt::format("{} at step {}", is_paused_ ? "paused" : "running", player_->steps());
    std::string contents;
    attempt([&] { contents = player_->contents(); });
    Words problem = formats::split_lines(problem_);
    problem.resize(problem_.empty() ? 0 : std::min(problem.size(), most_lines));

    const int width = static_cast<int>(size_.x);
    const int problem_height = line_height * static_cast<int>(problem.size());
    formats::Image panel(width, problem_height + panel_height, {240, 241, 243});
    panel.fill(0, 0, width, problem_height, {255, 205, 198});
    int y = line_height / 2 + 1;
    for (const std::string_view line : problem) {
      // An excerpt's mark must stand under its column.
      formats::draw_text(panel, 10, y, line, {.pitch = line.starts_with("  ") ? 9.0 : 0.0});
      y += line_height;
    }
    formats::draw_text(
        panel, 10, y,
        fmt::format("{}, {}    {} a step on {}    {}", state, formats::quantity_text(player_->time(), "s"),
                    formats::quantity_text(step_seconds_, "s", 3), to_string(device_.info().kind), contents),
        {16});
    formats::draw_text(panel, 10, y + line_height,
                       "Space: pause    S: one step    R: restart    drag or arrows: orbit    right drag: shift    "
                       "wheel, + or -: zoom    H: first view    Q: quit",
                       {14});
    window_.show(picture_, area(), panel,
                 formats::valid_utf8(fmt::format("{} - {}{} - weft", file_.filename().string(), state,
                                                 problem_.empty() ? "" : " - error")));
  }

  const Path& file_;
  const formats::JobOptions& options_;
  const Device& device_;
  const formats::Reporter& reporter_;
  Window window_;
  Watch watch_;
  std::unique_ptr<formats::Player> player_;
  std::string problem_;

  formats::Orbit orbit_;
  bool is_paused_ = false;
  double owed_steps_ = 0;
  double step_seconds_ = frame_budget;
  double busy_seconds_ = 0;  ///< In the last frame.

  render::Picture picture_{1, 1, {0}};
  vec2u size_;
  u32 coarseness_ = 1;
  double changed_at_ = 0;
  bool is_draft_ = true;
  bool is_stale_ = true;
  bool needs_showing_ = false;
};

}  // namespace

void weft_view(const Path& file, const formats::JobOptions& options, formats::Job& job, const Device& device,
               const formats::Reporter& reporter) {
  Viewer(file, options, job, device, reporter).run();
}

}  // namespace weft::cli
