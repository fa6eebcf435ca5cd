#pragma once

#include "fdtd/solver/slab.hpp"

namespace weft::fdtd {

/// Steps the two slabs of a subdomain under a Bloch vector, with the terms of periodic/seam_terms.cpp.
class BlochSeam {
 public:
  /// `parts` are the slabs of the real and of the imaginary part.
  BlochSeam(const Device& device, const Model& model, const SeamTerms& terms, std::array<Slab*, 2> parts);

  /// As `Slab::record_step`.
  void record_step(Commands& commands, u64 state, u32 row) const;

 private:
  struct Matrix {
    Matrix(const Device& device, const SeamMatrix& given);
    void record(Commands& commands, const std::array<View<f32>, 2>& from, const std::array<View<f32>, 2>& to) const;

    Buffer<CoupledEdge> nodes;
    Buffer<SeamTerm> terms;
  };

  std::array<Slab*, 2> parts_;
  Matrix magnetic_;
  Matrix electric_;
  Matrix couplings_;
  std::vector<Buffer<f32>> probes_;  ///< Where a probe reads H, these hold each part's samples during a step.
};

}  // namespace weft::fdtd
