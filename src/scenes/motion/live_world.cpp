#include <set>
#include <weft/formats/live_world.hpp>

#include "scenes/description/scene_values.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/motion/agents.hpp"
#include "scenes/motion/makers.hpp"
#include "scenes/motion/scene_deformables.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

Description describe_world(const SceneValue& scene) {
  Entry root = with_an_end(root_of(scene));
  if (root.has("fdtd")) root["fdtd"].refuse("is for fields, and a world has bodies and effects");
  return describe_motion(std::move(root), scene_in_memory);
}

/// Returns what a writer gives for the present moment.
Records rows_now(Stage& stage, const std::string& key,
                 const std::function<std::unique_ptr<Writer>(const Assignment&)>& make) {
  MotionOutput output(nullptr);
  const std::unique_ptr<Writer> writer = make({stage.file, key, output});
  if (writer->wants(0)) writer->see(stage);
  writer->finish(stage);
  return *std::get<std::shared_ptr<const Records>>(output.results().at(key));
}

}  // namespace

struct LiveWorld::State {
  State(const Device& device, const SceneValue& scene)
      : description(describe_world(scene)),
        file(make_motion(description)),
        stage(device, file),
        groups(file.groups),
        bodies_made(file.scene.bodies.size()) {}

  /// Checks a part of a scene against its type, with the scene's parameters.
  Entry describe_part(const SceneValue& value, const ValueType& type) const {
    return describe_with(*description.parameters, entry_of(value), type);
  }

  static const ValueType& type_of(std::string_view key) { return keys::motion_scene().table->find(key)->type; }

  /// Runs `work` with a system of deformables. One that is made for this stays only if it then has something in it.
  template <class Work>
  void with_deformables(const Work& work) {
    if (stage.deformables) return work();
    stage.deformables.emplace(stage.world);
    const auto note_match = [this](std::string_view /*bytes*/, const auto& /*handle_of*/) {
      return [this] { snapshot_is_from_before_deformables = false; };
    };
    const rigid::CallbackId marker =
        stage.world.add_snapshot_part("weft::added_deformables", {[] { return std::string(); }, note_match});
    const auto drop_if_empty = [&] {
      if (!stage.deformable_ids().empty()) return;
      stage.world.remove(marker);
      stage.deformables.reset();
    };
    try {
      work();
    } catch (const Error&) {
      drop_if_empty();
      throw;
    }
    drop_if_empty();
  }

  /// Adds a table of `[[bodies]]` or of `[[characters]]`. `kind` begins its default name.
  SceneHandles add(const SceneValue& value, std::string_view key, std::string_view kind,
                   void (*make)(const Entry&, MotionFile&)) {
    Entry table = describe_part(value, type_of(key).parts[0]);
    if (!file.scene.has_world()) table.refuse("cannot join a scene that began with no bodies");
    if (!table.has("name")) table.insert("name").data = fmt::format("{}_{}", kind, bodies_made);
    MotionFile added{
        .scene = {.world = stage.world.settings(), .seed = file.scene.seed + static_cast<u32>(bodies_made)},
        .groups = groups};
    make(table, added);
    if (!added.scene.varying_bodies.empty() || !added.scene.varying_characters.empty())
      table.refuse("follows the time, which only a {} of the scene itself can", kind);
    SceneHandles made = at_place(table.place(), [&] { return add_with_joints(stage.world, added.scene); });
    stage.add_models(models_on(added.scene, made.bodies));
    groups = std::move(added.groups);
    bodies_made += made.bodies.size();
    return made;
  }

  Description description;
  MotionFile file;
  Stage stage;
  std::vector<std::string> groups;
  size_t bodies_made;
  bool snapshot_is_from_before_deformables = false;
  std::optional<render::Framing> framing;
  std::optional<render::Renderer> renderer;
  std::string renderer_keys;  ///< The table that it was made for, as TOML.
};

LiveWorld::LiveWorld(const Device& device, const SceneValue& scene) : state_(std::make_unique<State>(device, scene)) {}
LiveWorld::LiveWorld(LiveWorld&&) noexcept = default;
LiveWorld& LiveWorld::operator=(LiveWorld&&) noexcept = default;
LiveWorld::~LiveWorld() = default;

const MotionScene& LiveWorld::scene() const { return state_->file.scene; }
const SceneHandles& LiveWorld::handles() const { return state_->stage.handles; }
rigid::World& LiveWorld::world() { return state_->stage.world; }
effects::System& LiveWorld::system() { return state_->stage.system; }
deformable::System* LiveWorld::deformables() {
  return state_->stage.deformables ? &*state_->stage.deformables : nullptr;
}
void LiveWorld::step() { state_->stage.step(); }
void LiveWorld::wait() { state_->stage.wait(); }
std::uint64_t LiveWorld::steps() const {
  return scene().has_world() ? state_->stage.world.steps() : state_->stage.steps();
}
double LiveWorld::time() const { return static_cast<double>(steps()) / scene().rate; }

void LiveWorld::compile() {
  if (scene().has_world()) world().compile();
  if (!scene().effects.empty()) system().compile();
}

std::vector<rigid::BodyId> LiveWorld::add(const SceneValue& body) {
  return state_->add(body, "bodies", "body", add_body).bodies;
}

std::vector<rigid::CharacterId> LiveWorld::add_character(const SceneValue& character) {
  return state_->add(character, "characters", "character", formats::add_character).characters;
}

rigid::VehicleId LiveWorld::add_vehicle(const SceneValue& vehicle, rigid::BodyId chassis) {
  const Entry table = state_->describe_part(vehicle, State::type_of("vehicles").parts[0]);
  if (!table.items_at("controls").empty())
    table["controls"].refuse("follows the time, which only a vehicle of the scene itself can");
  rigid::VehicleDef def = make_vehicle(table);
  def.body = chassis;
  return at_place(table.place(), [&] { return world().add_vehicle(def); });
}

deformable::Id LiveWorld::add(deformable::Kind kind, const SceneValue& value) {
  const std::string_view list = deformable_lists.at(static_cast<u32>(kind));
  Entry table = state_->describe_part(value, State::type_of(list).parts[0]);
  if (!scene().has_world()) table.refuse("cannot join a scene that began with only effects");
  std::set<std::string> taken;
  for (const deformable::Id id : state_->stage.deformable_ids()) taken.insert(deformables()->name(id));
  if (!table.has("name") || table["name"].text().empty()) {
    size_t number = 0;
    while (taken.contains(deformable_name(kind, number))) ++number;
    table.insert("name").data = deformable_name(kind, number);
  }
  if (taken.contains(table["name"].text()))
    table["name"].refuse("is {}, which a cloth, a soft body or a fluid has already", in_quotes(table["name"].text()));

  BodyNames names;
  std::vector<rigid::BodyId> bodies;
  for (const rigid::Body& body : world().bodies().read()) {
    const rigid::BodyId id = bodies.emplace_back(static_cast<u32>(bodies.size()), body.serial);
    if (world().contains(id)) names.emplace(world().name(id), BodyRange{id.index});
  }
  MotionFile added{.groups = state_->groups};
  add_deformable(table, kind, names, added);
  deformable::Id made;
  state_->with_deformables(
      [&] { made = add_deformables(*deformables(), added.scene, bodies, added.deformable_places)[0]; });
  state_->groups = std::move(added.groups);
  return made;
}

void LiveWorld::restore(const rigid::Snapshot& snapshot) {
  if (scene().has_deformables() || !scene().has_world()) return world().restore(snapshot);
  state_->snapshot_is_from_before_deformables = deformables() != nullptr;
  state_->with_deformables([&] { world().restore(snapshot); });
  if (!state_->snapshot_is_from_before_deformables) return;
  for (const deformable::Id id : state_->stage.deformable_ids()) deformables()->remove(id);
}

rigid::Shape LiveWorld::shape(const SceneValue& table) const {
  const Entry shape =
      state_->describe_part(table, State::type_of("bodies").parts[0].table->find("shape")->type.parts[0]);
  for (const std::string_view key : {"position", "rotation"}) {
    if (shape.has(key)) shape[key].refuse("is for a shape in a body, and a query places its shape itself");
  }
  return ColliderShapes().make(shape);
}

u32 LiveWorld::groups(const std::vector<std::string>& names) const {
  const Words known(state_->groups.begin(), state_->groups.end());
  u32 bits = 0;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end())
      refuse_input("groups", "no body is in the group {}. It can be {}", in_quotes(name), one_of(known));
    bits |= 1U << (found - known.begin());
  }
  return bits;
}

Records LiveWorld::joints() {
  Records records = rows_now(state_->stage, "joints", write_joints);
  std::ranges::fill(records.columns[0].values, time());
  return records;
}

Records LiveWorld::particles() {
  return rows_now(state_->stage, "particles",
                  [](const Assignment& task) { return write_particles(task, OutputRequest::Kind::particle_csv); });
}

Records LiveWorld::vertices() {
  return rows_now(state_->stage, "vertices",
                  [](const Assignment& task) { return write_vertices(task, OutputRequest::Kind::vertex_csv); });
}

RgbPicture LiveWorld::draw(const SceneValue& tables, const std::function<bool()>& goes_on) {
  static const ValueType view = keys::table(
      {"View", "", {*keys::motion_scene().table->find("camera"), *keys::motion_scene().table->find("picture")}});
  const Entry given = state_->describe_part(tables, view);
  const MotionFile& own = state_->file;
  MotionFile file{.scene = {.camera = own.scene.camera, .picture = own.scene.picture},
                  .picture_place = own.picture_place,
                  .camera_place = own.camera_place,
                  .seen_from = own.seen_from};
  make_view(given, file);
  const render::Settings& settings = file.scene.picture;
  render::Subject subject = state_->stage.subject();
  if (!file.shows_models) subject.models = nullptr;
  if (const std::string keys = given.has("picture") ? toml_value(given["picture"]) : "";
      !state_->renderer || keys != state_->renderer_keys) {
    state_->renderer = at_place(file.picture_place, [&] { return render::Renderer(world().device(), settings); });
    state_->renderer_keys = keys;
  }
  if (!file.scene.camera && !state_->framing) state_->framing.emplace().include(subject);
  const render::Camera camera = file.scene.camera ? *file.scene.camera : camera_for(file, *state_->framing);
  at_place(file.camera_place, [&] { render::pinhole_camera(camera, settings); });
  return rgb_picture(image_of(state_->renderer->draw(subject, camera, goes_on)));
}

}  // namespace weft::formats
