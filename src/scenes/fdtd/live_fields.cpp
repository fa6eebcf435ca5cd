#include <weft/formats/live_fields.hpp>

#include "scenes/description/scene_values.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/fdtd/makers.hpp"
#include "scenes/fdtd/named_results.hpp"
#include "scenes/gprmax/outputs.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

const ValueType& region_type() {
  static const ValueType type = [] {
    const ValueType monitors = keys::fdtd_monitor();
    const KeyTable& snapshots = **std::ranges::find(monitors.types, "snapshots", &KeyTable::title);
    return keys::table({"Region", "", {*snapshots.find("stride"), *snapshots.find("components")}, {keys::box_keys()}});
  }();
  return type;
}

}  // namespace

struct LiveFields::State {
  explicit State(const SceneSource& source) {
    const auto* path = std::get_if<Path>(&source.scene);
    if (path != nullptr && is_gprmax(*path)) {
      model.emplace(*path, checked_options(*path, source.options).overrides).set_trace(0);
    } else {
      description = describe_source(source, true);
      if (std::get<Entry::Table>(description.root.data).keys != keys::fdtd_scene().table.get())
        description.root.refuse("needs the key 'fdtd'");
      file.emplace(make_fdtd_parts(description));
    }
    prepared.emplace(std::cref(model ? model->scene : file->scene));
  }

  const Origins& origins() const { return model ? model->origins : file->origins; }

  Entry describe_region(const SceneValue& region) const {
    return describe_with(file ? *description.parameters : Parameters::none(), entry_of(region), region_type(),
                         prepared->scene().dimensions());
  }

  Description description;
  std::optional<gprmax::Model> model;
  std::optional<FdtdFile> file;
  std::optional<fdtd::PreparedScene> prepared;
  std::optional<fdtd::Simulation> simulation;
};

LiveFields::LiveFields(const SceneSource& source) : state_(std::make_unique<State>(source)) {}
LiveFields::LiveFields(LiveFields&&) noexcept = default;
LiveFields& LiveFields::operator=(LiveFields&&) noexcept = default;
LiveFields::~LiveFields() = default;

const fdtd::Scene& LiveFields::scene() const { return state_->prepared->scene(); }

fdtd::Box LiveFields::box(const SceneValue& region) const {
  return make_box(state_->describe_region(region), scene().dimensions());
}

fdtd::Lattice LiveFields::cells() const {
  return state_->origins().located([&] { return fdtd::lattice_of(*state_->prepared, {}); });
}

fdtd::MaterialMap LiveFields::materials(const fdtd::Lattice& points) const {
  return state_->origins().located([&] { return fdtd::map_materials(*state_->prepared, points, true); });
}

void LiveFields::start(const Device& device) {
  if (state_->file) require_sources(state_->description);
  state_->origins().located([&] { state_->simulation.emplace(device, *state_->prepared); });
}

fdtd::Simulation& LiveFields::simulation() {
  if (!state_->simulation) fail("the fields have not been started on a device");
  return *state_->simulation;
}

fdtd::Frames LiveFields::fields(const SceneValue& region) {
  const size_t dimensions = scene().dimensions();
  const Entry table = state_->describe_region(region);
  std::vector<fdtd::Component> components;
  for (const Entry& each : table.items_at("components")) components.push_back(each.as<fdtd::Component>());
  try {
    return simulation().fields(components.empty() ? scene().components() : components, make_region(table, dimensions));
  } catch (const InputError& error) {
    throw InputError(table.place(), error.problem());
  }
}

NamedResults LiveFields::results() {
  const auto results = std::make_shared<const fdtd::Results>(simulation().results());
  return state_->model ? gprmax::named_outputs(*state_->model, 0, results) : named_results(scene(), results);
}

}  // namespace weft::formats
