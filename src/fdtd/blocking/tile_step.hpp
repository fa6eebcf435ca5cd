// What the kernels that step a tile share. tile.hpp describes the method, and yee.hpp has the equations. They take in
// media, sources and the PML. They leave out poles and the sparse passes, for which see stepwise_region.hpp.
#pragma once

#include "fdtd/blocking/tile.hpp"
#include "fdtd/solver/quad_step.hpp"

namespace weft::fdtd {

struct BlockShape {
  vec3u halo;  ///< In quads.
  u32 steps;
  vec3f interior_scale;  ///< Unless the grid is graded, the scales of all derivatives in interior tiles.
  u32 signals_in_row;
};

/// The sources' currents in a 3D block. A march has no registers or time for the loops over their terms, so a dispatch
/// before it adds them up.
struct SummedCurrents {
  Uniform<vec2u> media;      ///< The first medium that has sources, and how many follow from there up to the last.
  Storage<QuadVector> sums;  ///< It has those media for each step of the block.

  vec4f at(u32 code, u32 level, u32 component) const {
    const u32 place = (code & ~has_currents) - media->x;
    return place < media->y ? sums[level * media->y + place][component] : vec4f();
  }
};

struct BlockLayout {
  Constant<bool> is_graded;
  Uniform<BlockShape> block;
  StepInputs inputs;  ///< They are those of the block's first step.
  FieldTables electric;
  FieldTables magnetic;
  SummedCurrents electric_currents;
  SummedCurrents magnetic_currents;
  Storage<Tile> tiles;
  Storage<vec4f> old_e;
  Storage<vec4f> old_h;
  MutStorage<vec4f> new_e;
  MutStorage<vec4f> new_h;
};

/// A quad in registers.
struct Quad {
  QuadVector e;
  QuadVector h;
  u32 electric_code;
  u32 magnetic_code;
};

/// A quad's place in the grid and in its block.
struct QuadStep {
  vec3u at;
  u32 level;  ///< The number of steps that the block has taken before this one.
  bool is_owned;
};

/// The values of one field that the invocations of a workgroup need from their neighbours on x and y.
template <Mode M, u32 Threads, u32 Rows>
struct Neighbours {
  std::array<std::array<std::array<f32, Threads>, dimensions(M) - 1>, Rows> on_x;
  std::array<std::array<vec4f, Threads>, dimensions(M) - 1> on_y;
};

template <Mode M, bool IsInterior>
using TileMemory =
    std::array<Neighbours<M, tile_capacity(M, IsInterior).threads, tile_capacity(M, IsInterior).rows_each>, 2>;

/// One invocation's part in stepping a tile. It has `rows` neighbouring quads of one column, and the invocations fill
/// the tile's rows one after the other. A `Psi` gives a reference to a quad's ψ for each slot.
template <Mode M, bool IsInterior>
class TileWorker {
 public:
  static constexpr u32 threads = tile_capacity(M, IsInterior).threads;
  static constexpr u32 rows = tile_capacity(M, IsInterior).rows_each;

  TileWorker(const BlockLayout& res, const Tile& tile, u32 thread, TileMemory<M, IsInterior>& memory)
      : res_(res),
        packing_(res.inputs.step->packing),
        memory_(memory),
        tile_(tile),
        thread_(thread),
        width_(tile.size.x + 2 * res.block->halo.x),
        place_(thread % width_, thread / width_ * rows),
        x_((tile.origin.x + place_.x) % packing_.size.x) {}

  u32 x() const { return x_; }

  /// Rows beyond the halo repeat its last one, so that they load nothing new.
  u32 y(u32 row) const {
    return (tile_.origin.y + min(place_.y + row, tile_.size.y + 2 * res_.block->halo.y - 1)) % packing_.size.y;
  }

  bool owns(u32 row) const { return all(less_than(place_ + vec2u(0, row) - res_.block->halo.xy(), tile_.size.xy())); }

  QuadVector load_e(vec3u at) const { return load<M, Field::electric>(res_.old_e, packing_, packing_.index(at)); }

  /// Returns a quad whose E has been loaded already.
  Quad load_quad(vec3u at, const QuadVector& e) const {
    const u32 index = packing_.index(at);
    return {e, load<M, Field::magnetic>(res_.old_h, packing_, index), code_at(res_.electric, index),
            code_at(res_.magnetic, index)};
  }

  template <class Psi>
  void load_psi(vec3u at, const Psi& psi) const {
    for_psi(
        at, [&](PsiPlace place) { psi(place.slot) = res_.old_e[place.index]; },
        [&](PsiPlace place) { psi(place.slot) = res_.old_h[place.index]; });
  }

  /// Stores a quad at the end of the block.
  template <class Psi>
  void store_quad(vec3u at, const Quad& quad, const Psi& psi) const {
    store<M, Field::electric>(res_.new_e, packing_, packing_.index(at), quad.e);
    store<M, Field::magnetic>(res_.new_h, packing_, packing_.index(at), quad.h);
    for_psi(
        at, [&](PsiPlace place) { res_.new_e[place.index] = psi(place.slot); },
        [&](PsiPlace place) { res_.new_h[place.index] = psi(place.slot); });
    check_finite(quad.e, {at, res_.block->steps - 1, true});
  }

  /// Gives the neighbours field `F` of one row. A barrier must follow.
  template <Field F>
  void publish(u32 row, const QuadVector& values) const {
    Neighbours<M, threads, rows>& own = memory_[static_cast<u32>(F)];
    const u32 first_lane = IsInterior || x_ != 0 ? 0 : packing_.first_lane;
    for_components_across<M, F, 0>([&]<u32 C>() {
      own.on_x[row][place_across<M, 0, C>][thread_] =
          F == Field::electric ? lane_of(values[C], first_lane) : values[C].w;
    });
    if (row != (F == Field::electric ? 0 : rows - 1)) return;
    for_components_across<M, F, 1>([&]<u32 C>() { own.on_y[place_across<M, 1, C>][thread_] = values[C]; });
  }

  /// Returns E in the row above the invocation's own ones, or h in the row below them.
  template <Field F>
  QuadVector next_row() const {
    QuadVector values{};
    for_components_across<M, F, 1>(
        [&]<u32 C>() { values[C] = memory_[static_cast<u32>(F)].on_y[place_across<M, 1, C>][neighbour<F>(width_)]; });
    return values;
  }

  /// Takes field `F` of a quad through a step. It is given the other field in the next quads on y and z.
  template <Field F, class Psi>
  void step(Quad& quad, u32 row, QuadStep where, const QuadVector& on_y, const QuadVector& on_z, const Psi& psi) const {
    if constexpr (F == Field::electric) {
      const Differences d = differences<Field::magnetic>(row, quad.h, on_y, on_z);
      update<F>(quad.e, res_.electric, quad.electric_code, where, d, psi);
    } else {
      const Differences d = differences<Field::electric>(row, quad.e, on_y, on_z);
      update<F>(quad.h, res_.magnetic, quad.magnetic_code, where, d, psi);
    }
  }

 private:
  /// An index that is known only at run time would move the vector from registers to memory.
  static f32 lane_of(vec4f values, u32 lane) {
    return lane == 0 ? values.x : lane == 1 ? values.y : lane == 2 ? values.z : values.w;
  }

  /// E is read forward, and h backward. At the edge of the halo this gives some other invocation, which spoils only
  /// the halo.
  template <Field F>
  u32 neighbour(u32 distance) const {
    return F == Field::electric ? min(thread_ + distance, threads - 1) : max(thread_, distance) - distance;
  }

  template <Field F>
  Differences differences(u32 row, const QuadVector& here, const QuadVector& on_y, const QuadVector& on_z) const {
    Differences d{};
    for_components_across<M, F, 0>([&]<u32 C>() {
      const f32 next = memory_[static_cast<u32>(F)].on_x[row][place_across<M, 0, C>][neighbour<F>(1)];
      d[0][C] = (F == Field::electric ? vec4f(here[C].y, here[C].z, here[C].w, next)
                                      : shifted_backward(packing_, here[C], next, IsInterior ? 1 : x_)) -
                here[C];
    });
    for_components<M, F>([&]<u32 C>() {
      d[1][C] = fast::add(on_y[C], -here[C]);
      d[2][C] = fast::add(on_z[C], -here[C]);
    });
    return d;
  }

  template <Field F, class Psi>
  void update(QuadVector& values, const FieldTables& tables, u32 code, QuadStep where, const Differences& d,
              const Psi& psi) const {
    const Step& first = *res_.inputs.step;
    QuadVector curls = empty_sum(first);
    if (IsInterior && !res_.is_graded) {
      for_axes<dimensions(M)>(
          [&]<u32 A>() { add_derivatives<M, F, A>(curls, vec4f(res_.block->interior_scale[A]), d); });
    } else {
      curls = curl<M, F>(
          tables, first, where.at, d, !IsInterior, [&](PsiPlace place) { return psi(place.slot); },
          [&](PsiPlace place, vec4f value) { psi(place.slot) = value; });
    }
    const u32 first_signal = first.first_signal + where.level * res_.block->signals_in_row;
    values = apply_curl<M, F>(
        tables, first, code, values, curls,
        [&]<u32 C>() {
          if (M != Mode::full || !tables.has_sources)
            return source_currents<C>(res_.inputs, tables, code, first_signal);
          if constexpr (F == Field::electric)
            return res_.electric_currents.at(code, where.level, C);
          else
            return res_.magnetic_currents.at(code, where.level, C);
        },
        [&](const QuadVector& result) {
          if (F == Field::electric) check_finite(result, where);
        });
  }

  /// A fault begins at a source or in an odd medium, and those are checked in each step. A plain quad is checked only
  /// at the end of the block.
  void check_finite(const QuadVector& e, QuadStep where) const {
    if (where.is_owned && !is_finite<M>(e))
      report_fault(res_.inputs, res_.inputs.step->number + where.level, packing_.index(where.at));
  }

  /// Calls `electric(place)` or `magnetic(place)` for each ψ that a quad has.
  template <class Electric, class Magnetic>
  void for_psi(vec3u at, const Electric& electric, const Magnetic& magnetic) const {
    for_axes<dimensions(M)>([&]<u32 A>() {
      if (IsInterior || !is_in_pml<A>(packing_, at[A])) return;
      const auto for_term = [&](u32 term) {
        for_components_across<M, Field::electric, A>(
            [&]<u32 C>() { electric(psi_place<M, Field::electric, A, C>(packing_, at, term)); });
        for_components_across<M, Field::magnetic, A>(
            [&]<u32 C>() { magnetic(psi_place<M, Field::magnetic, A, C>(packing_, at, term)); });
      };
      for_term(0);
      if (res_.electric.has_second_pml_term) for_term(1);
    });
  }

  const BlockLayout& res_;
  const Packing& packing_;
  TileMemory<M, IsInterior>& memory_;
  Tile tile_;
  u32 thread_;
  u32 width_;
  vec2u place_;  ///< That of its first quad in the tile, the halo included.
  u32 x_;
};

}  // namespace weft::fdtd
