#include <algorithm>
#include <map>
#include <set>

#include "base/contract.hpp"
#include "scenes/description/schema.hpp"
#include "scenes/description/toml.hpp"

namespace weft::formats {
namespace {

constexpr std::string_view reference_introduction = R"(# Scene keys

This page lists every key of a scene file. `weft schema --markdown` prints it from the tables against which Weft checks
a scene. The pages on [FDTD](fdtd.md), [rigid bodies](rigid.md) and [effects](effects.md) explain how the parts work
together.

A quantity is either a bare number in the unit that stands in brackets, or text with a unit, such as `"2 mm"`. A quantity
or an integer may also be [arithmetic](parameters.md), such as `"2 * gap + 12.5 nm"`. A word from a list of choices may
be written in any case. A file's path starts at the scene's folder. An array is a `.npy` file or lists within lists, and
in Python also a NumPy array.

An expression is text in the [language of effects](expressions.md), or a constant: a number, a list, or text with a
unit. A varying quantity is a constant, or an [expression of `time`](rigid-joints.md#following-the-time) in the unit
that stands in brackets.
)";

std::string link_to(std::string_view title) {
  std::string anchor = lower_case(title);
  std::ranges::replace(anchor, ' ', '-');
  return fmt::format("[{}](#{})", title, anchor);
}

/// A quantity's name without its article.
std::string_view noun_of(const Quantity& quantity) { return quantity.name.substr(quantity.name.find(' ') + 1); }

/// Such as "length (m)".
std::string quantity_words(const Quantity& quantity) {
  const std::string_view noun = noun_of(quantity);
  return base_unit(quantity).empty() ? std::string(noun) : fmt::format("{} ({})", noun, base_unit(quantity));
}

std::string type_words(const ValueType& type);

std::string list_words(const ValueType& type) {
  const std::string item = type_words(type.parts[0]);
  if (type.is_per_axis) return item + " for each axis";
  if (type.least == type.most) return fmt::format("{} × {}", type.least, item);
  if (type.most != ValueType().most) return fmt::format("{} to {} × {}", type.least, type.most, item);
  return "list of " + item;
}

std::string either_words(const ValueType& type) {
  std::vector<std::string> all;
  for (const ValueType& part : type.parts) all.push_back(type_words(part));
  if (all.size() == 2 && all[1] == "list of " + all[0]) return all[0] + ", or a list of them";
  return fmt::format("{}", fmt::join(all, "; or "));
}

std::string type_words(const ValueType& type) {
  using enum ValueType::Kind;
  if (!type.name.empty()) return fmt::format("[{}](#values)", type.name);
  switch (type.kind) {
    case flag: return "`true` or `false`";
    case text: return "text";
    case file: return "file";
    case array: return "array";
    case choice: {
      std::vector<std::string> words;
      for (const Entry::Choice& each : type.choices) words.push_back(fmt::format("`{}`", each.word));
      return one_of({words.begin(), words.end()});
    }
    case whole:
      return type.least == type.most ? std::to_string(type.least)
                                     : fmt::format("integer from {} to {}", type.least, type.most);
    case quantity:
      return (type.may_vary ? "varying " : "") + quantity_words(*type.quantity) +
             (type.is_positive      ? " above 0"
              : type.may_be_endless ? " or `inf`"
                                    : "");
    case expression:
      return type.quantity == &quantities::number ? "expression"
                                                  : fmt::format("expression of {}", noun_of(*type.quantity));
    case list: return list_words(type);
    case named: return type_words(type.parts[0]) + ", by name";
    case table:
    case typed: return link_to(type.table->title);
    case either: return either_words(type);
  }
  internal_error("a value's type has no kind");
}

std::string default_words(const Key& key) {
  if (key.is_required) return "Required";
  if (!key.default_value) return "";
  const Entry& value = *key.default_value;
  return fmt::format("`{}`", value.is_number() ? fmt::format("{:.5g}", value.number()) : toml_value(value));
}

/// The cells of a key's row.
std::string key_cells(const Key& key) {
  std::string meaning(key.meaning);
  if (key.dimensions != 0) meaning += fmt::format(". Only in {}D", key.dimensions);
  if (!key.excluded.empty()) meaning += fmt::format(". Not with `{}`", fmt::join(key.excluded, "`, `"));
  return fmt::format("`{}` | {} | {} | {} |\n", key.name, type_words(key.type), default_words(key), meaning);
}

std::string shared_remark(std::span<const SharedKeys> groups) {
  std::vector<std::string> links;
  for (const SharedKeys& group : groups) links.push_back(link_to(group->title));
  return links.empty() ? "" : fmt::format(". It takes the keys under {}", fmt::join(links, ", "));
}

class ReferenceWriter {
 public:
  /// Writes the tables within a type that have not been written yet, each before those that it holds.
  void visit(const ValueType& type, std::string_view section) {
    if (!type.name.empty()) values_.emplace(type.name, type.meaning);
    for (const ValueType& part : type.parts) visit(part, section);
    if (type.table) visit(*type.table, type.types, section);
  }

  std::string page() {
    std::string& values = sections_.at(order_.at(0));
    values += "\n### Values\n\nThese kinds of value appear under several keys.\n\n| Value | What it is |\n|---|---|\n";
    for (const auto& [name, meaning] : values_) values += fmt::format("| {} | {} |\n", name, meaning);
    std::string all(reference_introduction);
    for (const std::string_view section : order_) all += fmt::format("\n## {}\n{}", section, sections_.at(section));
    return all;
  }

 private:
  void visit(const KeyTable& table, const std::vector<SharedKeys>& types, std::string_view section) {
    if (!titles_.insert(table.title).second) return;
    if (!table.section.empty()) section = table.section;
    if (!sections_.contains(section)) order_.push_back(section);
    write(table, types, sections_[section]);
    visit_within(table, section);
    for (const SharedKeys& type : types) visit_within(*type, section);
  }

  void visit_within(const KeyTable& table, std::string_view section) {
    for (const SharedKeys& group : table.shared_keys) visit(*group, {}, section);
    for (const Key& key : table.own_keys) visit(key.type, section);
  }

  static void write(const KeyTable& table, const std::vector<SharedKeys>& types, std::string& out) {
    out += fmt::format("\n### {}\n\n{}{}.\n", table.title, table.meaning, shared_remark(table.shared_keys));
    if (types.empty()) {
      if (!table.own_keys.empty()) out += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
      for (const Key& key : table.own_keys) out += "| " + key_cells(key);
      return;
    }
    out += "\n| `type` | Key | Value | Default | Meaning |\n|---|---|---|---|---|\n";
    for (const Key& key : table.own_keys) out += "| All | " + key_cells(key);
    // A type's first key is `type`, and its last group is `table`.
    for (const SharedKeys& type : types) {
      out += fmt::format("| **`{}`** | | | | {}{} |\n", type->title, type->meaning,
                         shared_remark(std::span(type->shared_keys).first(type->shared_keys.size() - 1)));
      for (const Key& key : std::span(type->own_keys).subspan(1)) out += "| | " + key_cells(key);
    }
  }

  std::set<std::string_view> titles_;
  Words order_;
  std::map<std::string_view, std::string> sections_;
  std::map<std::string_view, std::string_view> values_;
};

}  // namespace

std::string key_reference(const std::vector<const ValueType*>& scenes) {
  ReferenceWriter writer;
  for (const ValueType* scene : scenes) writer.visit(*scene, "The scene");
  return writer.page();
}

}  // namespace weft::formats
