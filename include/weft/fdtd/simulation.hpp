// Whatever takes a scene throws `InputError` if it is wrong, before any long work.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <weft/device.hpp>
#include <weft/fdtd/prepared_scene.hpp>
#include <weft/fdtd/results.hpp>
#include <weft/team.hpp>

namespace weft::fdtd {

/// What a run needs.
struct Plan {
  Index cells{};  ///< Those that are stepped, the PML included. A mirror halves them.
  Point cell{};   ///< On a graded axis, the smallest.
  double time_step = 0;
  std::uint64_t steps = 0;  ///< For a run that ends by decay, the most.
  double device_bytes = 0;  ///< On this rank.
  std::size_t slabs = 1;    ///< That this rank's share of the grid is split into.
  std::vector<Note> notes;
  double result_bytes = 0;  ///< The main memory that the monitors and their results take besides, roughly.
  /// On a graded axis, the coordinates of the grid's planes from one face of the domain to the other.
  std::array<std::vector<double>, 3> planes{};
  /// There is one for each excited port, wave vector of a band diagram, or frequency of a tilted wave in a periodic
  /// cell. `steps` is for each.
  std::size_t runs = 1;
  /// The most steps that the device takes for each trip of the fields through its memory. It changes no result.
  std::size_t block_steps = 1;
  /// The runs of a `Series` or of ports that step together, this one included. It changes no result.
  std::size_t runs_together = 1;

  double cell_count() const {
    return static_cast<double>(cells[0]) * static_cast<double>(cells[1]) * static_cast<double>(cells[2]);
  }
};

/// A scene does not fit on the device. Its plan counts the fields and the PML, and may leave out the rest.
class TooLarge : public InputError {
 public:
  TooLarge(const std::string& problem, Plan plan)
      : InputError("size", problem), plan_(std::make_shared<Plan>(std::move(plan))) {}

  const Plan& plan() const { return *plan_; }

 private:
  std::shared_ptr<const Plan> plan_;
};

struct Progress {
  std::uint64_t steps_done = 0;
  const Plan& plan;
  double level = 1;             ///< As in `Results`.
  bool is_normalizing = false;  ///< Whether this is the run that a `Transmission` needs first.
  std::size_t run = 0;          ///< Which of `Plan::runs` this is. Each counts its steps from 0.
};

/// Is called several times a second, and returns false to stop.
using Observer = std::function<bool(const Progress&)>;

/// A run's whole state on the disk, from which it goes on to the same bits. A checkpoint that cannot be written leaves
/// the one before whole, and the run goes on, with a note in its results.
struct Checkpoints {
  std::filesystem::path file;  ///< In a team, each rank adds its number.
  double every = 300;          ///< In seconds of wall time. A run also writes one when it is stopped.
  /// Whether to start from the file, if there is one. It must be of the same scene, and split in the same way.
  bool resume = false;
  /// Is called several times a second, and returns true for a checkpoint ahead of its time.
  std::function<bool()> is_wanted{};
  /// Gets that note at once.
  std::function<void(const Note&)> on_failure{};
};

struct RunOptions {
  Observer observer{};
  /// Splits the grid over its ranks, which all have the same scene and options. Only rank 0 gets the monitors' results.
  Team* team = nullptr;
  std::optional<Checkpoints> checkpoints{};
  /// A grid is split so that no buffer is larger than this, or than the device allows. It changes no result.
  double max_buffer_bytes = infinity;
  /// Main memory that the caller will need for the results. It counts in `Plan::result_bytes`, which must fit.
  double reserved_bytes = 0;
};

/// Refuses what `run` refuses, and runs nothing.
Plan check(const Device& device, const Scene& scene, const RunOptions& options = {});
Plan check(const Device& device, const PreparedScene& scene, const RunOptions& options = {});

/// Runs a scene to its end, after a normalising run if a monitor needs one. Throws `Error`, naming the step and the
/// place, if a field stops being finite or grows with no source.
Results run(const Device& device, const Scene& scene, const RunOptions& options = {});
Results run(const Device& device, const PreparedScene& scene, const RunOptions& options = {});

/// Several runs, such as the traces of a B-scan or a sweep of a material. They count from 0.
struct Series {
  std::size_t count = 0;
  /// It may be called ahead of a run's turn, and more than once. The scene must last until the next call of this or of
  /// `take`, so one `PreparedScene` can serve all runs.
  std::function<const PreparedScene&(std::size_t run)> scene_of;
  /// It gets the results of each run in order. After those of a run that was stopped, the series ends.
  std::function<void(std::size_t run, Results results)> take;
  std::function<RunOptions(std::size_t run)> options_of{};
};

/// Gives each run the results and the errors that it has alone. Small runs that have one grid, PML and duration step
/// together, and the observer and the checkpoints are then those of the first that has not ended.
void run(const Device& device, const Series& series);

/// Checks all the scenes, and then runs them as a `Series`. An error names its scene, as in `scenes[2].cell`. If the
/// observer stops a run, the results end with those of that run.
std::vector<Results> run_all(const Device& device, std::span<const Scene> scenes, const Observer& observer = {});

/// Whether a file starts as a checkpoint does, or as one that was cut off while it was written.
bool is_checkpoint(const std::filesystem::path& file);

/// Whether `run` would go on from a checkpoint: the options say to resume, and their file is of this scene. All ranks
/// of a team call it.
bool can_resume(const Device& device, const Scene& scene, const RunOptions& options);
bool can_resume(const Device& device, const PreparedScene& scene, const RunOptions& options);

/// For when a run's results are safe on the disk. All ranks of a team call it.
void remove_checkpoints(const std::filesystem::path& file, Team* team = nullptr);

/// A scene that the caller steps. It makes no normalising run, so it has no result for a `Transmission`. As it has no
/// end, its spectra take in all the steps so far, whatever the sources are. Of the ports that `SParameters` names,
/// it excites the first.
class Simulation {
 public:
  Simulation(const Device& device, const Scene& scene);
  Simulation(const Device& device, const PreparedScene& scene);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  const Plan& plan() const;
  std::uint64_t steps() const;

  /// Takes these steps whatever the scene's end, and waits for them. Throws as `run` does.
  void take_steps(std::uint64_t count);

  /// One frame of the fields as they are.
  Frames fields(const std::vector<Component>& components, const Region& region = {});

  /// What the monitors have so far.
  Results results();

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace weft::fdtd
