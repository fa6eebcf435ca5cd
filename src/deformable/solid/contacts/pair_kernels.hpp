// The broad phase of solids against solids. It pairs each vertex and each sharp edge with the triangles that it may
// meet in a round.
#pragma once

#include "deformable/solid/contacts/patch.hpp"

namespace weft::deformable::solid {

struct PairsLayout {
  /// Whether each solid collides with each other, and with itself. As a uniform it would crash lavapipe.
  Constant<bool> do_all_meet;
  Features features;
  Storage<u32> queries;
  Storage<TreeNode> tree;
  Storage<Patch> patches;
  Storage<Prism> prisms;
  Storage<u32> prism_triangles;
  PairList pairs;  ///< Each is a feature and a triangle.
};

/// All that a vertex or an edge sweeps in a patch's frame.
struct SweptQuery {
  vec3f center;
  vec3f half_edge;
  vec3f half_path;
  f32 wobble = 0;
  f32 range = 0;  ///< Along the normal, it meets what is within this and the patch's range.

  f32 extent(vec3f direction) const { return abs(dot(direction, half_edge)) + abs(dot(direction, half_path)) + wobble; }
  f32 height_over(vec4f plane) const { return dot(plane.xyz(), center) + plane.w; }
  f32 distance_from(vec4f plane) const { return abs(height_over(plane)) - extent(plane.xyz()); }
};

/// A vertex or an edge that looks for triangles.
struct Query {
  vec3f start;
  vec3f path;
  vec3f half_edge;
  f32 wobble = 0;
  f32 range = 0;

  Query(const Features& features, Feature feature) {
    const vec3f turn = features.path_of(feature.vertices.y) - features.path_of(feature.vertices.x);
    const vec3f edge = features.between(feature.vertices.x, feature.vertices.y, 0);
    start = features.start_of(feature.vertices.x) + 0.5F * edge;
    path = features.path_of(feature.vertices.x) + 0.5F * turn;
    half_edge = 0.5F * edge + 0.25F * turn;
    wobble = 0.25F * length(turn);
    range = features.materials[features.member_of(feature)].range();
  }

  SweptQuery in_frame_of(const Patch& patch) const {
    const vec3f half_path = 0.5F * (path - vec3f(patch.path));
    // Either may be stopped at once by something else.
    const f32 travel = max(abs(dot(path, vec3f(patch.normal))), abs(dot(vec3f(patch.path), vec3f(patch.normal))));
    return {start - vec3f(patch.center) + half_path, half_edge, half_path, wobble, range + travel};
  }

  bool is_near(const Patch& patch) const {
    const SweptQuery swept = in_frame_of(patch);
    const vec3f normal = patch.normal;
    const vec3f across = swept.center - dot(swept.center, normal) * normal;
    const f32 radius = patch.radius + range + wobble + fast::sqrt(dot(half_edge, half_edge)) +
                       fast::sqrt(dot(swept.half_path, swept.half_path));
    return swept.distance_from(vec4f(normal, 0)) < patch.half_thickness + swept.range &&
           dot(across, across) < radius * radius;
  }
};

/// The nearest smooth layers of cloth on the two sides of a query. It cannot reach what lies behind them.
class Covers {
 public:
  /// `face` is the plane of a triangle that lies over the query.
  void add(const SweptQuery& query, vec4f face, f32 thickness) {
    const f32 height = query.height_over(face);
    if (query.distance_from(face) < 0.25F * thickness) return;
    if (axis_ == vec3f()) axis_ = face.xyz();
    const f32 along = dot(axis_, face.xyz());
    const f32 behind = abs(height) + query.extent(face.xyz()) + 0.7F * thickness;
    if (abs(along) < least_cosine) return;
    limits_ = min(limits_, along * height > 0 ? vec2f(behind, 1e30F) : vec2f(1e30F, behind));
  }

  bool hide(const SweptQuery& query, vec4f face) const {
    const f32 along = dot(axis_, face.xyz());
    return abs(along) > least_cosine &&
           query.distance_from(face) > (along * query.height_over(face) > 0 ? limits_.x : limits_.y);
  }

 private:
  /// A layer hides only what is about parallel to it.
  static constexpr f32 least_cosine = 0.9F;

  vec3f axis_;
  vec2f limits_{1e30F, 1e30F};
};

/// One query's search. Each stage runs through a whole list, so that the invocations of a subgroup keep together.
class PairSearch {
 public:
  PairSearch(PairsLayout res, u32 index)
      : res_(res), index_(index), feature_(res.features.at(index)), query_(res.features, feature_) {}

  void run() {
    TreeSearch search(res_.tree, res_.features.swept_box(feature_, solid_margin));
    while (!search.is_done()) {
      size_ = 0;
      while (!search.is_done() && size_ + 4 <= capacity) search.advance([&](u32 patch) { list_[size_++] = patch; });
      keep_if([&](u32& patch) { return query_.is_near(res_.patches[patch]); });
      keep_if([&](u32& entry) { return find_prisms(entry); });
      keep_if([&](u32& entry) { return drop_unwanted(entry); });
      write_pairs();
    }
  }

 private:
  static constexpr u32 capacity = 64;
  /// After `find_prisms`, an entry of the list has its patch above a bit for each triangle.
  static constexpr u32 triangle_bits = (1U << patch_size) - 1;

  template <class Test>
  void keep_if(const Test& test) {
    u32 kept = 0;
    for (u32 k = 0; k < size_; ++k) {
      u32 entry = list_[k];
      if (test(entry)) list_[kept++] = entry;
    }
    size_ = kept;
  }

  /// Calls `visit(prism)` for each triangle of an entry.
  template <class Visit>
  static void for_each_prism(u32 entry, const Visit& visit) {
    for (u32 bits = entry & triangle_bits; bits != 0; bits &= bits - 1)
      visit(patch_size * (entry >> patch_size) + static_cast<u32>(std::countr_zero(bits)));
  }

  bool find_prisms(u32& entry) {
    const Patch patch = res_.patches[entry];
    const SweptQuery swept = query_.in_frame_of(patch);
    const f32 beside = max(query_.range - patch.range, 0.0F);
    u32 bits = 0;
    for (u32 k = 0; k < patch_size; ++k) {
      // Most triangles fail at once, which saves the loads of their other planes.
      const Prism& prism = res_.prisms[patch_size * entry + k];
      const auto is_within = [&](vec4f side) { return swept.height_over(side) - swept.extent(side.xyz()) < beside; };
      if (!is_within(prism.sides[0])) continue;
      if (!is_within(prism.sides[1])) continue;
      if (!is_within(prism.sides[2])) continue;
      if (swept.distance_from(prism.face) < swept.range + patch.range + patch.wobble) bits |= 1U << k;
    }
    const bool spans_query = dot(query_.half_edge, query_.half_edge) < 0.2F * patch.radius * patch.radius;
    if (bits != 0 && patch.is_smooth && spans_query && res_.do_all_meet) {
      const vec4f face = res_.prisms[patch_size * entry + static_cast<u32>(std::countr_zero(bits))].face;
      covers_.add(swept, face, 2 * res_.features.materials[patch.member].radius);
    }
    entry = entry << patch_size | bits;
    return bits != 0;
  }

  bool may_meet(u32 member) const {
    const u32 own = res_.features.member_of(feature_);
    const Material& material = res_.features.materials[own];
    if (member == own) return material.self_collision;
    return material.filter.meets(res_.features.materials[member].filter);
  }

  bool drop_unwanted(u32& entry) const {
    const Patch patch = res_.patches[entry >> patch_size];
    if (!may_meet(patch.member)) return false;
    const SweptQuery swept = query_.in_frame_of(patch);
    for_each_prism(entry, [&](u32 prism) {
      const vec3u corners = res_.features.triangles[res_.prism_triangles[prism]].xyz();
      const bool is_own =
          any(equal(corners, vec3u(feature_.vertices.x))) && any(equal(corners, vec3u(feature_.vertices.y)));
      if (is_own || covers_.hide(swept, res_.prisms[prism].face)) entry &= ~(1U << prism % patch_size);
    });
    return (entry & triangle_bits) != 0;
  }

  /// A query's pairs lie together, and so its contacts do. That saves the substeps half of their reads.
  void write_pairs() const {
    u32 count = 0;
    for (u32 k = 0; k < size_; ++k) count += static_cast<u32>(std::popcount(list_[k] & triangle_bits));
    u32 place = res_.pairs.take(count);
    for (u32 k = 0; k < size_; ++k)
      for_each_prism(list_[k], [&](u32 prism) { res_.pairs.put(place++, {index_, res_.prism_triangles[prism]}); });
  }

  PairsLayout res_;
  u32 index_;
  Feature feature_;
  Query query_;
  Covers covers_;
  std::array<u32, capacity> list_{};
  u32 size_ = 0;
};

/// The edges take longest, so they go first.
inline void find_pair(PairsLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.queries.size())
    PairSearch(res, res.queries[res.queries.size() - 1 - ctx.global_id.x]).run();
}

inline constexpr Compute<find_pair, 64> find_pairs;

}  // namespace weft::deformable::solid
