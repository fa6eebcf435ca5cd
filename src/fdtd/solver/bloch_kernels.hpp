// Adds a sparse complex matrix times one complex field to another. periodic/seam_terms.cpp says what for.
#pragma once

#include "fdtd/solver/seam.hpp"

namespace weft::fdtd {

struct SeamLayout {
  Storage<CoupledEdge> nodes;
  Storage<SeamTerm> terms;
  Storage<f32> from_real;
  Storage<f32> from_imaginary;
  MutStorage<f32> to_real;
  MutStorage<f32> to_imaginary;
};

inline void seam_kernel(SeamLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.nodes.size()) return;
  const CoupledEdge node = res.nodes[ctx.global_id.x];
  vec2f sum;
  for (u32 k = node.first_term; k < node.term_end; ++k) {
    const SeamTerm term = res.terms[k];
    sum += res.from_real[term.source] * term.weight +
           res.from_imaginary[term.source] * vec2f(-term.weight.y, term.weight.x);
  }
  res.to_real[node.offset] += sum.x;
  res.to_imaginary[node.offset] += sum.y;
}

inline constexpr Compute<seam_kernel, 64> add_seam_terms;

}  // namespace weft::fdtd
