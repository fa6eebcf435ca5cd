#include <cmath>
#include <nlohmann/json.hpp>

#include "base/contract.hpp"
#include "scenes/description/schema.hpp"
#include "scenes/description/toml.hpp"

namespace weft::formats {
namespace {

using SchemaJson = nlohmann::ordered_json;

/// These match text that is meant as arithmetic, and as an expression of time. A schema cannot check either.
constexpr std::string_view arithmetic_pattern = R"([*^(]|[^eE\s]\s*[-+]|\s/|/\s*\d|\d/|^\s*[-+]?[A-Za-z_])";
constexpr std::string_view of_time_pattern = R"(time|[(?\[])";

/// JSON has no infinity, so such a default gives null.
SchemaJson json_of(const Entry& value) {
  if (value.is_flag()) return value.flag();
  if (value.is_text()) return value.text();
  if (value.is_number()) return std::isfinite(value.number()) ? SchemaJson::parse(toml_value(value)) : SchemaJson();
  if (!value.is_list()) return std::string(value.word());
  SchemaJson items = SchemaJson::array();
  for (const Entry& item : value.list()) items.push_back(json_of(item));
  return items;
}

/// Adds one of several forms to a schema. With `if`, a validator reports a mistake against the form that was meant,
/// where `oneOf` could only say that none fits. Some editors look for completions only in `anyOf`, so the form stands
/// there too, beside a schema that takes everything.
void add_case(SchemaJson& schema, const SchemaJson& condition, const SchemaJson& form) {
  schema["allOf"].push_back({{"if", condition}, {"then", form}});
  if (!schema.contains("anyOf")) schema["anyOf"].push_back(SchemaJson::object());
  schema["anyOf"].push_back(form);
}

class SchemaWriter {
 public:
  SchemaJson of(const ValueType& type) {
    using enum ValueType::Kind;
    switch (type.kind) {
      case flag: return {{"type", "boolean"}};
      case text: return {{"type", "string"}};
      case file: return {{"title", "File"}, {"type", "string"}};
      case array: return {{"title", "Array"}, {"type", {"string", "array"}}};
      case choice: return of_choice(type);
      case whole: return of_whole(type);
      case quantity: return of_quantity(type);
      case expression:
        return {{"title", "Expression"},
                {"type", {"string", "number", "boolean", "array"}},
                {"minItems", 2},
                {"maxItems", 4}};
      case list: return of_list(type);
      case named: return {{"type", "object"}, {"additionalProperties", of(type.parts[0])}};
      case table: return defined(type.table->title, [&] { return of_table(*type.table); });
      case typed: return defined(type.table->title, [&] { return of_family(type); });
      case either: {
        SchemaJson alternatives = SchemaJson::array();
        for (const ValueType& part : type.parts) alternatives.push_back(of(part));
        return {{"anyOf", alternatives}};
      }
    }
    internal_error("a value's type has no kind");
  }

  SchemaJson definitions = SchemaJson::object();

 private:
  /// Writes a schema once, and gives a reference to it. Draft 7 ignores what stands beside a `$ref`, such as a key's
  /// description, so the reference is wrapped.
  template <class Make>
  SchemaJson defined(std::string_view title, const Make& make) {
    std::string name = lower_case(title);
    std::ranges::replace(name, ' ', '_');
    if (!definitions.contains(name)) {
      SchemaJson made = make();
      definitions[name] = std::move(made);
    }
    return {{"allOf", SchemaJson::array({{{"$ref", "#/definitions/" + name}}})}};
  }

  static SchemaJson of_choice(const ValueType& type) {
    SchemaJson words = SchemaJson::array();
    for (const Entry::Choice& each : type.choices) words.push_back(std::string(each.word));
    return {{"enum", words}};
  }

  static SchemaJson of_whole(const ValueType& type) {
    return {{"type", {"integer", "string"}},
            {"minimum", type.least},
            {"maximum", type.most},
            {"pattern", std::string(arithmetic_pattern)}};
  }

  SchemaJson of_quantity(const ValueType& type) {
    SchemaJson schema = defined(type.quantity->name, [&] {
      return SchemaJson{{"type", {"number", "string"}},
                        {"pattern", fmt::format("{}|{}", quantity_pattern(*type.quantity), arithmetic_pattern)}};
    });
    if (type.is_positive) schema["exclusiveMinimum"] = 0;
    if (!type.may_vary) return schema;
    const SchemaJson expression{{"type", "string"}, {"pattern", std::string(of_time_pattern)}};
    return {{"anyOf", SchemaJson::array({schema, expression})}};
  }

  SchemaJson of_list(const ValueType& type) {
    SchemaJson schema{{"type", "array"}, {"items", of(type.parts[0])}};
    if (type.least != 0) schema["minItems"] = type.least;
    if (type.most != ValueType().most) schema["maxItems"] = type.most;
    return schema;
  }

  SchemaJson of_family(const ValueType& family) {
    SchemaJson schema{{"title", std::string(family.table->title)}, {"type", "object"}, {"required", {"type"}}};
    for (const SharedKeys& each : family.types) {
      const std::string word(each->title);
      schema["properties"]["type"]["enum"].push_back(word);
      add_case(schema, {{"properties", {{"type", {{"const", word}}}}}, {"required", {"type"}}},
               defined(fmt::format("{} {}", family.table->title, word), [&] { return of_table(*each); }));
    }
    return schema;
  }

  /// A schema cannot tell a 2D scene from a 3D one, so it allows the keys of both.
  SchemaJson of_table(const KeyTable& table) {
    SchemaJson schema{{"title", std::string(table.title)},
                      {"type", "object"},
                      {"description", std::string(table.meaning)},
                      {"additionalProperties", false}};
    for (const Key* key : table.all_keys()) {
      const std::string name(key->name);
      SchemaJson property = of(key->type);
      property["description"] = std::string(key->meaning) + unit_remark(key->type) +
                                (key->dimensions == 0 ? "" : fmt::format(". Only in {}D", key->dimensions));
      if (key->default_value && !json_of(*key->default_value).is_null())
        property["default"] = json_of(*key->default_value);
      schema["properties"][name] = std::move(property);
      if (key->is_required && key->dimensions == 0) schema["required"].push_back(name);
      for (const std::string_view other : key->excluded)
        schema["dependencies"][name]["properties"][std::string(other)] = false;
    }
    return schema;
  }

  static std::string unit_remark(const ValueType& type) {
    if (type.quantity == nullptr) return type.parts.empty() ? "" : unit_remark(type.parts[0]);
    const std::string_view unit = base_unit(*type.quantity);
    return unit.empty() || type.kind != ValueType::Kind::quantity ? "" : fmt::format(". A bare number is in {}", unit);
  }
};

}  // namespace

std::string json_schema(const ValueType& fdtd_scene, const ValueType& motion_scene) {
  SchemaWriter writer;
  SchemaJson schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Weft scene"}};
  const SchemaJson has_fdtd{{"required", {"fdtd"}}};
  add_case(schema, has_fdtd, writer.of(fdtd_scene));
  add_case(schema, {{"not", has_fdtd}}, writer.of(motion_scene));
  schema["definitions"] = std::move(writer.definitions);
  return schema.dump(2) + '\n';
}

}  // namespace weft::formats
