#include <weft/srgb.hpp>

#include "files/input_file.hpp"
#include "scenes/motion/makers.hpp"
#include "scenes/results/output_folder.hpp"

namespace weft::formats {
namespace {

using Kind = OutputRequest::Kind;

struct OutputKey {
  std::string_view key;
  Words extensions;
  std::vector<Kind> kinds;  ///< For each extension.
};

const std::vector<OutputKey> output_keys{
    {"bodies", {"csv"}, {Kind::bodies}},
    {"trajectory", {"csv"}, {Kind::trajectory}},
    {"joints", {"csv"}, {Kind::joints}},
    {"events", {"csv"}, {Kind::events}},
    {"particles",
     {"csv", "ply", "vtp", "pvd"},
     {Kind::particle_csv, Kind::particle_ply, Kind::particle_vtp, Kind::particle_series}},
    {"vertices",
     {"csv", "vtu", "vtp", "pvd"},
     {Kind::vertex_csv, Kind::vertex_vtu, Kind::vertex_vtp, Kind::vertex_series}},
    {"picture", {"png", "gif"}, {Kind::picture, Kind::gif}},
    {"animation", {"glb", "gltf", "gif", "png"}, {Kind::gltf, Kind::gltf, Kind::gif, Kind::frames}}};

void make_camera(const Entry& table, MotionFile& file) {
  file.camera_place = table.place();
  if (const Entry* from = table.find("from")) {
    file.seen_from = make_direction(*from);
    file.scene.camera.reset();
    return;
  }
  render::Camera& camera = file.scene.camera.emplace();
  camera.position = make_vector(table["position"]);
  take(table, "target", camera.target);
  if (const Entry* up = table.find("up")) camera.up = make_direction(*up);
  if (const Entry* angle = table.find("field_of_view")) camera.field_of_view = radians(make_float(*angle));
  if (const Entry* height = table.find("height")) camera.orthographic_height = make_float(*height);
}

void make_picture(const Entry& table, MotionFile& file) {
  file.picture_place = table.place();
  render::Settings& picture = file.scene.picture;
  if (const Entry* size = table.find("size")) {
    picture.width = static_cast<u32>(size->list(2, 2)[0].whole());
    picture.height = static_cast<u32>(size->list(2, 2)[1].whole());
  }
  take(table, "samples", picture.samples);
  take(table, "tone_mapping", picture.tone_mapping);
  if (const Entry* background = table.find("background")) {
    const bool is_clear = background->is_text() && lower_case(background->text()) == "transparent";
    picture.background = is_clear ? vec4f() : vec4f(from_srgb(make_color(*background)), 1);
  }
  const std::map<std::string_view, render::Light> lights{
      {"day", render::day}, {"dusk", render::dusk}, {"night", render::night}};
  if (const Entry* light = table.find("light")) picture.light = lights.at(light->word());
  if (const Entry* sun = table.find("sun")) picture.light.toward_sun = make_direction(*sun);
  take(table, "sun_color", picture.light.sun);
  take(table, "zenith_color", picture.light.zenith);
  take(table, "horizon_color", picture.light.horizon);
  take(table, "exposure", picture.exposure);
  take(table, "models", file.shows_models);
  take(table, "bloom", picture.bloom);
}

void add_request(const Entry& entry, const OutputKey& key, MotionFile& file) {
  const std::string& name = entry.text();
  require_plain_name(name, entry.place());
  const auto extension = std::ranges::find(key.extensions, extension_of(name));
  if (extension == key.extensions.end())
    entry.refuse("is {}, and its extension, which chooses its format, must be {}", in_quotes(name),
                 one_of(key.extensions));
  for (const OutputRequest& other : file.outputs) {
    if (lower_case(other.name) == lower_case(name))
      entry.refuse("is {}, as is the file at {}", in_quotes(name), other.place);
  }
  const Kind kind = key.kinds[static_cast<size_t>(extension - key.extensions.begin())];
  if (kind == Kind::gltf && !file.scene.has_world())
    entry.refuse("is {}, which holds only bodies, and the scene has none", in_quotes(name));
  if (kind == Kind::joints && file.scene.joints.empty())
    file.warnings.push_back({entry.place(), fmt::format("{} will have no rows: there are no joints", in_quotes(name))});
  if (key.key == "vertices" && !file.scene.has_deformables())
    file.warnings.push_back(
        {entry.place(), fmt::format("{} will be empty: there is no cloth, soft body or fluid", in_quotes(name))});
  file.outputs.push_back({kind, name, entry.place()});
}

/// A file that names its results has only those, and an empty table has none. A `--set` adds to what the file has.
bool keeps_default_files(const Entry& table) {
  const auto names_files = [&](const OutputKey& key) { return table.has(key.key) && !table[key.key].is_added; };
  return !table.members().empty() && std::ranges::none_of(output_keys, names_files);
}

/// The table gets their names too, so that it says the same when it is written without the `--set` that added to it.
void add_default_files(Entry& table, MotionFile& file) {
  const auto add = [&](std::string_view key, Kind kind, const std::string& name) {
    const auto has_name = [&](const OutputRequest& other) { return lower_case(other.name) == name; };
    if (table.has(key) || std::ranges::any_of(file.outputs, has_name)) return;
    file.outputs.push_back({kind, name, file.place, false});
    table.insert(key).data = name;
  };
  if (!file.scene.bodies.empty()) add("bodies", Kind::bodies, "bodies.csv");
  if (file.scene.has_deformables()) add("vertices", Kind::vertex_csv, "vertices.csv");
  if (!file.scene.effects.empty()) add("particles", Kind::particle_csv, "particles.csv");
  add("picture", Kind::picture, "final.png");
}

}  // namespace

void make_view(const Entry& root, MotionFile& file) {
  if (const Entry* camera = root.find("camera")) make_camera(*camera, file);
  if (const Entry* picture = root.find("picture")) make_picture(*picture, file);
}

void make_outputs(Entry& root, MotionFile& file) {
  if (!file.scene.has_world()) file.scene.picture.light = render::night;
  make_view(root, file);
  const bool has_defaults = !root.has("output") || keeps_default_files(root["output"]);
  Entry& table = root.insert("output");
  for (const OutputKey& key : output_keys) {
    for (const Entry& name : table.items_at(key.key)) add_request(name, key, file);
  }
  if (has_defaults) add_default_files(table, file);
  if (const Entry* every = table.find("every")) {
    file.every = every->whole();
    if (!file.wants(Kind::trajectory) && !file.wants(Kind::joints) && !file.wants(Kind::gltf))
      file.warnings.push_back(
          {every->place(), "'every' is for a trajectory, a table of joints or a glTF animation, and there is none"});
  }
  if (const Entry* rate = table.find("frame_rate")) {
    file.frame_rate = make_float(*rate);
    if (file.wants(Kind::gif) && file.frame_rate > 50)
      rate->refuse("is {}, and a GIF can show 50 at most", file.frame_rate);
    if (!file.wants(Kind::gif) && !file.wants(Kind::frames) && !file.wants(Kind::particle_series) &&
        !file.wants(Kind::vertex_series) && !(file.wants(Kind::gltf) && file.scene.has_deformables()))
      file.warnings.push_back({rate->place(), "'frame_rate' is for a GIF, frames or a .pvd series, and there is none"});
  }
}

}  // namespace weft::formats
