// A world that is stepped by hand. A handle is one number, with its serial in the upper half.
#pragma once

#include "guarded.hpp"
#include "scenes.hpp"

namespace weft::python {

using GuardedWorld = Guarded<formats::LiveWorld>;
using Handles = nb::ndarray<const u64, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A row of floats for each body or each query.
template <long Columns>
using Rows = nb::ndarray<const f32, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

inline u64 number_of(rigid::BodyId body) { return u64{body.serial} << 32 | body.index; }
inline rigid::BodyId body_of(u64 number) { return {static_cast<u32>(number), static_cast<u32>(number >> 32)}; }

template <long Columns>
vec3f vector_in(const Rows<Columns>& rows, std::size_t row, std::size_t first) {
  return {rows(row, first), rows(row, first + 1), rows(row, first + 2)};
}

/// From a position and a quaternion.
template <long Columns>
rigid::Pose pose_in(const Rows<Columns>& rows, std::size_t row) {
  return {vector_in(rows, row, 0), {rows(row, 3), rows(row, 4), rows(row, 5), rows(row, 6)}};
}

void bind_world_bodies(nb::class_<GuardedWorld>& world);
void bind_world_deformables(nb::class_<GuardedWorld>& world);
void bind_world_agents(nb::class_<GuardedWorld>& world);
void bind_world_queries(nb::class_<GuardedWorld>& world);

}  // namespace weft::python
