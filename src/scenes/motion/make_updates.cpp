#include "base/contract.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

template <class Collision>
Collision make_collision(const Entry& table) {
  Collision collision;
  take(table, "bounce", collision.bounce);
  take(table, "friction", collision.friction);
  take(table, "kill", collision.kills);
  take(table, "radius", collision.radius);
  return collision;
}

bool is_angle_parameter(const Entry& entry, std::string_view name) {
  return (*entry.parameters)[name].dimension.back() != 0;
}

/// Whether text is a constant that only the scene's arithmetic can read, as an expression has no units.
bool needs_units(const Entry& entry) {
  const ArithmeticWords words = entry.words();
  const auto is_angle = [&](std::string_view name) { return is_angle_parameter(entry, name); };
  return !words.has_unknown && (words.has_unit || std::ranges::any_of(words.parameters, is_angle));
}

}  // namespace

effects::Formula with_parameters(std::string text, const Entry& entry) {
  effects::Formula formula{std::move(text), entry.place()};
  if (entry.parameters == nullptr) return formula;
  for (const std::string_view name : arithmetic_words(formula.text, entry.parameters->scope()).parameters) {
    const Amount& amount = (*entry.parameters)[name];
    if (amount.dimension == dimension_of_angles)
      entry.refuse(
          "names the angle '{0}', and an expression has no units. Add a parameter such as \"{0} / 1 rad\" or "
          "\"{0} / 1 deg\", and name that",
          name);
    formula.constants.emplace(name, as_bare_number(amount));
  }
  return formula;
}

effects::Formula make_formula(const Entry& entry, const Quantity& kind, std::string_view type) {
  if (entry.is_flag()) return {entry.flag() ? "true" : "false", entry.place()};
  if (entry.is_list()) {
    std::vector<std::string> parts;
    for (const Entry& part : entry.list()) parts.push_back(make_formula(part, kind).text);
    return with_parameters(type.empty() ? fmt::format("[{}]", fmt::join(parts, ", "))
                                        : fmt::format("{}({})", type, fmt::join(parts, ", ")),
                           entry);
  }
  if (!entry.is_text()) return {fmt::format("{}", entry.quantity(kind)), entry.place()};
  // An expression's bare angle is in radians.
  if (needs_units(entry))
    return {fmt::format(fmt::runtime(&kind == &quantities::angle ? "radians({})" : "{}"), entry.quantity(kind)),
            entry.place()};
  if (const std::optional<double> bare = &kind != &quantities::number ? try_quantity(entry.text(), kind) : std::nullopt)
    return {fmt::format("{}", *bare), entry.place()};
  return with_parameters(entry.text(), entry);
}

effects::Formula make_formula(const Entry& entry) {
  WEFT_EXPECTS(entry.expression_quantity != nullptr);
  return make_formula(entry, *entry.expression_quantity);
}

effects::Varying make_varying(const Entry& entry) {
  const Quantity& kind = *entry.expression_quantity;
  if (entry.is_number() || (entry.is_text() && !entry.words().has_unknown)) return entry.quantity(kind, true);
  return make_formula(entry);
}

u32 make_groups(const Entry& part, const MotionFile& file, std::string_view key) {
  if (!part.has(key)) return ~0U;
  u32 bits = 0;
  for (const Entry& name : part[key].items()) {
    const auto found = std::ranges::find(file.groups, name.text());
    if (found == file.groups.end()) name.refuse("has {}, and no body is in that group", in_quotes(name.text()));
    bits |= 1U << (found - file.groups.begin());
  }
  return bits;
}

effects::Set make_set(const std::string& attribute, const Entry& value, const AttributeTypes& types) {
  const Quantity& kind = attribute == "position" || attribute == "size"  ? quantities::length
                         : attribute == "lifetime" || attribute == "age" ? quantities::time
                         : attribute == "velocity"                       ? quantities::speed
                         : attribute == "angle"                          ? quantities::angle
                                                                         : quantities::number;
  const auto own = types.find(attribute);
  const std::string type = own == types.end() ? "" : own->second;
  return {attribute, type, make_formula(value, kind, type)};
}

effects::Update make_update(const Entry& update, const AttributeTypes& types, const MotionFile& file) {
  const std::string_view type = update.type();
  if (type == "accelerate") return effects::Accelerate{make_formula(update["value"])};
  if (type == "accelerate_radially") {
    effects::AccelerateRadially made{make_formula(update["value"])};
    take(update, "origin", made.origin);
    return made;
  }
  if (type == "accelerate_tangentially") {
    effects::AccelerateTangentially made{make_formula(update["value"])};
    take(update, "origin", made.origin);
    take(update, "axis", made.axis);
    return made;
  }
  if (type == "drag") {
    effects::Drag made{make_formula(update["value"])};
    take(update, "wind", made.wind);
    return made;
  }
  if (type == "attract") {
    effects::Attract made{make_formula(update["position"])};
    take(update, "strength", made.strength);
    take(update, "radius", made.radius);
    return made;
  }
  if (type == "conform_to_sphere") {
    effects::ConformToSphere made{make_formula(update["center"])};
    take(update, "radius", made.radius);
    take(update, "acceleration", made.acceleration);
    take(update, "max_speed", made.max_speed);
    take(update, "reach", made.reach);
    return made;
  }
  if (type == "turbulence") {
    effects::Turbulence made;
    take(update, "strength", made.strength);
    take(update, "size", made.size);
    take(update, "rate", made.rate);
    return made;
  }
  if (type == "kill") return effects::Kill{make_formula(update["when"])};
  if (type == "set") return make_set(update["attribute"].text(), update["value"], types);
  if (type == "collide_with_plane") {
    auto made = make_collision<effects::CollideWithPlane>(update);
    take(update, "point", made.point);
    take(update, "normal", made.normal);
    return made;
  }
  if (type == "collide_with_bodies") {
    if (!file.scene.has_world()) update.refuse("collides with bodies, and the scene has none");
    auto made = make_collision<effects::CollideWithBodies>(update);
    made.groups = make_groups(update, file);
    take(update, "mass", made.mass);
    return made;
  }
  update.unknown_type();
}

}  // namespace weft::formats
