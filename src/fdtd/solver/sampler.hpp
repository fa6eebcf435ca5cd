#pragma once

#include <weft/commands.hpp>

#include "fdtd/monitors/monitor_plan.hpp"
#include "fdtd/solver/archive.hpp"
#include "fdtd/solver/sampling.hpp"

namespace weft::fdtd {

/// E and h as they are at some point of a list of commands.
struct FieldViews {
  View<vec4f> e;
  View<vec4f> h;
};

/// Converts a value to a float, and throws if it is finite but too large for one.
f32 in_range(double value);

/// A run of consecutive samples among all those of a monitor.
struct SampleRun {
  u64 first;
  u64 count;
};

/// The samples that one subdomain has of each row. A row holds one time or one frequency.
template <class T>
struct PartialRows {
  std::vector<SampleRun> runs;
  std::vector<T> rows;

  void persist(Archive& archive) { archive(runs, rows); }
};

/// Puts the subdomains' samples together into whole rows of `width`.
template <class T>
std::vector<T> merge_rows(std::vector<PartialRows<T>> partials, size_t width) {
  if (partials.size() == 1) return std::move(partials[0].rows);
  std::vector<T> all;
  for (const PartialRows<T>& partial : partials) {
    for (size_t from = 0, row = 0; from < partial.rows.size(); row += width) {
      all.resize(std::max(all.size(), row + width));
      for (const auto& [first, count] : partial.runs) {
        std::copy_n(&partial.rows[from], count, &all[row + first]);
        from += count;
      }
    }
  }
  return all;
}

/// Reads the fields on the device at those of the given points that the grid's subdomain owns.
class Sampler {
 public:
  Sampler(const Device& device, const YeeGrid& grid, const std::vector<SamplePoints>& points);

  /// Reads the points of several members of a stack, one member after the other.
  Sampler(const Device& device, const YeeGrid& grid, std::span<const std::vector<SamplePoints>> of_members);

  Buffer<SampleGrid> grids;
  Buffer<AxisStencil> stencils;

  u32 count() const { return count_; }
  const std::vector<SampleRun>& places() const { return places_; }

  /// These are the host's copies of `grids` and `stencils`.
  const std::vector<SampleGrid>& host_grids() const { return runs_; }
  const std::vector<AxisStencil>& host_stencils() const { return host_stencils_; }

  /// Returns the offset of each node that it reads, in the buffer of that node's field.
  std::vector<u32> nodes() const;

  /// Writes the samples to `out`, from `first` on.
  void gather(Commands& commands, const FieldViews& fields, const View<f32>& out, u32 first = 0) const;

  /// Adds each sample, times each of `frequencies` phases from `first_phase` on, to `sums`.
  void accumulate(Commands& commands, const FieldViews& fields, const View<vec2f>& phases, u32 first_phase,
                  u32 frequencies, const View<vec2f>& sums) const;

  /// Calls `visit(first, end, is_electric)` for each run of samples.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (size_t i = 0; i < runs_.size(); ++i)
      visit(runs_[i].first_sample, i + 1 < runs_.size() ? runs_[i + 1].first_sample : count_,
            bool(runs_[i].is_electric));
  }

  /// Converts whole rows of samples to SI units, where 1 on the device is `scale` V/m.
  void to_units(std::span<f32> rows, double scale) const;

 private:
  struct Layout;
  Sampler(const Device& device, const Layout& layout);

  std::vector<SampleGrid> runs_;
  std::vector<AxisStencil> host_stencils_;
  std::vector<SampleRun> places_;
  u32 count_;
};

}  // namespace weft::fdtd
