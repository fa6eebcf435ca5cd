#include "scenes/gltf/models.hpp"

#include "files/pictures/image.hpp"
#include "scenes/gltf/accessors.hpp"
#include "scenes/gltf/keys.hpp"
#include "scenes/gltf/triangles.hpp"

namespace weft::formats {
namespace {

/// A vector with fewer numbers than `otherwise` keeps the rest of that.
vec4f vector_or(const Property& given, vec4f otherwise) {
  const std::vector<Property> numbers = given.list();
  for (u32 i = 0; i < std::min<size_t>(numbers.size(), 4); ++i) otherwise[i] = numbers[i].number(0);
  return otherwise;
}

/// The numbers are OpenGL's.
render::Wrap wrap_of(const Property& mode) {
  const size_t number = mode.whole_number(10497);
  return number == 33071 ? render::Wrap::clamp : number == 33648 ? render::Wrap::mirror : render::Wrap::repeat;
}

/// Returns nothing if the primitive lacks the attribute. A missing fourth number is 1.
std::vector<vec4f> attribute_of(const GltfDocument& document, const Property& index, size_t width, size_t count) {
  if (!index) return {};
  const std::vector<double> numbers = read_accessor(document, index, fmt::format("VEC{}", width));
  if (numbers.size() != width * count) index.refuse("this is for another number of vertices than POSITION");
  std::vector<vec4f> values(count, vec4f(1));
  for (size_t i = 0; i < numbers.size(); ++i)
    values[i / width][static_cast<u32>(i % width)] = static_cast<f32>(numbers[i]);
  return values;
}

void read_attributes(const GltfDocument& document, const Property& attributes, render::ModelSurface& surface) {
  const size_t count = surface.positions.size();
  for (const vec4f normal : attribute_of(document, attributes["NORMAL"], 3, count))
    surface.normals.push_back(normal.xyz());
  for (size_t set = 0; set < surface.coordinates.size(); ++set) {
    for (const vec4f at : attribute_of(document, attributes[fmt::format("TEXCOORD_{}", set)], 2, count))
      surface.coordinates[set].push_back(at.xy());
  }
  if (const Property colors = attributes["COLOR_0"])
    surface.colors =
        attribute_of(document, colors, document.root()["accessors"].at(colors)["type"].text() == "VEC3" ? 3 : 4, count);
}

/// Gives each vertex the mean of its triangles' normals, by their areas.
void smooth_normals(render::ModelSurface& surface) {
  std::ranges::fill(surface.normals, vec3f());
  for (const auto& [a, b, c] : surface.triangles) {
    const vec3f normal =
        cross(surface.positions[b] - surface.positions[a], surface.positions[c] - surface.positions[a]);
    for (const u32 corner : {a, b, c}) surface.normals[corner] += normal;
  }
  for (vec3f& normal : surface.normals) normal = rigid::normalize_or(normal, {});
}

}  // namespace

std::shared_ptr<const render::Picture> GltfModels::picture_of(const Property& image) {
  const auto [known, is_new] = pictures_.try_emplace(image.place());
  if (!is_new) return known->second;
  try {
    const std::vector<unsigned char> bytes = document_.image_bytes(image);
    RgbaImage decoded = decode_rgba({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, image.place());
    known->second =
        std::make_shared<render::Picture>(render::Picture{decoded.width, decoded.height, std::move(decoded.pixels)});
  } catch (const InputError& error) {
    warnings_.push_back({image.place(), fmt::format("pictures leave this texture out. {}", error.what())});
  }
  return known->second;
}

render::MaterialMap GltfModels::read_map(const Property& info) {
  if (!info) return {};
  const Property root = document_.root();
  const Property texture = root["textures"].at(info["index"]);
  if (!texture["source"]) {
    warnings_.push_back({texture.place(), "pictures leave this texture out, as it has no PNG or JPEG image"});
    return {};
  }
  const Property sampler = texture["sampler"] ? root["samplers"].at(texture["sampler"]) : texture["sampler"];
  const Property transform = info["extensions"]["KHR_texture_transform"];
  const vec2f scale = vector_or(transform["scale"], vec4f(1)).xy();
  const f32 angle = transform["rotation"].number(0);
  constexpr size_t nearest_filter = 9728;
  return {picture_of(root["images"].at(texture["source"])),
          wrap_of(sampler["wrapS"]),
          wrap_of(sampler["wrapT"]),
          sampler["magFilter"].whole_number(0) == nearest_filter,
          (transform["texCoord"] ? transform : info)["texCoord"].whole_number(0) == 0 ? 0U : 1U,
          scale.x * vec2f(cos(angle), -sin(angle)),
          scale.y * vec2f(sin(angle), cos(angle)),
          vector_or(transform["offset"], {}).xy()};
}

render::Material GltfModels::read_material(const Property& material) {
  const Property base = material["pbrMetallicRoughness"];
  const Property extensions = material["extensions"];
  const Property mode = material["alphaMode"];
  render::Material made{
      .color = vector_or(base["baseColorFactor"], vec4f(1)),
      .metallic = base["metallicFactor"].number(1),
      .roughness = base["roughnessFactor"].number(1),
      .emission = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number(1) *
                  material["emissiveFactor"].vector(),
      .alpha = static_cast<render::Material::Alpha>(mode ? mode.choice({"OPAQUE", "MASK", "BLEND"}) : 0),
      .cutoff = material["alphaCutoff"].number(0.5F),
      .normal_scale = material["normalTexture"]["scale"].number(1),
      .color_map = read_map(base["baseColorTexture"]),
      .metallic_roughness_map = read_map(base["metallicRoughnessTexture"]),
      .normal_map = read_map(material["normalTexture"]),
      .emission_map = read_map(material["emissiveTexture"])};
  // Glass refracts nothing here, and keeps a little of its surface so that it can be seen.
  if (const f32 clear = extensions["KHR_materials_transmission"]["transmissionFactor"].number(0); clear > 0) {
    made.alpha = render::Material::Alpha::blended;
    made.color.w *= 1 - 0.75F * saturate(clear);
  }
  return made;
}

render::Model GltfModels::read_model(const Property& node) {
  const Property root = document_.root();
  const Property mesh = root["meshes"].at(node["mesh"]);
  render::Model model;
  for (const Property& primitive : primitives_with_points(mesh)) {
    render::ModelSurface& surface = model.emplace_back();
    surface.positions = posed_points(document_, node, primitive);
    if (!std::ranges::all_of(surface.positions, [](vec3f point) { return all(isfinite(point)); }))
      primitive.refuse("a position is not finite");
    surface.triangles = triangles_of(primitive, corners_of(document_, primitive, surface.positions.size()));
    read_attributes(document_, primitive["attributes"], surface);
    if (!surface.normals.empty() && (node["skin"] || primitive["targets"])) smooth_normals(surface);
    if (primitive["material"])
      surface.material = read_material(root["materials"].at(primitive["material"]));
    else
      surface.material.color = {0.7F, 0.7F, 0.7F, 1};
  }
  std::erase_if(model, [](const render::ModelSurface& surface) { return surface.triangles.empty(); });
  return model;
}

render::PlacedModel GltfModels::of(const GltfDocument::Visit& visit) {
  const Property node = document_.node(visit.node);
  if (!node["mesh"]) return {};
  try {
    const bool is_own = node["skin"] || node["weights"];
    const auto [known, is_new] =
        models_.try_emplace((is_own ? node : document_.root()["meshes"].at(node["mesh"])).place());
    if (is_new) {
      if (render::Model model = read_model(node); !model.empty())
        known->second = std::make_shared<render::Model>(std::move(model));
    }
    const NodeFrame frame = node["skin"] ? NodeFrame() : visit.frame;
    return {known->second, {}, frame.pose, frame.stretch};
  } catch (const InputError& error) {
    warnings_.push_back({node.place(), fmt::format("pictures leave its mesh out. {}", error.what())});
    return {};
  }
}

std::vector<render::PlacedModel> import_models(const Path& path, MotionFile& file) {
  const GltfDocument document(path);
  require_known_extensions(document);
  std::ranges::copy(document.files(), std::back_inserter(file.inputs));
  const size_t earlier_warnings = file.warnings.size();
  GltfModels models(document, file.warnings);
  std::vector<render::PlacedModel> placed;
  for (const GltfDocument::Visit& visit : document.scene()) {
    if (render::PlacedModel each = models.of(visit); each.model) placed.push_back(std::move(each));
  }
  if (placed.empty())
    refuse_input(path.string(), "its scene has no triangles to show{}",
                 file.warnings.size() > earlier_warnings ? "; " + file.warnings.back().text : "");
  return placed;
}

std::vector<render::PlacedModel> read_models(const Path& file) {
  MotionFile unused;
  return import_models(file, unused);
}

}  // namespace weft::formats
