#include "effects/compiler/particle_layout.hpp"

#include "base/overloaded.hpp"
#include "base/spelling.hpp"

namespace weft::effects {
namespace {

using ColumnKind = Column::Kind;

std::map<std::string, Column> built_in_columns() {
  const auto floats = [](u32 count, ColumnKind kind, f32 initial = 0) {
    return Column{floats_type(count), kind, ir::construct(floats_type(count), {f32_constant(initial)})};
  };
  const auto word = [](ColumnKind kind) { return Column{ir::u32_type(), kind, ir::u32_constant(0)}; };
  using enum Column::Kind;
  return {{"position", floats(3, attribute)},
          {"velocity", floats(3, attribute)},
          {"age", floats(1, attribute)},
          {"lifetime", floats(1, attribute, 1e30F)},
          {"size", floats(1, attribute, 0.1F)},
          {"color", floats(4, attribute, 1)},
          {"angle", floats(1, attribute)},
          {"frame", floats(1, attribute)},
          {"ribbon", word(attribute)},
          {"hits", word(read_only)},
          {"id", word(read_only)},
          {"instance", word(read_only)},
          {"#seed", word(hidden)},
          {"#teleports", word(hidden)},              // Its instance's teleports before its birth.
          {"#delay", floats(1, transient)},          // The time from the step's start to its birth.
          {"#span", floats(1, transient)},           // The time for which it moves in the step.
          {"#death", floats(1, transient, 1e30F)},   // The age at which it has been killed.
          {"#fault", floats(1, transient)},          // The code of the first attribute that was not finite.
          {"#velocity_gain", floats(3, transient)},  // What the forces so far would add with no drag.
          {"#decay", floats(1, transient)},          // The sum of the drags so far, times the span.
          // Its path's start, shifted by each jump that is set.
          {"#path_position", floats(3, transient)},
          // These three are of its path since the last bounce.
          {"#segment_position", floats(3, transient)},
          {"#segment_velocity", floats(3, transient)},
          {"#segment_seconds", floats(1, transient)},
          {"#hit_position", floats(3, transient)},  // These are of the step's first `ParticleImpact`.
          {"#hit_normal", floats(3, transient)},
          {"#hit_velocity", floats(3, transient)},
          {"#hit_arriving", floats(3, transient)},
          {"#hit_leaving", floats(3, transient)},
          {"#hit_speed", floats(1, transient)},
          {"#hit_radius", floats(1, transient)},
          {"#hit_seconds", floats(1, transient)}};  // How long it had moved by then.
}

u32 words_where(const std::map<std::string, Column>& columns, const auto& counts) {
  u32 words = 0;
  for (const auto& [name, column] : columns) words += column.is_stored && counts(name, column) ? column.type->words : 0;
  return words;
}

std::map<std::string, ColumnPlace> places_of(const std::map<std::string, Column>& columns, u32 max_bank_words) {
  std::map<std::string, ColumnPlace> places;
  ColumnPlace next;
  for (const bool are_persistent : {true, false}) {
    for (const auto& [name, column] : columns) {
      if (!column.is_stored || column.is_persistent() != are_persistent) continue;
      if (column.type->words > max_bank_words - next.first_word) next = {next.bank + 1, 0};
      places[name] = next;
      next.first_word += column.type->words;
    }
  }
  return places;
}

}  // namespace

std::vector<u32> words_of(const Value& value, const std::string& place) {
  const TypeRef type = type_named(value.type);
  if (type == nullptr) refuse_input(place, "'{}' is no type, as f32, u32, vec3f and mat3x3f are", value.type);
  if (value.numbers.size() != type->words)
    refuse_input(place, "{} has {} components, and is given {}", value.type, type->words, value.numbers.size());
  const double least = type->of_signed() ? -0x1p31 : 0;
  std::vector<u32> words;
  for (const double number : value.numbers) {
    const bool fits = type->of_floats() ? std::abs(number) <= std::numeric_limits<f32>::max()
                                        : number == std::floor(number) && number >= least &&
                                              number < (type->of_bools() ? 2 : least + 0x1p32);
    if (!fits) refuse_input(place, "{} is not a finite {}", number, name_of(type->scalar()));
    words.push_back(type->of_floats() ? std::bit_cast<u32>(static_cast<f32>(number))
                                      : static_cast<u32>(static_cast<std::int64_t>(number)));
  }
  return words;
}

ParticleLayout::ParticleLayout(const Effect& given, ParticleLayout* parent_layout)
    : effect(given),
      parent(parent_layout),
      space(parent != nullptr ? parent->space : given.space),
      columns(built_in_columns()) {
  check_numbers(*this);
  for (const char* always : {"position", "age", "lifetime", "id", "instance"}) columns.at(always).is_stored = true;
  columns.at("ribbon").is_stored = effect.look.is_ribbon;
  if (trigger_as<Trail>() != nullptr) {
    // The parent keeps its births so far, the part of an interval until the next, and these three as a step starts.
    const Column& number = columns.at("#seed");
    const Column& transient = columns.at("#span");
    parent->columns.insert({{trail_column("births"), number},
                            {trail_column("wait"), {transient.type, ColumnKind::hidden, transient.initial}},
                            {trail_column("first"), {number.type, ColumnKind::transient, number.initial}},
                            {trail_column("lead"), transient},
                            {trail_column("rate"), transient}});
  }
  add_properties();
  if (parent != nullptr) maps = parent->maps;
  for (const Map& map : effect.maps) {
    if (std::ranges::count(maps, map.name, &Map::name) != 0) refuse("the name of its map '{}' is taken", map.name);
    maps.push_back(&map);
  }
  std::set<std::string> set_at_birth;
  for (const Set& set : effect.init) {
    add_attribute(set);
    if (!set_at_birth.insert(set.attribute).second) refuse("its init sets '{}' twice", set.attribute);
  }
  for (const Update& update : effect.update) {
    if (const auto* set = std::get_if<Set>(&update)) add_attribute(*set);
    if (const auto* kernel = std::get_if<RunKernel>(&update); kernel != nullptr && !kernel->record)
      refuse("one of its RunKernel updates is empty");
  }
  add_start_columns();
  // A teleport leaves a parent where it was, and with it a ribbon that follows that one parent.
  const bool follows_instance =
      parent == nullptr ? trigger() == nullptr : set_at_birth.contains("ribbon") || sets("ribbon");
  columns.at("#teleports").is_stored = columns.at("ribbon").is_stored && space == Space::world && follows_instance;
}

bool has_killing_collision(const Effect& effect) {
  const Overloaded kills{
      [](const OneOf<CollideWithPlane, CollideWithDepth, CollideWithBodies> auto& u) { return u.kills; },
      [](const auto& /*other*/) { return false; }};
  return std::ranges::any_of(effect.update, [&](const Update& update) { return std::visit(kills, update); });
}

bool is_force(const Update& update) {
  return std::visit(
      Overloaded{[](const Set& set) { return set.attribute == "velocity"; },
                 [](const OneOf<Accelerate, AccelerateRadially, AccelerateTangentially, Drag, Attract, ConformToSphere,
                                Turbulence> auto&) { return true; },
                 [](const OneOf<Kill, CollideWithPlane, CollideWithDepth, CollideWithBodies, RunKernel> auto&) {
                   return false;
                 }},
      update);
}

bool ParticleLayout::sets(const std::string& attribute) const {
  return std::ranges::any_of(effect.update, [&](const Update& update) {
    const auto* set = std::get_if<Set>(&update);
    return set != nullptr && set->attribute == attribute;
  });
}

bool ParticleLayout::changes(const std::string& attribute) const {
  if (attribute == "position" || attribute == "age" || sets(attribute)) return true;
  if (attribute == "hits") return collides(effect);
  if (attribute == "velocity" && (collides(effect) || std::ranges::any_of(effect.update, is_force))) return true;
  if (attribute == "lifetime" && (has_any_of<Kill>(effect) || has_killing_collision(effect))) return true;
  const Column& column = columns.at(attribute);
  return has_any_of<RunKernel>(effect) && column.kind == ColumnKind::attribute && column.is_stored;
}

u32 ParticleLayout::count_distance_spawners() const {
  return static_cast<u32>(std::ranges::count_if(
      effect.spawn, [](const Spawner& each) { return std::holds_alternative<OverDistance>(each); }));
}

bool ParticleLayout::is_mortal() const {
  return changes("lifetime") || std::ranges::count(effect.init, "lifetime", &Set::attribute) != 0;
}

/// `#start_NAME` is an attribute as the step found it.
void ParticleLayout::add_start_columns() {
  std::map<std::string, Column> starts;
  for (const auto& [name, column] : columns) {
    if (column.is_named() && changes(name))
      starts["#start_" + name] = {column.type, ColumnKind::transient, column.initial};
  }
  columns.merge(starts);
}

std::string ParticleLayout::description() const { return fmt::format("the effect '{}'", effect.name); }

const Spawner* ParticleLayout::trigger() const {
  const auto found = std::ranges::find_if(effect.spawn, [](const Spawner& spawner) {
    return std::visit(Overloaded{[](const OneOf<Rate, Burst, OverDistance> auto&) { return false; },
                                 [](const OneOf<OnDeath, OnCollision, Trail, OnContact> auto&) { return true; }},
                      spawner);
  });
  return found == effect.spawn.end() ? nullptr : &*found;
}

u32 ParticleLayout::first_word(const std::string& column) const {
  const std::pair own(columns.at(column).kind == ColumnKind::transient, column);
  return words_where(columns, [&](const std::string& name, const Column& other) {
    return std::pair(other.kind == ColumnKind::transient, name) < own;
  });
}

ColumnPlace ParticleLayout::place_of(const std::string& column) const {
  return places_of(columns, max_bank_words).at(column);
}

std::vector<u32> ParticleLayout::bank_words(bool with_transients) const {
  std::vector<u32> words;
  for (const auto& [name, place] : places_of(columns, max_bank_words)) {
    words.resize(std::max<size_t>(words.size(), place.bank + 1));
    if (with_transients || columns.at(name).is_persistent()) words[place.bank] += columns.at(name).type->words;
  }
  return words;
}

u32 ParticleLayout::attribute_words() const {
  return words_where(columns,
                     [](const std::string&, const Column& column) { return column.kind != ColumnKind::transient; });
}

u32 ParticleLayout::all_words() const {
  return words_where(columns, [](const std::string&, const Column&) { return true; });
}

void ParticleLayout::check_name(const std::string& name, std::string_view what, const std::string& place) const {
  const Words taken{"pi", "true", "false", "life", "time", "dt", "index", "parent", "contact", "emitter", "shape"};
  const char* problem = !is_name(name) ? "must be of ASCII letters, digits and _"
                        : std::ranges::count(taken, name) != 0 || columns.contains(name) || properties.contains(name)
                            ? "is taken"
                            : nullptr;
  if (problem == nullptr) return;
  if (place.empty()) refuse("the name of its {} '{}' {}", what, name, problem);
  refuse_input(place, "the name of the {} '{}' {}", what, name, problem);
}

void ParticleLayout::add_properties() {
  if (parent != nullptr) properties = parent->properties;
  if (parent != nullptr) initial_properties = parent->initial_properties;
  for (const auto& [name, initial] : effect.properties) {
    check_name(name, "property", {});
    try {
      const std::vector<u32> words = words_of(initial, fmt::format("its property '{}'", name));
      properties[name] = {type_named(initial.type), static_cast<u32>(initial_properties.size())};
      initial_properties.insert(initial_properties.end(), words.begin(), words.end());
    } catch (const InputError& error) {
      refuse("{}", error.what());
    }
  }
}

void ParticleLayout::add_attribute(const Set& set) {
  // This leaves about a hundred attributes for the user, and bounds the size of the kernels.
  constexpr size_t max_columns = 160;
  const TypeRef type = type_named(set.type);
  const std::string& place = set.value.place.empty() ? description() : set.value.place;
  if (!columns.contains(set.attribute) || !is_name(set.attribute)) {
    Words known;
    for (const auto& [name, column] : columns) {
      if (column.kind == ColumnKind::attribute) known.push_back(name);
    }
    if (set.type.empty())
      refuse_input(place, "'{}' is no attribute. {}One of your own needs a type", set.attribute,
                   suggestion(set.attribute, known));
    check_name(set.attribute, "attribute", set.value.place);
    if (type == nullptr || !type->is_scalar_or_vector() || type->of_bools() || (type->count == 3 && !type->of_floats()))
      refuse_input(place, "'{}' cannot be {}. An attribute is f32, i32 or u32, a vector of 2 or 4 of them, or vec3f",
                   set.attribute, set.type);
    if (columns.size() >= max_columns) refuse("it has too many attributes");
    columns[set.attribute] = {type, ColumnKind::attribute, ir::zero(type)};
  }
  Column& column = columns.at(set.attribute);
  if (column.kind != ColumnKind::attribute) refuse_input(place, "'{}' can only be read", set.attribute);
  if (!set.type.empty() && type != column.type)
    refuse_input(place, "'{}' is {}, and is set as {}", set.attribute, name_of(column.type), set.type);
  column.is_stored = true;
}

}  // namespace weft::effects
