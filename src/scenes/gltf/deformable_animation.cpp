#include "scenes/gltf/deformable_animation.hpp"

#include <weft/deformable/fluid_surface.hpp>
#include <weft/render/deformable_color.hpp>

namespace weft::formats {
namespace {

vec3f unit_or_up(vec3f v) {
  const f32 largest = max({abs(v.x), abs(v.y), abs(v.z)});
  return largest > 1e-30F ? normalize(v / largest) : vec3f(0, 1, 0);
}

int add_attribute(GltfBuilder& builder, const std::vector<vec3f>& vectors) {
  std::vector<float> floats;
  for (const vec3f v : vectors) append(floats, v);
  return builder.add_accessor(floats, 3, TINYGLTF_TARGET_ARRAY_BUFFER);
}

tinygltf::Primitive primitive_of(GltfBuilder& builder, const std::vector<vec3f>& positions,
                                 const std::vector<vec3f>& normals, const std::vector<std::array<u32, 3>>& triangles,
                                 int material) {
  std::vector<u32> indices;
  for (const std::array<u32, 3>& triangle : triangles) indices.insert(indices.end(), triangle.begin(), triangle.end());
  tinygltf::Primitive primitive;
  primitive.attributes = {{"POSITION", add_attribute(builder, positions)}, {"NORMAL", add_attribute(builder, normals)}};
  primitive.indices = builder.add_indices(indices);
  primitive.material = material;
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  return primitive;
}

int add_mesh_of(GltfBuilder& builder, tinygltf::Primitive primitive) {
  tinygltf::Mesh mesh;
  mesh.primitives.push_back(std::move(primitive));
  return GltfBuilder::add(builder.model.meshes, std::move(mesh));
}

}  // namespace

DeformableAnimation::Skin DeformableAnimation::solid_skin(const deformable::Vertices& read, size_t part) const {
  Skin skin{read.positions, std::vector<vec3f>(read.positions.size())};
  for (const auto& [a, b, c] : read.triangles) {
    const vec3f across = cross(read.positions[b] - read.positions[a], read.positions[c] - read.positions[a]);
    for (const u32 corner : {a, b, c}) skin.normals[corner] += across;
  }
  std::ranges::transform(skin.normals, skin.normals.begin(), unit_or_up);
  skin.is_whole = !frames_.empty() && frames_[0].skins[part].triangles.size() == read.triangles.size();
  if (!skin.is_whole) skin.triangles = read.triangles;
  return skin;
}

DeformableAnimation::Skin DeformableAnimation::fluid_skin(const deformable::Particles& fluid) {
  const deformable::FluidSurface surface = deformable::mesh_surface(fluid);
  Skin skin;
  for (const vec4f position : surface.positions.read()) skin.positions.push_back(position.xyz());
  for (const vec4f normal : surface.normals.read()) skin.normals.push_back(unit_or_up(normal.xyz()));
  for (const vec4u triangle : surface.triangles.read()) skin.triangles.push_back({triangle.x, triangle.y, triangle.z});

  // A droplet is an octahedron. Its vertex 2a lies ahead on the axis a, and the next one behind.
  for (const vec4f droplet : surface.droplets.read()) {
    const auto first = static_cast<u32>(skin.positions.size());
    for (u32 i = 0; i < 6; ++i) {
      skin.normals.push_back((i % 2 == 0 ? 1.0F : -1.0F) * mat3x3f::identity()[i / 2]);
      skin.positions.push_back(droplet.xyz() + surface.droplet_radius * skin.normals.back());
    }
    for (u32 i = 0; i < 8; ++i) {
      auto& [a, b, c] =
          skin.triangles.emplace_back(std::array{first + (i & 1), first + 2 + (i >> 1 & 1), first + 4 + (i >> 2)});
      if (std::popcount(i) % 2 != 0) std::swap(b, c);
    }
  }
  return skin;
}

void DeformableAnimation::take_frame(Stage& stage) {
  // glTF needs rising times, and late steps may round to the same float.
  Frame frame{static_cast<float>(stage.time())};
  if (!frames_.empty() && frame.time <= frames_.back().time) return;
  deformable::System& system = *stage.deformables;
  for (const deformable::Id id : system.ids()) {
    if (system.kind(id) == deformable::Kind::fluid) {
      const std::vector<deformable::Particles> fluids = system.fluids();
      frame.skins.push_back(fluid_skin(*std::ranges::find(fluids, id, &deformable::Particles::id)));
    } else {
      frame.skins.push_back(solid_skin(system.read(id), frame.skins.size()));
    }
    // A frame also takes some JSON, and a torn cloth up to three vertices for each triangle.
    const Skin& skin = frame.skins.back();
    const size_t before = frames_.empty() || skin.is_whole || system.kind(id) != deformable::Kind::cloth
                              ? skin.triangles.size()
                              : frames_[0].skins[frame.skins.size() - 1].triangles.size();
    frame.bytes +=
        1000 + 24 * skin.positions.size() + 12 * skin.triangles.size() + 72 * (before - skin.triangles.size());
  }
  frames_.push_back(std::move(frame));
}

void DeformableAnimation::see(Stage& stage) {
  if (seen_++ % stride_ != 0) return;
  take_frame(stage);
  size_t bytes = 0;
  for (const Frame& frame : frames_) bytes += frame.bytes;
  if (frames_.size() < most_frames && (bytes <= most_bytes || frames_.size() == 1)) return;
  for (size_t i = 2; i < frames_.size(); i += 2) frames_[i / 2] = std::move(frames_[i]);
  frames_.resize((frames_.size() + 1) / 2);
  stride_ *= 2;
}

void DeformableAnimation::add_solid(GltfBuilder& builder, size_t part, const std::string& name, int material) {
  // A triangle that tears has vertices of its own, which meet in one point from then on. A frame has the triangles that
  // are left in their first order.
  Triangles triangles = frames_[0].skins[part].triangles;
  std::vector<size_t> torn_at(triangles.size(), frames_.size());
  for (size_t f = frames_.size(); f-- > 1;) {
    const Skin& skin = frames_[f].skins[part];
    for (size_t t = 0, left = 0; t < triangles.size() && !skin.is_whole; ++t) {
      if (left < skin.triangles.size() && skin.triangles[left] == triangles[t])
        ++left;
      else
        torn_at[t] = f;
    }
  }
  struct Source {
    u32 vertex = 0;
    u32 vertex_once_torn = 0;
    size_t torn_at = 0;
  };
  std::vector<Source> sources;
  std::vector<u32> numbers(frames_[0].skins[part].positions.size(), rigid::none);
  for (size_t t = 0; t < triangles.size(); ++t) {
    const u32 first = triangles[t][0];
    for (u32& corner : triangles[t]) {
      u32 own = rigid::none;
      u32& number = torn_at[t] == frames_.size() ? numbers[corner] : own;
      if (number == rigid::none) {
        number = static_cast<u32>(sources.size());
        sources.push_back({corner, first, torn_at[t]});
      }
      corner = number;
    }
  }
  const auto gathered = [&](size_t f, std::vector<vec3f> Skin::* member) {
    std::vector<vec3f> values;
    for (const Source& source : sources) {
      values.push_back((frames_[f].skins[part].*member)[f < source.torn_at ? source.vertex : source.vertex_once_torn]);
      if (f != 0) values.back() -= (frames_[0].skins[part].*member)[source.vertex];
    }
    return values;
  };

  tinygltf::Primitive primitive =
      primitive_of(builder, gathered(0, &Skin::positions), gathered(0, &Skin::normals), triangles, material);
  for (size_t f = 1; f < frames_.size(); ++f) {
    primitive.targets.push_back({{"POSITION", add_attribute(builder, gathered(f, &Skin::positions))},
                                 {"NORMAL", add_attribute(builder, gathered(f, &Skin::normals))}});
  }
  tinygltf::Node node;
  node.name = name;
  node.mesh = add_mesh_of(builder, std::move(primitive));
  const int index = builder.add_root(std::move(node));
  if (frames_.size() == 1) return;
  if (!morph_keys_) {
    const size_t targets = frames_.size() - 1;
    std::vector<float> times;
    for (const Frame& frame : frames_) times.push_back(frame.time);
    std::vector<float> weights(frames_.size() * targets);
    for (size_t f = 1; f <= targets; ++f) weights[f * targets + f - 1] = 1;
    morph_keys_ = {builder.add_accessor(times, 1), builder.add_accessor(weights, 1)};
  }
  builder.add_channel(index, "weights", morph_keys_->first, morph_keys_->second);
}

void DeformableAnimation::add_fluid(GltfBuilder& builder, size_t part, const std::string& name, int material) const {
  tinygltf::Node whole;
  whole.name = name;
  for (size_t f = 0; f < frames_.size(); ++f) {
    const Skin& skin = frames_[f].skins[part];
    if (skin.triangles.empty()) continue;
    tinygltf::Node node;
    node.mesh = add_mesh_of(builder, primitive_of(builder, skin.positions, skin.normals, skin.triangles, material));
    if (f != 0) node.scale = {0, 0, 0};
    whole.children.push_back(GltfBuilder::add(builder.model.nodes, std::move(node)));
    std::vector<float> times;
    std::vector<float> scales;
    for (size_t key = std::max<size_t>(f, 1) - 1; key < std::min(f + 2, frames_.size()); ++key) {
      times.push_back(frames_[key].time);
      append(scales, vec3f(key == f ? 1 : 0));
    }
    const int input = builder.add_accessor(times, 1);
    builder.add_channel(whole.children.back(), "scale", input, builder.add_accessor(scales, 3), "STEP");
  }
  builder.add_root(std::move(whole));
}

void DeformableAnimation::finish(Stage& stage, GltfBuilder& builder) {
  take_frame(stage);
  size_t part = 0;
  const auto add_all = [&](const auto& definitions, deformable::Kind kind) {
    for (u32 i = 0; i < definitions.size(); ++i, ++part) {
      const vec3f color = definitions[i].color.value_or(render::default_color(kind, i));
      const std::string name = valid_utf8(definitions[i].name);
      if (kind == deformable::Kind::fluid)
        add_fluid(builder, part, name, builder.material_for({color, 0.6F}));
      else
        add_solid(builder, part, name, builder.material_for({color, 1}));
    }
  };
  add_all(stage.file.scene.cloths, deformable::Kind::cloth);
  add_all(stage.file.scene.soft_bodies, deformable::Kind::soft_body);
  add_all(stage.file.scene.fluids, deformable::Kind::fluid);
}

}  // namespace weft::formats
