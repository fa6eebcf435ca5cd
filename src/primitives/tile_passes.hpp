// Records the kernels of passes.hpp and one_pass.hpp for a tile type that is known only at run time.
#pragma once

#include <weft/detail/primitives/calls.hpp>

#include "primitives/tuning.hpp"
#include "runtime/call_checks.hpp"

namespace weft::detail {

/// All tiles of one sort have the same bindings but for their element types. So the caller fills in those of a built-in
/// tile, with views that keep their true element size, and they serve for any other.
class TilePasses {
 public:
  template <class Data>
  TilePasses(Commands& commands, const ShapedKernels& kernels, const Arguments<Data>& data, RawView items)
      : commands_(commands),
        tuning_(tuning_for(commands.device())),
        kernels_(commands.device().info().traits.has_serial_workgroups ? kernels.on_host : kernels.on_gpu),
        items_(std::move(items)) {
    data.weft_collect(data_);
  }

  u32 runs() const;

  /// Reduces each run into its element of `partials`.
  void reduce(const RawView& partials);

  /// Scans each run, given what `reduce` wrote.
  void scan_runs(const RawView& partials) { over_runs(*kernels_.scan, partials); }

  /// Takes fewer runs where they would have few tiles each. That suits tiles of which only one kernel needs most.
  void lengthen_runs();

  /// One dispatch is quicker than two if a single window of the look-back covers all tiles.
  bool can_reduce_in_one_pass() const;
  void reduce_in_one_pass() { one_pass(*kernels_.reduce_in_one_pass); }

  /// `total` is null, or is the view that the tile writes its total to. `identity` has the bits of the total of no
  /// items, which only a single pass needs.
  void scan(bool may_go_in_one_pass, const RawView* total = nullptr, vec2u identity = {});

 private:
  u32 rounds() const { return std::min(tuning_.rounds, kernels_.most_rounds); }
  u32 one_pass_rounds() const;
  u32 tiles(u32 rounds) const;
  void over_runs(const KernelInfo& kernel, const RawView& partials);
  void one_pass(const KernelInfo& kernel);

  Commands& commands_;
  Tuning tuning_;
  TileKernels kernels_;
  RawView items_;
  ArgumentList data_;
};

}  // namespace weft::detail
