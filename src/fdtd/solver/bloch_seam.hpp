#pragma once

#include "fdtd/solver/seam.hpp"
#include "fdtd/solver/slab.hpp"

namespace weft::fdtd {

/// Steps the two slabs of a model that has a Bloch phase, and gives that phase to all that crosses their faces.
class BlochSeam {
 public:
  /// The model must still have its coefficients.
  BlochSeam(const Device& device, const Model& model);

  /// As `step_slabs`.
  void record_steps(Commands& commands, std::deque<Slab>& parts, Batch steps, u32 row) const;

 private:
  using Rows = std::map<u32, std::vector<SeamTerm>>;

  struct Matrix {
    void record(Commands& commands, const std::array<View<f32>, 2>& from, const std::array<View<f32>, 2>& to) const;

    Buffer<CoupledEdge> nodes;
    Buffer<SeamTerm> terms;
  };

  static Matrix upload(const Device& device, const Rows& rows);
  static Rows curl_rows(const Model& model, Field field);
  static Rows coupling_rows(const Model& model);

  Matrix magnetic_;
  Matrix electric_;
  Matrix couplings_;
  std::vector<Buffer<f32>> probes_;  ///< Where a probe reads H, these hold each part's samples during a step.
};

}  // namespace weft::fdtd
