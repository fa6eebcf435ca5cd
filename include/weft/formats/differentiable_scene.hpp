#pragma once

#include <weft/fdtd.hpp>
#include <weft/formats/kept_results.hpp>

namespace weft::formats {

/// An `fdtd::DifferentiableRun` of a scene's file or value. Its errors have their places in the scene. One thread at a
/// time may use it.
class DifferentiableScene {
 public:
  /// Makes the forward run. `may_go_on` is asked several times a second, in that and in the adjoint runs.
  DifferentiableScene(const Device& device, const SceneSource& source, const std::function<bool()>& may_go_on);
  DifferentiableScene(DifferentiableScene&&) noexcept;
  DifferentiableScene& operator=(DifferentiableScene&&) noexcept;
  ~DifferentiableScene();

  const fdtd::Scene& scene() const;
  NamedResults results() const;

  /// Each starts with its place.
  std::vector<std::string> warnings() const;

  /// The sensitivities go by the names and the rows of `results`, so those of the S-parameters are a table too.
  fdtd::Gradient gradient(fdtd::Sensitivities sensitivities);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::formats
