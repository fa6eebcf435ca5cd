#include "base/contract.hpp"
#include "fdtd/structure/solid.hpp"

namespace weft::fdtd {
namespace {

class VoxelSolid : public Solid {
 public:
  /// Voxels whose index is negative are outside. With no `indices`, all are inside.
  VoxelSolid(const Box& box, const Index& size, std::span<const std::int32_t> indices)
      : size_(size), indices_(indices) {
    WEFT_EXPECTS(indices.empty() || indices.size() == size[0] * size[1] * size[2]);
    bounds = box;
  }

  Overlap overlap(const Box& /*box*/) const override { return Overlap::some; }

  void add_spans(const Segment& segment, std::vector<Span>& spans) const override {
    const u32 a = segment.axis;
    Index at;
    for (u32 axis = 0; axis < 3; ++axis) at[axis] = voxel_at(axis, segment.through[axis]);
    const size_t last = voxel_at(a, segment.range.to);
    for (at[a] = voxel_at(a, segment.range.from); at[a] <= last; ++at[a]) {
      const size_t voxel = at[0] + size_[0] * (at[1] + size_[1] * at[2]);
      if (!indices_.empty() && indices_[voxel] < 0) continue;
      // Rounding must not leave a point out of the voxel that it was counted in.
      spans.push_back(
          {{std::min(plane(a, at[a]), segment.range.to), std::max(plane(a, at[a] + 1), segment.range.from)}, voxel});
    }
  }

  bool add_planes(u32 axis, Interval range, std::vector<double>& planes) const override {
    for (size_t i = voxel_at(axis, range.from); i <= voxel_at(axis, range.to) + 1; ++i)
      planes.push_back(plane(axis, i));
    return true;
  }

 private:
  /// An axis with one voxel may be infinite, or have no length.
  size_t voxel_at(u32 axis, double coordinate) const {
    if (size_[axis] == 1) return 0;
    const double share = (coordinate - bounds.min[axis]) / (bounds.max[axis] - bounds.min[axis]);
    return static_cast<size_t>(std::clamp(share * real(size_[axis]), 0.0, real(size_[axis] - 1)));
  }

  double plane(u32 axis, size_t i) const {
    if (i == 0 || i == size_[axis]) return i == 0 ? bounds.min[axis] : bounds.max[axis];
    return std::lerp(bounds.min[axis], bounds.max[axis], real(i) / real(size_[axis]));
  }

  Index size_;
  std::span<const std::int32_t> indices_;
};

}  // namespace

std::unique_ptr<Solid> make_solid(const Voxels& voxels, u32 /*dimensions*/) {
  return std::make_unique<VoxelSolid>(voxels.box, voxels.indices.size, voxels.indices.values);
}

std::unique_ptr<Solid> make_solid(const Design& design, u32 /*dimensions*/) {
  return std::make_unique<VoxelSolid>(design.box, design.density.size, std::span<const std::int32_t>());
}

std::unique_ptr<Solid> make_solid(const Map& map, u32 /*dimensions*/) {
  const Array<float>& given = !map.permittivity.values.empty()   ? map.permittivity
                              : !map.permeability.values.empty() ? map.permeability
                                                                 : map.conductivity;
  return std::make_unique<VoxelSolid>(map.box, given.size, std::span<const std::int32_t>());
}

}  // namespace weft::fdtd
