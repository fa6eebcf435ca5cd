#include "base/contract.hpp"
#include "files/pictures/image.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

using effects::Effect;

template <class Timed>
Timed with_cycles(const Entry& table, Timed spawner) {
  spawner.start = make_varying(table["start"]);
  if (table.has("every")) spawner.every = make_varying(table["every"]);
  if (const Entry* cycles = table.find("cycles")) {
    if (!table.has("every")) cycles->refuse("needs 'every', the seconds from one cycle to the next");
    spawner.cycles = cycles->number();
  }
  spawner.pose = make_pose(table);
  return spawner;
}

effects::Spawner make_event(const Entry& table, const MotionFile& file) {
  const std::string_view event = table["on"].word();
  effects::OnContact spawner;
  take(table, "count", spawner.count);
  for (const std::string_view key : {"min_speed", "groups"}) {
    if (event != "contact" && table.has(key)) table[key].refuse("is only for on = \"contact\"");
  }
  if (event == "death") return effects::OnDeath{spawner.count};
  if (event == "collision") return effects::OnCollision{spawner.count};
  WEFT_EXPECTS(event == "contact");
  if (file.scene.bodies.empty()) table["on"].refuse("is 'contact', and the scene has no bodies");
  take(table, "min_speed", spawner.min_speed);
  spawner.groups = make_groups(table, file);
  return spawner;
}

effects::Spawner make_spawner(const Entry& table, bool has_parent, const MotionFile& file) {
  if (table.has("on")) return make_event(table, file);
  if (table.has("burst")) return with_cycles(table, effects::Burst{make_varying(table["burst"])});
  if (table.has("per_meter")) return effects::OverDistance{make_varying(table["per_meter"]), make_pose(table)};
  if (!table.has("rate")) table.refuse("needs 'rate', 'burst', 'per_meter' or 'on'");
  if (has_parent) {
    for (const Entry& member : table.members()) {
      if (member.key != "rate") member.refuse("is not for a child, whose 'rate' lasts for as long as its parent lives");
    }
    return effects::Trail{make_formula(table["rate"])};
  }
  effects::Rate rate{.per_second = make_varying(table["rate"])};
  if (table.has("duration")) rate.duration = make_varying(table["duration"]);
  return with_cycles(table, rate);
}

effects::Emitter make_emitter(const Entry& table) {
  using Shape = effects::Emitter::Shape;
  const std::string_view type = table.type();
  effects::Emitter emitter;
  if (type == "point") {
    emitter.shape = Shape::point;
  } else if (type == "circle" || type == "sphere") {
    emitter.shape = type == "circle" ? Shape::circle : Shape::sphere;
    take(table, "radius", emitter.radius);
  } else if (type == "cone") {
    emitter.shape = Shape::cone;
    take(table, "radius", emitter.radius);
    take(table, "height", emitter.height);
    take(table, "start_radius", emitter.start_radius);
  } else if (type == "box") {
    emitter.shape = Shape::box;
    take(table, "size", emitter.size);
  } else if (type == "mesh") {
    emitter.shape = Shape::mesh;
    emitter.mesh = read_scaled_mesh(table);
    take(table, "size", emitter.size);
  } else {
    table.unknown_type();
  }
  if (type != "point" && type != "mesh") take(table, "surface", emitter.on_surface);
  if (type != "point" && type != "sphere") take(table, "axis", emitter.axis);
  if (const size_t named = std::string_view("xyz").find(emitter.axis.text); emitter.axis.text.size() == 1 && named < 3)
    emitter.axis = mat3x3f::identity()[static_cast<u32>(named)];
  return emitter;
}

effects::Look make_look(const Entry& table) {
  effects::Look look;
  take(table, "blend", look.blend);
  take(table, "color", look.color);
  take(table, "size", look.size);
  take(table, "angle", look.angle);
  take(table, "frame", look.frame);
  take(table, "stretch", look.stretch);
  take(table, "facing", look.facing);
  take(table, "softness", look.softness);
  take(table, "shading", look.shading);
  take(table, "ribbon", look.is_ribbon);
  take(table, "visible", look.is_visible);
  take(table, "opacity", look.opacity);
  take(table, "cutoff", look.cutoff);
  take(table, "in_pixels", look.is_sized_in_pixels);
  take(table, "light", look.light);
  take(table, "shadows", look.casts_shadows);
  if (const Entry* mesh = table.find("mesh")) look.mesh = read_scaled_mesh(*mesh);
  if (!table.has("texture") && !table.has("frames")) return look;
  const Path& file = table["texture"].file();
  look.texture = at_place(table["texture"].place(), [&] { return read_texture(file); });
  for (u32 axis = 0; axis < 2; ++axis)
    look.texture.frames[axis] = static_cast<u32>(table["frames"].list()[axis].whole());
  return look;
}

/// A number, a vector, a list of columns, a flag, or a table of `type` and `value`.
effects::Value make_value(const Entry& entry) {
  if (entry.is_table()) return {entry["type"].text(), make_value(entry["value"]).numbers};
  if (entry.is_flag()) return entry.flag();
  if (!entry.is_list()) return {"f32", {entry.number()}};
  const std::vector<Entry>& parts = entry.list();
  std::vector<double> numbers;
  for (const Entry& part : parts) {
    if (part.is_list()) part.list(parts[0].list().size(), parts[0].list().size());
    for (const Entry& number : part.items()) numbers.push_back(number.number());
  }
  return {numbers.size() == parts.size() ? fmt::format("vec{}f", parts.size())
                                         : fmt::format("mat{}x{}f", parts.size(), numbers.size() / parts.size()),
          numbers};
}

std::vector<effects::PropertyDef> make_properties(const Entry& table) {
  std::vector<effects::PropertyDef> properties;
  if (const Entry* given = table.find("properties")) {
    for (const Entry& value : given->members()) properties.emplace_back(value.key, make_value(value));
  }
  return properties;
}

/// An instance need not say again that its numbers are integers.
void take_declared_type(const Effect& effect, effects::PropertyDef& given) {
  for (const auto& [name, initial] : effect.properties) {
    if (name == given.name && initial.numbers.size() == given.initial.numbers.size()) given.initial.type = initial.type;
  }
  for (const Effect& child : effect.children) take_declared_type(child, given);
}

void make_attributes(const Entry& table, Effect& effect, const MotionFile& file) {
  AttributeTypes types;
  const Entry* init = table.find("init");
  if (const Entry* attributes = table.find("attributes")) {
    for (const Entry& type : attributes->members()) {
      types[type.key] = type.text();
      if (init == nullptr || !init->has(type.key))
        effect.init.emplace_back(type.key, type.text(), effects::Formula{"0", type.place()});
    }
  }
  if (init != nullptr) {
    for (const Entry& value : init->members()) effect.init.push_back(make_set(value.key, value, types));
  }
  for (const Entry& update : table.items_at("update")) effect.update.push_back(make_update(update, types, file));
}

class EffectMaker {
 public:
  EffectMaker(const Entry& root, const BodyNames& bodies, MotionFile& file)
      : tables_(root.items_at("effects")), bodies_(bodies), file_(file) {
    for (const Entry& table : tables_) {
      const std::string name = table.has("name") ? table["name"].text() : fmt::format("effect_{}", names_.size());
      if (const auto other = std::ranges::find(names_, name); other != names_.end())
        refuse_input(table.place(), "the name {} is taken by the effect at {}", in_quotes(name),
                     tables_[static_cast<size_t>(other - names_.begin())].place());
      names_.push_back(name);
    }
    for (size_t i = 0; i < tables_.size(); ++i) {
      if (!tables_[i].has("parent")) add_root(i);
    }
    for (size_t i = 0; i < tables_.size(); ++i) {
      if (is_made_[i]) continue;
      const Entry& parent = tables_[i]["parent"];
      if (std::ranges::count(names_, parent.text()) == 0)
        parent.refuse("is {}, and no effect has that name. {}", in_quotes(parent.text()),
                      suggestion(parent.text(), {names_.begin(), names_.end()}));
    }
    if (const auto unmade = std::ranges::find(is_made_, false); unmade != is_made_.end())
      tables_[static_cast<size_t>(unmade - is_made_.begin())]["parent"].refuse("leads round in a circle");
  }

 private:
  Effect effect_at(size_t index) {
    const Entry& table = tables_[index];
    is_made_[index] = true;
    Effect effect{.name = names_[index], .properties = make_properties(table), .place = table.place()};
    take(table, "capacity", effect.capacity);
    take(table, "space", effect.space);
    effect.prewarm = table["prewarm"].number();
    for (const Entry& spawner : table["spawn"].items())
      effect.spawn.push_back(make_spawner(spawner, table.has("parent"), file_));
    if (const Entry* emit = table.find("emit")) effect.emit = make_emitter(*emit);
    take(table, "visible_radius", effect.visible_radius);
    if (const Entry* maps = table.find("maps")) {
      for (const Entry& map : maps->members()) effect.maps.push_back(make_map(map));
    }
    make_attributes(table, effect, file_);
    if (const Entry* look = table.find("look")) effect.look = make_look(*look);
    for (size_t i = 0; i < tables_.size(); ++i) {
      if (tables_[i].has("parent") && tables_[i]["parent"].text() == effect.name)
        effect.children.push_back(effect_at(i));
    }
    return effect;
  }

  void take_mount(const Entry& table, effects::InstanceDef& instance) const {
    take(table, "scale", instance.scale);
    if (const Entry* body = table.find("body")) instance.body = body_named(bodies_, *body);
  }

  void add_root(size_t index) {
    const Entry& table = tables_[index];
    SceneEffect root{effect_at(index)};
    std::vector<std::string>& places = file_.instance_places.emplace_back();
    for (const Entry& given : table.items_at("instances")) {
      effects::InstanceDef& instance = root.instances.emplace_back(make_pose(table) * make_pose(given));
      take_mount(table, instance);
      take_mount(given, instance);
      if (const Entry* seed = given.find("seed")) instance.seed = static_cast<u32>(seed->whole());
      instance.properties = make_properties(given);
      for (effects::PropertyDef& property : instance.properties) take_declared_type(root.effect, property);
      places.push_back(given.place());
    }
    if (!table.has("instances")) {
      take_mount(table, root.instances.emplace_back(make_pose(table)));
      places.push_back(table.place());
    }
    file_.scene.effects.push_back(std::move(root));
  }

  std::span<const Entry> tables_;
  const BodyNames& bodies_;
  MotionFile& file_;
  std::vector<std::string> names_;
  std::vector<bool> is_made_ = std::vector<bool>(tables_.size());
};

}  // namespace

effects::Texture read_texture(const Path& file) {
  RgbaImage image = read_rgba(file);
  return {image.width, image.height, std::move(image.pixels)};
}

void make_effects(const Entry& root, const BodyNames& names, MotionFile& file) {
  const EffectMaker maker(root, names, file);
}

}  // namespace weft::formats
