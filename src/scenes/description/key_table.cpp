#include "scenes/description/key_table.hpp"

#include <algorithm>

#include "base/contract.hpp"
#include "scenes/description/description.hpp"

namespace weft::formats {

ValueType ValueType::positive() const {
  WEFT_EXPECTS(kind == Kind::quantity);
  ValueType type = *this;
  type.is_positive = true;
  return type;
}

ValueType ValueType::or_endless() const {
  WEFT_EXPECTS(kind == Kind::quantity);
  ValueType type = *this;
  type.may_be_endless = true;
  return type;
}

ValueType ValueType::or_of_time() const {
  WEFT_EXPECTS(kind == Kind::quantity);
  ValueType type = *this;
  type.may_vary = true;
  return type;
}

ValueType ValueType::called(std::string_view given_name, std::string_view given_meaning) const {
  ValueType type = *this;
  type.name = given_name;
  type.meaning = given_meaning;
  return type;
}

Key Key::only_in(size_t given_dimensions) const {
  Key key = *this;
  key.dimensions = given_dimensions;
  return key;
}

Key Key::excluding(const Words& others) const {
  Key key = *this;
  key.excluded = others;
  return key;
}

const Key* KeyTable::find(std::string_view name) const {
  if (const auto own = std::ranges::find(own_keys, name, &Key::name); own != own_keys.end()) return &*own;
  for (const SharedKeys& group : shared_keys) {
    if (const Key* key = group->find(name)) return key;
  }
  return nullptr;
}

std::vector<const Key*> KeyTable::all_keys() const {
  std::vector<const Key*> all;
  for (const Key& key : own_keys) all.push_back(&key);
  for (const SharedKeys& group : shared_keys) std::ranges::copy(group->all_keys(), std::back_inserter(all));
  return all;
}

namespace keys {

using Kind = ValueType::Kind;

/// The shortest decimal that gives the same float, so that 0.6F is shown as 0.6.
Default::Default(float value) : Default(parse_number(fmt::format("{}", value)).value_or(value)) {}

Default::Default(std::initializer_list<Default> items) : data(Entry::List()) {
  for (const Default& item : items) std::get<Entry::List>(data).items.push_back({item.data});
}

Key required(std::string_view name, const ValueType& type, std::string_view meaning) {
  return {name, type, meaning, true};
}

Key optional(std::string_view name, const ValueType& type, std::string_view meaning) { return {name, type, meaning}; }

Key optional(std::string_view name, const ValueType& type, const Default& value, std::string_view meaning) {
  Entry entry{value.data, std::string(name)};
  if (const auto* enumerator = std::get_if<Entry::Choice>(&value.data)) {
    const std::vector<Entry::Choice>& choices = (type.kind == Kind::either ? type.parts[0] : type).choices;
    const auto found = std::ranges::find(choices, enumerator->code, &Entry::Choice::code);
    WEFT_EXPECTS(found != choices.end());
    entry.data = std::string(found->word);
  }
  return {name, type, meaning, false, describe_with(Parameters::none(), std::move(entry), type)};
}

ValueType flag() { return {Kind::flag}; }
ValueType text() { return {Kind::text}; }
ValueType file() { return {Kind::file}; }
ValueType array() { return {Kind::array}; }
ValueType whole(size_t least, size_t most) { return {.kind = Kind::whole, .least = least, .most = most}; }
ValueType number(const Quantity& quantity) { return {.kind = Kind::quantity, .quantity = &quantity}; }
ValueType expression(const Quantity& quantity) { return {.kind = Kind::expression, .quantity = &quantity}; }

ValueType number_or_text() {
  return either({text(), number().or_endless()})
      .called("quantity", "A number, or text with a unit, where the key's meaning says which unit that is");
}

ValueType choice(const Words& words) {
  ValueType type{Kind::choice};
  for (const std::string_view word : words) type.choices.push_back({word, static_cast<unsigned>(type.choices.size())});
  return type;
}

ValueType list(const ValueType& item, size_t least, size_t most) {
  return {.kind = Kind::list, .least = least, .most = most, .parts = {item}};
}

ValueType per_axis(const ValueType& item) {
  return {.kind = Kind::list, .least = 2, .most = 3, .is_per_axis = true, .parts = {item}};
}

ValueType either(std::vector<ValueType> alternatives) {
  return {.kind = Kind::either, .parts = std::move(alternatives)};
}

ValueType one_or_list(const ValueType& item, size_t least) { return either({item, list(item, least)}); }
ValueType named(const ValueType& item) { return {.kind = Kind::named, .parts = {item}}; }
SharedKeys shared(KeyTable keys) { return std::make_shared<const KeyTable>(std::move(keys)); }
ValueType table(KeyTable keys) { return {.kind = Kind::table, .table = shared(std::move(keys))}; }

ValueType typed(KeyTable common, std::vector<KeyTable> types) {
  ValueType family{.kind = Kind::typed, .table = shared(std::move(common))};
  for (KeyTable& each : types) {
    each.own_keys.insert(each.own_keys.begin(), required("type", choice(Words{each.title}), each.meaning));
    each.shared_keys.push_back(family.table);
    family.types.push_back(shared(std::move(each)));
  }
  return family;
}

}  // namespace keys
}  // namespace weft::formats
