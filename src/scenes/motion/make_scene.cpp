#include "files/input_file.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/gltf/import.hpp"
#include "scenes/motion/agents.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

/// The rate of substeps for which docs/rigid.md gives the accuracy.
constexpr double substeps_a_second = 480;

constexpr std::string_view gltf_run = R"(format = 1
run.duration = 5
output = { bodies = "bodies.csv", picture = "final.png", animation = "animation.glb" })";

void make_run(const Entry& table, MotionFile& file) {
  MotionScene& scene = file.scene;
  scene.rate = table["rate"].number();
  if (scene.rate < 0.5 || scene.rate > 1e6)
    table["rate"].refuse("is {}, and must be from 0.5 to 1e6 steps a second", scene.rate);
  const double steps = table["duration"].number() * scene.rate;
  if (steps <= 0 || steps > 4e9) table["duration"].refuse("makes {:.3g} steps, and must make 1 to 4e9", steps);
  scene.steps = static_cast<std::uint64_t>(std::ceil(steps * (1 - 1e-9)));
  scene.world.time_step = static_cast<f32>(1 / scene.rate);
  scene.world.substeps = static_cast<u32>(std::ceil(substeps_a_second / scene.rate));
  take(table, "seed", scene.seed);
}

void make_world(const Entry& table, MotionFile& file) {
  file.world_place = table.place();
  rigid::Settings& world = file.scene.world;
  take(table, "gravity", world.gravity);
  take(table, "sleep", world.sleep);
  take(table, "substeps", world.substeps);
  take(table, "max_refinement", world.max_refinement);
  take(table, "direct_solver", world.direct_solver);
  take(table, "contact_capacity", world.contact_capacity);
  if (const Entry* gltf = table.find("import")) import_gltf(gltf->file(), file);
}

}  // namespace

void MotionFile::add(rigid::BodyDef body, const std::string& from) {
  body_places.mark(scene.bodies.size(), from);
  scene.bodies.push_back(std::move(body));
}

Description describe_gltf(const Path& file, const std::vector<std::string>& overrides) {
  return describe_motion(read_toml(file, gltf_run, overrides), file);
}

Description describe_motion(Entry root, const Path& file) {
  // A slip in `fdtd` leads here too.
  Words known{"fdtd"};
  for (const Key& key : keys::motion_scene().table->own_keys) known.push_back(key.name);
  for (const Entry& member : root.members()) {
    if (std::ranges::count(known, member.key) == 0) refuse_unknown_key(member, root, known);
  }
  return describe(std::move(root), keys::motion_scene(), file);
}

MotionFile make_motion(Description& description) {
  Entry& root = description.root;
  const Path* gltf = is_gltf(description.inputs[0]) ? description.inputs.data() : nullptr;
  MotionFile file;
  file.place = file.world_place = file.picture_place = file.camera_place =
      gltf != nullptr ? gltf->string() : root.place();
  make_run(root["run"], file);
  if (gltf != nullptr) import_gltf(*gltf, file);
  if (const Entry* world = root.find("world")) make_world(*world, file);
  const BodyNames names = make_bodies(root, file);
  make_joints(root, names, file);
  make_vehicles(root, names, file);
  make_deformables(root, names, file);
  make_force_fields(root, file);
  make_effects(root, names, file);
  if (!file.scene.has_world() && file.scene.effects.empty())
    refuse_input(file.place,
                 "there is nothing to run: a scene needs [fdtd], [[bodies]], [[cloths]], [[soft_bodies]], [[fluids]] "
                 "or [[effects]]");
  if (!file.scene.has_world() && root.has("world") && !root["world"].members().empty())
    root["world"].refuse("acts only on bodies, and the scene has none. An effect takes its forces from its 'update'");
  make_outputs(root, file);
  const auto reporting = std::ranges::find_if(file.scene.bodies, [](const rigid::BodyDef& body) {
    return body.reports_contacts || body.reports_persisting_contacts;
  });
  if (reporting != file.scene.bodies.end() && !file.wants(OutputRequest::Kind::events))
    file.warnings.push_back(
        {file.body_places.of(static_cast<size_t>(reporting - file.scene.bodies.begin())),
         fmt::format("'{}' is for output.events, which the scene does not ask for",
                     reporting->reports_contacts ? "report_contacts" : "report_persisting_contacts")});
  // The names in `gltf_run` are not the user's.
  for (OutputRequest& request : file.outputs) {
    if (gltf != nullptr && !request.place.starts_with("--set")) request.is_chosen = false;
  }
  file.inputs.insert(file.inputs.end(), description.inputs.begin(), description.inputs.end());
  return file;
}

MotionScene read_motion_scene(const Path& file, const std::vector<std::string>& overrides) {
  Description description =
      is_gltf(file) ? describe_gltf(file, overrides) : describe_motion(read_toml(file, overrides), file);
  return make_motion(description).scene;
}

}  // namespace weft::formats
