// Gradients by the adjoint method. docs/fdtd-design.md is the manual.
#pragma once

#include <weft/fdtd/simulation.hpp>

namespace weft::fdtd {

/// The derivatives of a real objective by some results. Results that it does not depend on are left out.
struct Sensitivities {
  /// For each table by its name, the columns that matter, with a derivative for each row.
  std::map<std::string, Table, std::less<>> tables{};
  /// For a complex value, the real and the imaginary part are the derivatives by its own. These two are in the order of
  /// `Phasors::values` and `SMatrix::values`.
  std::map<std::string, std::vector<std::complex<double>>, std::less<>> phasors{};
  std::vector<std::complex<double>> s_parameters{};
};

/// The derivatives by the densities of each `Design`, by its shape's name.
using Gradient = std::map<std::string, Array<double>, std::less<>>;

/// A run that keeps what is needed to find the gradient of any objective of its spectra.
class DifferentiableRun {
 public:
  /// Runs the scene, which must have a `Design`. It takes no checkpoints. It throws if the observer stops it, and so
  /// does `gradient`. Both use the options.
  DifferentiableRun(const Device& device, Scene scene, RunOptions options = {});
  DifferentiableRun(DifferentiableRun&&) noexcept;
  DifferentiableRun& operator=(DifferentiableRun&&) noexcept;
  ~DifferentiableRun();

  const Scene& scene() const;
  const Results& results() const;

  /// Makes one adjoint run for each forward run that the objective depends on. All ranks of a team call it, and only
  /// rank 0 gives sensitivities and gets values.
  Gradient gradient(const Sensitivities& sensitivities);

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace weft::fdtd
