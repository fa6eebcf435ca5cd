// Casts rays against models, and looks up their materials. A tree over the placed models leads to a tree over each
// one's triangles, which is searched in the model's own frame.
#pragma once

#include <weft/rigid/collision_query.hpp>
#include <weft/srgb.hpp>

#include "render/deformable_scene.hpp"
#include "render/mip_level.hpp"

namespace weft::render {

using rigid::detail::Aabb;
using rigid::detail::BvhNode;

struct alignas(16) ModelCorner {
  packed_vec3f position;
  u32 vertex = 0;
};
using ModelTriangle = std::array<ModelCorner, 3>;

struct alignas(16) ModelVertex {
  packed_vec3f normal;  ///< It is zero if the triangles are flat.
  u32 material = 0;
  vec4f coordinates;  ///< Both sets.
  vec4f color;
};

/// It has the values of `Wrap`.
enum class TexelWrap : u32 { repeat, mirror, clamp };

struct MapData {
  vec2f u_axis;
  vec2f v_axis;
  vec2f offset;
  u32 first_level = 0;
  u32 levels = 0;  ///< It is 0 if there is no map.
  TexelWrap wrap_u{};
  TexelWrap wrap_v{};
  bool32 is_nearest;
  bool32 uses_second_set;

  vec2f direction(vec4f step) const {
    const vec2f own = uses_second_set ? step.zw() : step.xy();
    return own.x * u_axis + own.y * v_axis;
  }
};

struct MaterialData {
  enum Map : u32 { color_map, emission_map, metallic_roughness_map, normal_map, map_count };
  static constexpr bool holds_srgb(u32 map) { return map <= emission_map; }

  vec4f color;
  packed_vec3f emission;
  f32 metallic = 0;
  f32 roughness = 0;
  f32 normal_scale = 1;
  f32 cutoff = 0;  ///< It is 0 for an opaque surface, and negative for a blended one.
  std::array<MapData, map_count> maps;
};

/// A model where it is in one picture.
struct ModelInstance {
  mat3x3f to_world;
  mat3x3f to_model;
  packed_vec3f position;
  u32 root = 0;
};

struct ModelHit {
  f32 fraction = 2;
  u32 instance = rigid::none;
  u32 triangle = 0;
  vec2f weights;  ///< Of the second and the third corner.

  bool is_hit() const { return instance != rigid::none; }
};

/// A model's material at a point.
struct ModelPoint {
  vec3f color;
  vec3f emission;
  vec3f face_normal;  ///< These two are on the side that the ray came from.
  vec3f normal;
  f32 metallic = 0;
  f32 roughness = 0;
};

inline u32 wrapped(i32 texel, u32 size, TexelWrap wrap) {
  const auto count = static_cast<i32>(size);
  if (wrap == TexelWrap::clamp) return static_cast<u32>(clamp(texel, 0, count - 1));
  const i32 place = (texel % (2 * count) + 2 * count) % (2 * count);
  return static_cast<u32>(place < count ? place : wrap == TexelWrap::mirror ? 2 * count - 1 - place : place - count);
}

struct ModelQuery {
  Constant<bool> has_models;  ///< If it has none, all else is empty.
  Storage<BvhNode> top;
  Storage<ModelInstance> instances;
  Storage<u32> has_model;  ///< For each body.
  Storage<BvhNode> nodes;
  Storage<ModelTriangle> triangles;
  Storage<ModelVertex> vertices;
  Storage<MaterialData> materials;
  Storage<MipLevel> levels;
  Storage<u32> texels;

  bool shows(const rigid::ColliderInfo& collider) const {
    return collider.is_visible && !(has_models && has_model[collider.body.index] != 0);
  }

  /// Returns the first hit before the fraction `reach` of the path, or with `stops_at_any_hit` any such. A blended
  /// surface is hit if its alpha is above `chance`.
  ModelHit cast(vec3f origin, vec3f path, f32 reach, f32 chance, bool stops_at_any_hit) const {
    ModelHit hit{min(reach, 1.0F)};
    if (!has_models || top.empty()) return hit;
    const auto ends = [&] { return stops_at_any_hit && hit.is_hit(); };
    search(top, 0, origin, path, hit, ends, [&](u32 instance) {
      const ModelInstance& placed = instances[instance];
      const vec3f from = placed.to_model * (origin - vec3f(placed.position));
      const vec3f along = placed.to_model * path;
      search(nodes, placed.root, from, along, hit, ends, [&](u32 triangle) {
        const ModelHit found = intersect(instance, triangle, from, along);
        if (found.fraction < hit.fraction && is_solid(found, chance)) hit = found;
      });
    });
    return hit;
  }

  /// `footprint` is the width of the ray on the surface.
  ModelPoint point_at(ModelHit hit, vec3f path, f32 footprint) const {
    const ModelInstance& placed = instances[hit.instance];
    const ModelTriangle& corners = triangles[hit.triangle];
    const ModelVertex vertex = vertex_at(hit);
    const MaterialData& material = materials[vertex.material];
    const auto edge = [&](u32 k) {
      return placed.to_world * (vec3f(corners[k].position) - vec3f(corners[0].position));
    };
    const auto step = [&](u32 k) {
      return vertices[corners[k].vertex].coordinates - vertices[corners[0].vertex].coordinates;
    };
    const vec3f across = cross(edge(1), edge(2));
    const f32 texture_scale = footprint / sqrt(max(length(across), 1e-30F));

    std::array<vec4f, MaterialData::map_count> values;
    for (u32 map = 0; map < MaterialData::map_count; ++map) {
      const MapData& data = material.maps[map];
      const f32 area = abs(determinant(mat2x2f(data.direction(step(1)), data.direction(step(2)))));
      values[map] = sample(data, vertex.coordinates, texture_scale * sqrt(area), MaterialData::holds_srgb(map));
    }

    const vec3f outward = rigid::normalize_or(across / max(length(edge(1)), 1e-30F), -normalize(path));
    const vec3f face_normal = dot(outward, path) < 0 ? outward : -outward;
    vec3f normal = rigid::normalize_or(vec3f(vertex.normal) * placed.to_model, outward);
    const f32 side = dot(normal, face_normal) < 0 ? -1 : 1;
    if (const MapData& data = material.maps[MaterialData::normal_map]; data.levels != 0) {
      // The map's red leads along u, and its green against v.
      const vec2f first = data.direction(step(1));
      const vec2f second = data.direction(step(2));
      const f32 turn = sign(determinant(mat2x2f(first, second)));
      const auto in_plane = [&](vec3f v) { return rigid::normalize_or(turn * (v - dot(v, normal) * normal), {}); };
      const vec3f bent = 2 * values[MaterialData::normal_map].xyz() - 1;
      const vec3f tilt = bent.x * in_plane(second.y * edge(1) - first.y * edge(2)) -
                         bent.y * in_plane(first.x * edge(2) - second.x * edge(1));
      normal = rigid::normalize_or(material.normal_scale * tilt + bent.z * normal, normal);
    }
    return {(material.color * vertex.color * values[MaterialData::color_map]).xyz(),
            vec3f(material.emission) * values[MaterialData::emission_map].xyz(),
            face_normal,
            side * normal,
            material.metallic * values[MaterialData::metallic_roughness_map].z,
            material.roughness * values[MaterialData::metallic_roughness_map].y};
  }

  template <class Ends, class Visit>
  static void search(Storage<BvhNode> tree, u32 node, vec3f origin, vec3f path, const ModelHit& hit, const Ends& ends,
                     const Visit& visit) {
    const rigid::detail::BroadPhase::SlabTest slabs(origin, path);
    while (node != rigid::none && !ends()) {
      const BvhNode here = tree[node];
      const bool is_in = slabs.entry(here.bounds()) <= hit.fraction;
      if (is_in && here.is_leaf()) visit(here.leaf());
      node = is_in && !here.is_leaf() ? here.child : here.escape;
    }
  }

  /// This is the test of Möller and Trumbore (1997). Triangles overlap a little, so that no ray slips between two.
  ModelHit intersect(u32 instance, u32 triangle, vec3f origin, vec3f path) const {
    constexpr f32 overlap = 1e-5F;
    const ModelTriangle& corners = triangles[triangle];
    const vec3f first = vec3f(corners[1].position) - vec3f(corners[0].position);
    const vec3f second = vec3f(corners[2].position) - vec3f(corners[0].position);
    const vec3f offset = origin - vec3f(corners[0].position);
    const f32 volume = dot(first, cross(path, second));
    if (volume == 0) return {};
    const vec3f turned = cross(offset, first);
    const vec3f found = vec3f(dot(offset, cross(path, second)), dot(path, turned), dot(second, turned)) / volume;
    if (!(min(found.x, found.y) >= -overlap && found.x + found.y <= 1 + overlap && found.z > 0)) return {};
    return {found.z, instance, triangle, found.xy()};
  }

  ModelVertex vertex_at(ModelHit hit) const {
    const ModelTriangle& corners = triangles[hit.triangle];
    const ModelVertex& a = vertices[corners[0].vertex];
    const ModelVertex& b = vertices[corners[1].vertex];
    const ModelVertex& c = vertices[corners[2].vertex];
    const vec3f w(1 - hit.weights.x - hit.weights.y, hit.weights);
    return {w.x * vec3f(a.normal) + w.y * vec3f(b.normal) + w.z * vec3f(c.normal), a.material,
            w.x * a.coordinates + w.y * b.coordinates + w.z * c.coordinates,
            w.x * a.color + w.y * b.color + w.z * c.color};
  }

  bool is_solid(ModelHit hit, f32 chance) const {
    const MaterialData& material = materials[vertices[triangles[hit.triangle][0].vertex].material];
    if (material.cutoff == 0) return true;
    const ModelVertex vertex = vertex_at(hit);
    const f32 alpha = material.color.w * vertex.color.w *
                      sample(material.maps[MaterialData::color_map], vertex.coordinates, 0, false).w;
    return material.cutoff < 0 ? alpha > chance : alpha >= material.cutoff;
  }

  /// Returns ones if there is no map. The samples of a pixel filter it too, so the level's texels are about half of
  /// `width`, which is in the texture's coordinates.
  vec4f sample(const MapData& map, vec4f coordinates, f32 width, bool is_srgb) const {
    if (map.levels == 0) return vec4f(1);
    const vec2f finest(levels[map.first_level].size);
    const f32 halvings = clamp(fast::log2(max(width * sqrt(finest.x * finest.y), 1.0F)) - 0.5F, 0.0F, 31.0F);
    const MipLevel level = levels[map.first_level + min(static_cast<u32>(halvings), map.levels - 1)];
    const vec2f at = clamp((map.direction(coordinates) + map.offset) * vec2f(level.size) - 0.5F, -1e9F, 1e9F);
    const vec2f blend = map.is_nearest ? step(vec2f(0.5F), fract(at)) : fract(at);
    vec4f sum;
    for (u32 corner = 0; corner < 4; ++corner) {
      const vec2i texel = vec2i(floor(at)) + vec2i(vec2u(corner % 2, corner / 2));
      const u32 row = wrapped(texel.y, level.size.y, map.wrap_v);
      const vec4f value =
          unpack4x8unorm(texels[level.first_texel + row * level.size.x + wrapped(texel.x, level.size.x, map.wrap_u)]);
      sum += (corner % 2 == 0 ? 1 - blend.x : blend.x) * (corner < 2 ? 1 - blend.y : blend.y) * value;
    }
    return is_srgb ? vec4f(from_srgb(sum.xyz()), sum.w) : sum;
  }
};

/// Returns whether a body, a model, a cloth or a soft body casts a shadow along the path.
inline bool is_shadowed(rigid::CollisionQuery world, ModelQuery models, DeformableScene deformables, vec3f origin,
                        vec3f path, f32 chance) {
  const auto casts = [&](const rigid::ColliderInfo& collider) { return models.shows(collider) && !collider.is_sensor; };
  return world.any_hit(origin, path, casts) || models.cast(origin, path, 1, chance, true).is_hit() ||
         deformables.cast_at_solids(origin, path, 1, true).is_hit();
}

}  // namespace weft::render
