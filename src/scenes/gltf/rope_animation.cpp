#include "scenes/gltf/rope_animation.hpp"

#include <fmt/format.h>

namespace weft::formats {

void RopeAnimation::see(std::span<const rigid::RopeSpan> spans) {
  tracks_.resize(spans.size());
  for (size_t i = 0; i < spans.size(); ++i) {
    Track& track = tracks_[i];
    const vec3f path = vec3f(spans[i].to) - vec3f(spans[i].from);
    // It turns as little as it can from its last key, so that it does not spin between the two.
    const vec3f before = track.rotation * vec3f(0, 1, 0);
    track.rotation = rigid::rotation_between(before, rigid::normalize_or(path, before)) * track.rotation;
    track.rotation = rigid::unit_quat(track.rotation.xyzw());
    const rigid::Quat turn = track.rotation;
    const f32 radius = spans[i].radius;
    append(track.positions, vec3f(spans[i].from) + 0.5F * path);
    track.rotations.insert(track.rotations.end(), {turn.x, turn.y, turn.z, turn.w});
    append(track.scales, {radius, length(path) + 2 * radius, radius});
  }
}

void RopeAnimation::finish(int cylinder, int times, GltfBuilder& builder) const {
  for (size_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tracks_[i];
    tinygltf::Node node;
    node.name = fmt::format("rope_{}.span_{}", i / rigid::spans_of_a_rope, i % rigid::spans_of_a_rope);
    node.mesh = cylinder;
    node.translation.assign(track.positions.begin(), track.positions.begin() + 3);
    node.rotation.assign(track.rotations.begin(), track.rotations.begin() + 4);
    node.scale.assign(track.scales.begin(), track.scales.begin() + 3);
    const int index = builder.add_root(node);
    builder.add_channel(index, "translation", times, builder.add_accessor(track.positions, 3));
    builder.add_channel(index, "rotation", times, builder.add_accessor(track.rotations, 4));
    builder.add_channel(index, "scale", times, builder.add_accessor(track.scales, 3));
  }
}

}  // namespace weft::formats
