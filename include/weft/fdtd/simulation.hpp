// Whatever takes a scene throws `InputError` if it is wrong, before any long work.
#pragma once

#include <functional>
#include <memory>
#include <weft/device.hpp>
#include <weft/fdtd/results.hpp>
#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// What a run needs.
struct Plan {
  Index cells{};  ///< The PML included.
  Point cell{};
  double time_step = 0;
  std::uint64_t steps = 0;  ///< For a run that ends by decay, the most.
  double device_bytes = 0;
  std::vector<Note> notes;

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
  std::uint64_t step = 0;
  const Plan& plan;
  double level = 1;  ///< As in `Results`.
  bool normalising = false;
};

/// Is called several times a second, and returns false to stop.
using Observer = std::function<bool(const Progress&)>;

/// Refuses what `run` refuses, and runs nothing.
Plan check(const Device& device, const Scene& scene);

/// Runs a scene to its end, after a normalising run if a monitor needs one. Throws `Error`, naming the step and the
/// place, if a field stops being finite or grows with no source.
Results run(const Device& device, const Scene& scene, const Observer& observer = {});

/// A scene that the caller steps. It makes no normalising run, so it has no result for a `Transmission`.
class Simulation {
 public:
  Simulation(const Device& device, const Scene& scene);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  const Plan& plan() const;
  std::uint64_t steps() const;

  /// Takes these steps whatever the scene's end, and waits for them. Throws as `run` does.
  void step(std::uint64_t count = 1);

  /// One frame of the fields as they are.
  Frames fields(const std::vector<Component>& components, const Region& region = {});

  /// What the monitors have so far.
  Results results();

 private:
  std::unique_ptr<class Stepper> stepper_;
};

}  // namespace weft::fdtd
