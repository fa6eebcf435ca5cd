#pragma once

#include <weft/detail/rigid/deformable_geometry.hpp>

namespace weft::deformable {

struct Contents;

/// Shows a system's contents to its world's queries.
class QuerySource {
 public:
  /// Keeps the surfaces as a step finds them, so that its queries know their motion.
  void record_start(const Contents& contents, const rigid::Step& step);

  /// This is `rigid::detail::DeformableSource::add_geometry`.
  void add_geometry(const Contents& contents, rigid::detail::DeformableGeometry& geometry, u32 mask,
                    bool is_in_step) const;

 private:
  std::optional<Buffer<vec4f>> starts_;
};

}  // namespace weft::deformable
