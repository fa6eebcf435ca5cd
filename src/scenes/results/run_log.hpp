#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>

#include "scenes/results/output_folder.hpp"

namespace weft::formats {

/// What every kind of job tells its user, on the way and in summary.json.
class RunLog {
 public:
  struct Totals {
    std::uint64_t steps = 0;
    double seconds = 0;
    bool is_finished = true;
    std::string speed;  ///< For the user to read, such as "3 Gcell/s".
  };

  RunLog(DeviceInfo device, const Reporter& reporter) : device_(std::move(device)), reporter_(reporter) {}

  const DeviceInfo& device() const { return device_; }

  void say(std::string_view label, std::string_view text) const;
  void say_memory(double bytes) const;

  /// Each warning is given once.
  void warn(const std::string& place, const std::string& text);

  /// The same for a line that is a warning already.
  void pass_on(const std::string& line);
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// False if the run should stop.
  bool goes_on(const Progress& progress) const { return !reporter_.progress || reporter_.progress(progress); }

  bool wants_checkpoint() const { return reporter_.wants_checkpoint && reporter_.wants_checkpoint(); }

  /// Opens a folder whose warnings come here.
  std::unique_ptr<OutputFolder> open_folder(const Path& folder, ResultOwner owner);

  /// Returns the text of summary.json for results that are in no folder.
  std::string summary(const Totals& totals, const nlohmann::ordered_json& details) const;

  /// Adds summary.json, with the members of `details`, and commits the folder. `elsewhere` are the run's files in other
  /// folders, relative to this one.
  Outcome finish(OutputFolder& folder, const Totals& totals, const nlohmann::ordered_json& details,
                 const std::vector<std::string>& elsewhere = {}) const;

 private:
  std::string summary(const Totals& totals, const nlohmann::ordered_json& details,
                      const std::vector<std::string>* files) const;

  DeviceInfo device_;
  const Reporter& reporter_;
  std::vector<std::string> warnings_;
  std::set<std::string> warned_;
};

}  // namespace weft::formats
