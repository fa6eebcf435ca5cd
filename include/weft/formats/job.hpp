#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <weft/device.hpp>
#include <weft/team.hpp>

namespace weft::formats {

struct JobOptions {
  /// The folder for the results. By default a scene's is NAME_results in the working folder, and a gprMax model's is
  /// its `#output_dir`, or else its own folder.
  std::optional<std::filesystem::path> out;
  /// In seconds, or with a unit. It replaces the file's.
  std::optional<std::string> duration;
  /// Each is KEY=VALUE. In a scene, KEY is a path such as `fdtd.sources[0].amplitude`, and VALUE is TOML or bare text.
  /// In a gprMax model, KEY is a command that comes once.
  std::vector<std::string> overrides;
  /// Of a gprMax model's B-scan.
  std::size_t traces = 1;

  /// These three are for FDTD. A checkpoint lies among the results until the run ends; a B-scan writes none.
  double checkpoint_every = 300;  ///< In seconds of wall time.
  bool resume = false;
  /// All its ranks open and run the job, and rank 0 writes the results. It must outlive the job.
  Team* team = nullptr;
};

struct Progress {
  std::string stage;  ///< Such as "trace 3 of 60"; often empty.
  std::uint64_t steps_done = 0;
  std::optional<std::uint64_t> steps;  ///< In all, if that is known.
  double items = 0;                    ///< That a step updates,
  std::string item_name;               ///< such as "cell".
  std::string detail;
};

/// Any of these may be left empty.
struct Reporter {
  std::function<void(std::string_view line)> say;
  std::function<void(std::string_view line)> warn;  ///< Each line starts with `file:line`.
  /// Is called several times a second. If it returns false the run stops, and its results are written as partial.
  std::function<bool(const Progress&)> progress;
};

struct Outcome {
  bool is_finished = false;
  std::filesystem::path folder;
  std::vector<std::string> files;
};

class Player;

/// What a file asks for. Bad input is an `InputError` whose place is `file:line`, and comes before any long work.
class Job {
 public:
  /// The file's ending says what it is: `.toml`, `.in`, `.gltf` or `.glb`.
  static std::unique_ptr<Job> open(const std::filesystem::path& file, const JobOptions& options = {});

  virtual ~Job() = default;

  /// What the file asks of a device.
  virtual DeviceOptions device_options() const { return {}; }

  /// Refuses what `run` refuses, and says what a run needs, also if that is too much for the device.
  virtual void check(const Device& device, const Reporter& reporter = {}) = 0;

  /// Writes all results under temporary names, and then renames them, so that a failure leaves earlier ones whole.
  /// Those of a run that was stopped have `.partial` before their endings.
  virtual Outcome run(const Device& device, const Reporter& reporter = {}) = 0;

  /// For a live view; see player.hpp. Of a B-scan, it shows the first trace.
  virtual std::unique_ptr<Player> play(const Device& device, const Reporter& reporter = {}) = 0;

  /// The file, and those that it names.
  virtual std::vector<std::filesystem::path> inputs() const = 0;
};

}  // namespace weft::formats
