#include "effects/compiler/faults.hpp"

#include "base/contract.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {
namespace {

std::vector<std::string> attribute_names(const ParticleLayout& layout) {
  std::vector<std::string> names;
  for (const auto& [name, column] : layout.columns) {
    if (column.is_named()) names.push_back(name);
  }
  return names;
}

/// Returns where the scene gives the attribute its value at that time, if it does so in one place.
std::string place_of_fault(const Effect& effect, const std::string& attribute, FaultTime time) {
  std::vector<std::string> places;
  for (const Set& set : effect.init) {
    if (time == FaultTime::birth && set.attribute == attribute) places.push_back(set.value.place);
  }
  for (const Update& update : effect.update) {
    const auto* set = std::get_if<Set>(&update);
    if (time == FaultTime::update && set != nullptr && set->attribute == attribute) places.push_back(set->value.place);
  }
  return places.size() == 1 ? places[0] : effect.place;
}

/// Returns whether all the components of a value are finite. With `allows_infinity`, only a NaN is not.
ExprRef has_finite_components(const ExprRef& value, bool allows_infinity) {
  using ir::u32_constant;
  constexpr u32 infinite_bits = 0x7f800000;
  // The mean of the components is finite if they all are. A GPU may take any comparison with a NaN to be true.
  const ExprRef mean =
      value->type->is_scalar() ? value : ir::make(Op::dot, {value, ir::construct(value->type, {f32_constant(0.25F)})});
  const ExprRef magnitude = ir::make(Op::bit_and, {ir::bitcast(ir::u32_type(), mean), u32_constant(0x7fffffff)});
  return is_less(magnitude, u32_constant(infinite_bits + (allows_infinity ? 1 : 0)));
}

ExprRef fault_unless(const ExprRef& is_sound, const ExprRef& fault, u32 code) {
  const ExprRef none = f32_constant(0);
  return if_else(is_less(none, fault), fault, if_else(is_sound, none, f32_constant(static_cast<f32>(code))));
}

/// Returns the key and the place of the formula that a code from `first_key_fault` on stands for.
std::pair<std::string, std::string> key_of_fault(const ParticleLayout& layout, u32 code) {
  if (code < first_look_fault) return layout.checked_keys.at(code - first_key_fault);
  const Look& look = layout.effect.look;
  const std::array<std::pair<std::string, std::string>, look_faults> keys{{{"look.stretch", look.stretch.place},
                                                                           {"look.facing", look.facing.place},
                                                                           {"look.color", look.color.place},
                                                                           {"look.size", look.size.place},
                                                                           {"look.angle", look.angle.place},
                                                                           {"look.frame", look.frame.place}}};
  return keys.at(code - first_look_fault);
}

[[noreturn]] void refuse_not_finite(const ParticleLayout& layout, const std::string& place, const std::string& what) {
  refuse_input(place.empty() ? layout.description() : place + ": " + layout.description(),
               "{}. Look for a division by zero, a root or a logarithm of a negative number, or a value that has run "
               "away",
               what);
}

}  // namespace

ExprRef first_fault(const ParticleLayout& layout, const ExprRef& fault, const std::string& attribute,
                    const ExprRef& value, FaultTime time) {
  if (!value->type->of_floats()) return fault;
  const std::vector<std::string> names = attribute_names(layout);
  const auto number = static_cast<u32>(std::ranges::find(names, attribute) - names.begin());
  const u32 code = 1 + 2 * number + (time == FaultTime::birth ? 1 : 0);
  return fault_unless(has_finite_components(value, attribute == "lifetime"), fault, code);
}

ExprRef evaluate_checked(KernelWriter& k, const Formula& formula, const std::string& key, TypeRef type) {
  ExprRef value = k.evaluate(formula, key, type).value;
  if (value->is_constant()) return value;
  auto& keys = k.layout.checked_keys;
  const std::pair own(key, formula.place);
  const auto number = static_cast<u32>(std::ranges::find(keys, own) - keys.begin());
  if (number == keys.size()) keys.push_back(own);
  const ExprRef is_sound = k.emit_let(has_finite_components(value, false));
  k.assign("#fault", fault_unless(is_sound, k["#fault"], first_key_fault + number));
  return k.emit_let(if_else(is_sound, value, ir::zero(type)));
}

void report_fault(const ParticleLayout& layout, u32 code) {
  WEFT_EXPECTS(code != 0);
  if (code >= first_key_fault) {
    const auto [key, place] = key_of_fault(layout, code);
    refuse_not_finite(layout, place.empty() ? layout.effect.place : place,
                      fmt::format("'{}' is not finite for a particle", key));
  }
  const FaultTime time = code % 2 == 0 ? FaultTime::birth : FaultTime::update;
  const std::string attribute = attribute_names(layout).at((code - 1) / 2);
  refuse_not_finite(layout, place_of_fault(layout.effect, attribute, time),
                    fmt::format("a particle's '{}' is not finite {}", attribute,
                                time == FaultTime::birth ? "at its birth" : "after an update"));
}

}  // namespace weft::effects
