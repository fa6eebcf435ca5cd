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
  /// its own folder, from which `#output_dir` takes all but the snapshots and the geometry views.
  std::optional<std::filesystem::path> out;
  /// In seconds, or with a unit. It replaces the file's.
  std::optional<std::string> duration;
  /// Each is KEY=VALUE. In a scene, KEY is a path such as `fdtd.sources[0].amplitude`, and VALUE is TOML or bare text.
  /// In a gprMax model, KEY is a command that comes once.
  std::vector<std::string> overrides;
  /// Of a B-scan, for which an FDTD scene or a gprMax model runs so many times.
  std::size_t traces = 1;

  /// The rest are for FDTD. A checkpoint lies among the results until the run ends. A run that finds one is refused,
  /// unless it is to resume it or to discard it. A B-scan that resumes also keeps its finished traces.
  double checkpoint_every = 300;  ///< In seconds of wall time.
  bool resume = false;
  /// All its ranks open and run the job, and rank 0 writes the results. It must outlive the job.
  Team* team = nullptr;
  bool discard_checkpoint = false;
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
  /// Is called several times a second in an FDTD run, and returns true for a checkpoint ahead of its time.
  std::function<bool()> wants_checkpoint{};
};

struct Outcome {
  bool is_finished = false;
  std::filesystem::path folder;
  std::vector<std::string> files;                     ///< Relative to the folder.
  std::optional<std::filesystem::path> checkpoint{};  ///< From which a run that was stopped can resume.
};

class Player;

/// What a file asks for. Bad input is an `InputError` whose place is `file:line`, and comes before any long work.
class Job {
 public:
  /// The file's extension says what it is: `.toml`, `.in`, `.gltf` or `.glb`.
  static std::unique_ptr<Job> open(const std::filesystem::path& file, const JobOptions& options = {});

  virtual ~Job() = default;

  /// What the file asks of a device.
  virtual DeviceOptions device_options() const { return {}; }

  /// Whether a run writes checkpoints.
  virtual bool has_checkpoints() const { return false; }

  /// Refuses what `run` refuses, other runs in the folder and their checkpoints aside. It says what a run needs, also
  /// if that is too much for the device.
  virtual void check(const Device& device, const Reporter& reporter = {}) = 0;

  /// Writes all results under temporary names, and then renames them, so that a failure leaves earlier ones whole.
  /// Those of a run that was stopped have `.partial` before their extensions. It removes the unchanged results of the
  /// file's earlier run, and never replaces or removes a file of the user's. A B-scan writes each trace as it ends.
  virtual Outcome run(const Device& device, const Reporter& reporter = {}) = 0;

  /// For a live view; see player.hpp. Of a B-scan, it shows the first trace.
  virtual std::unique_ptr<Player> play(const Device& device, const Reporter& reporter = {}) = 0;

  /// The file, and those that it names.
  virtual std::vector<std::filesystem::path> inputs() const = 0;
};

}  // namespace weft::formats
