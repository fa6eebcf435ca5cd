#include "render/models.hpp"

#include <weft/graphics/transform.hpp>

#include "base/input_checker.hpp"
#include "render/box_tree.hpp"
#include "render/model_textures.hpp"

namespace weft::render {
namespace {

void check_surface(const ModelSurface& surface) {
  const InputChecker checker("model");
  const std::size_t count = surface.positions.size();
  for (const std::size_t size :
       {surface.normals.size(), surface.coordinates[0].size(), surface.coordinates[1].size(), surface.colors.size()}) {
    if (size != 0 && size != count)
      refuse_input("model", "a surface has {} positions, and another of its lists has {} values", count, size);
  }
  for (const vec3f position : surface.positions) checker.finite("a position", position);
  for (const std::array<u32, 3>& triangle : surface.triangles) {
    if (std::ranges::max(triangle) >= count)
      refuse_input("model", "a triangle has the index {} into {} positions", std::ranges::max(triangle), count);
  }
}

/// The lists of a `ModelQuery` that do not change.
struct ModelLists {
  std::vector<BvhNode> nodes;
  std::vector<ModelTriangle> triangles;
  std::vector<ModelVertex> vertices;
  std::vector<const Material*> materials;

  void add(const ModelSurface& surface, std::vector<Aabb>& boxes) {
    check_surface(surface);
    const auto first = static_cast<u32>(vertices.size());
    for (std::size_t i = 0; i < surface.positions.size(); ++i) {
      const auto value = [i]<class T>(const std::vector<T>& list, T otherwise) {
        return !list.empty() && all(isfinite(list[i])) ? list[i] : otherwise;
      };
      vertices.push_back({value(surface.normals, vec3f()), static_cast<u32>(materials.size()),
                          vec4f(value(surface.coordinates[0], vec2f()), value(surface.coordinates[1], vec2f())),
                          saturate(value(surface.colors, vec4f(1)))});
    }
    materials.push_back(&surface.material);
    for (const std::array<u32, 3>& corners : surface.triangles) {
      ModelTriangle& triangle = triangles.emplace_back();
      Aabb& box = boxes.emplace_back();
      for (u32 k = 0; k < 3; ++k) {
        const vec3f position = surface.positions[corners[k]];
        triangle[k] = {position, first + corners[k]};
        box = merge(box, {position, position});
      }
    }
  }

  std::optional<ModelsOnDevice::Tree> add(const Model& model) {
    const auto first = static_cast<u32>(triangles.size());
    const auto root = static_cast<u32>(nodes.size());
    std::vector<Aabb> boxes;
    for (const ModelSurface& surface : model) add(surface, boxes);
    if (boxes.empty()) return {};
    append_tree(boxes, first, nodes);
    return ModelsOnDevice::Tree{root, nodes[root].bounds()};
  }
};

}  // namespace

Models::Models(const Device& device, std::vector<PlacedModel> placed) {
  const InputChecker checker("model");
  ModelLists lists;
  std::map<const Model*, ModelsOnDevice::Tree> trees;
  for (PlacedModel& each : placed) {
    each.pose = checker.pose("its pose", each.pose);
    for (u32 axis = 0; axis < 3; ++axis) checker.finite("its stretch", each.stretch[axis]);
    if (!each.model || trees.contains(each.model.get())) continue;
    if (const auto tree = lists.add(*each.model)) trees.emplace(each.model.get(), *tree);
  }
  const Limits& limits = device.info().limits;
  const std::uint64_t most_bytes = std::min({limits.binding_bytes, limits.buffer_bytes, std::uint64_t{1} << 32});
  if (std::max(std::span(lists.nodes).size_bytes(), std::span(lists.vertices).size_bytes()) > most_bytes)
    refuse_input("the models", "they have {} triangles and {} vertices, which is more than the device ({}) holds",
                 lists.triangles.size(), lists.vertices.size(), device.info().adapter);
  const ModelTextures textures(lists.materials, most_bytes / sizeof(u32));
  std::vector<MaterialData> materials;
  materials.reserve(lists.materials.size());
  for (const Material* material : lists.materials) materials.push_back(textures.data_of(*material));
  state_ = std::make_shared<ModelsOnDevice>(ModelsOnDevice{
      std::move(placed), std::move(trees), Buffer(device, lists.nodes, "models' trees"),
      Buffer(device, lists.triangles, "models' triangles"), Buffer(device, lists.vertices, "models' vertices"),
      Buffer(device, materials), Buffer(device, textures.levels), Buffer(device, textures.texels, "models' textures")});
}

const std::vector<PlacedModel>& Models::placed() const { return state_->placed; }

std::array<vec3f, 8> ShownModel::corners() const {
  std::array<vec3f, 8> all;
  for (u32 i = 0; i < 8; ++i)
    all[i] =
        vec3f(instance.position) + instance.to_world * mix(bounds.low, bounds.high, vec3f(i & 1, i >> 1 & 1, i >> 2));
  return all;
}

std::pair<std::vector<ShownModel>, std::vector<u32>> ModelsOnDevice::shown_among(
    std::span<const rigid::Body> bodies) const {
  std::vector<ShownModel> shown;
  std::vector<u32> has_model(bodies.size());
  for (const PlacedModel& each : placed) {
    rigid::Pose pose = each.pose;
    bool is_static = true;
    if (each.body) {
      if (each.body.index >= bodies.size()) continue;
      const rigid::Body& body = bodies[each.body.index];
      if (body.motion == rigid::Motion::absent || body.serial != each.body.serial) continue;
      has_model[each.body.index] = 1;
      pose = body.pose() * pose;
      is_static = body.motion == rigid::Motion::fixed;
    }
    const auto tree = trees.find(each.model.get());
    const mat3x3f to_world = to_matrix(pose.rotation) * each.stretch;
    const mat3x3f to_model = inverse(to_world);
    // A model that is scaled to nothing has no inverse.
    if (tree == trees.end() || !all(isfinite(to_model * vec3f(1) + pose.position))) continue;
    shown.push_back({{to_world, to_model, pose.position, tree->second.root}, tree->second.bounds, is_static});
  }
  return {std::move(shown), std::move(has_model)};
}

ModelViews::ModelViews(const Device& device, const Subject& subject)
    : all(ModelsOnDevice::of(subject)), top(device, 0), instances(device, 0), has_model(device, 0) {
  if (all == nullptr) return;
  if (all->nodes.device() != device) fail("a Renderer was given models on another device");
  const auto [shown, flags] = all->shown_among(subject.bodies->bodies().read());
  std::vector<Aabb> boxes;
  std::vector<ModelInstance> each;
  for (const ShownModel& model : shown) {
    Aabb& box = boxes.emplace_back();
    for (const vec3f corner : model.corners()) box = merge(box, {corner, corner});
    each.push_back(model.instance);
  }
  std::vector<BvhNode> nodes;
  if (!boxes.empty()) append_tree(boxes, 0, nodes);
  top = Buffer(device, nodes);
  instances = Buffer(device, each);
  has_model = Buffer(device, flags);
}

}  // namespace weft::render
