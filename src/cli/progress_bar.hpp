#pragma once

#include <chrono>
#include <weft/formats/job.hpp>

namespace weft::cli {

/// One line on the standard error, redrawn in place. It shows nothing unless both outputs are a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(const formats::Progress& progress);

  /// Makes room for a line of text.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_on_;
  bool is_shown_ = false;
  std::optional<std::string> stage_;
  Clock::time_point stage_start_;
  Clock::time_point last_drawn_;
};

}  // namespace weft::cli
