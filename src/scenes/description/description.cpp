#include "scenes/description/description.hpp"

#include <algorithm>
#include <map>

#include "base/contract.hpp"
#include "files/input_file.hpp"
#include "scenes/description/entry_arrays.hpp"

namespace weft::formats {
namespace {

using ValueKind = ValueType::Kind;

Words words_of(const ValueType& choice) {
  Words words;
  for (const Entry::Choice& each : choice.choices) words.push_back(each.word);
  return words;
}

/// Whether a value is of the kind that a type takes, so that any fault in it is best reported against that type.
bool looks_like(const Entry& entry, const ValueType& type) {
  switch (type.kind) {
    case ValueKind::flag: return entry.is_flag();
    case ValueKind::text:
    case ValueKind::file:
    case ValueKind::choice: return entry.is_text();
    case ValueKind::array: return entry.is_text() || entry.is_list();
    case ValueKind::whole:
    case ValueKind::quantity: return entry.is_number() || entry.is_text();
    case ValueKind::expression: return !entry.is_table();
    case ValueKind::list:
      return entry.is_list() && (entry.list().empty() || looks_like(entry.list()[0], type.parts[0]));
    case ValueKind::named:
    case ValueKind::table:
    case ValueKind::typed: return entry.is_table();
    case ValueKind::either:
      return std::ranges::any_of(type.parts, [&](const ValueType& part) { return looks_like(entry, part); });
  }
  internal_error("a value's type has no kind");
}

/// It completes "must be ...".
std::string wanted_for(const ValueType& type) {
  switch (type.kind) {
    case ValueKind::flag: return "true or false";
    case ValueKind::text: return "text in quotes";
    case ValueKind::file: return "the name of a file";
    case ValueKind::array: return "an array, or the name of a .npy file";
    case ValueKind::choice: return one_of(words_of(type));
    case ValueKind::whole: return "a whole number";
    case ValueKind::quantity: return std::string(type.quantity->name);
    case ValueKind::expression: return "an expression";
    case ValueKind::list: return "a list";
    case ValueKind::named:
    case ValueKind::table:
    case ValueKind::typed: return "a table";
    case ValueKind::either: {
      std::vector<std::string> all;
      for (const ValueType& part : type.parts) {
        if (std::ranges::count(all, wanted_for(part)) == 0) all.push_back(wanted_for(part));
      }
      return fmt::format("{}", fmt::join(all, ", or "));
    }
  }
  internal_error("a value's type has no kind");
}

class SceneChecker {
 public:
  SceneChecker(const Path& file, size_t dimensions, const Parameters& parameters)
      : inputs{file}, dimensions_(dimensions), parameters_(parameters) {}

  void check(Entry& entry, const ValueType& type) {
    entry.parameters = &parameters_;
    if (entry.is_array() && type.kind != ValueKind::array) unpack_array(entry);
    switch (type.kind) {
      case ValueKind::flag: entry.flag(); return;
      case ValueKind::text: entry.text(); return;
      case ValueKind::file: return check_file(entry);
      case ValueKind::array: return check_array(entry);
      case ValueKind::choice: entry.data = type.choices[entry.choice(words_of(type))]; return;
      case ValueKind::whole: return check_whole(entry, type);
      case ValueKind::quantity: return check_quantity(entry, type);
      case ValueKind::expression: return check_expression(entry, type);
      case ValueKind::list: return check_list(entry, type);
      case ValueKind::named: return check_named(entry, type);
      case ValueKind::table: return check_table(entry, *type.table);
      case ValueKind::typed: return check_table(entry, keys_for(entry, type));
      case ValueKind::either: return check_either(entry, type);
    }
    internal_error("a value's type has no kind");
  }

  std::vector<Path> inputs;

 private:
  void check_file(Entry& entry) {
    if (entry.text().find('\0') != std::string::npos) entry.refuse_kind("the name of a file");
    const Path file = inputs[0].parent_path() / entry.text();
    require_file(file, entry.place());
    entry.data = inputs.emplace_back(file);
  }

  /// The numbers are checked when they are read.
  void check_array(Entry& entry) {
    if (entry.is_text()) return check_file(entry);
    if (!entry.is_list() && !entry.is_array()) entry.refuse_kind(wanted_for(keys::array()));
    if (entry.is_list()) check_listed_numbers(entry);
  }

  void check_listed_numbers(Entry& entry) {
    if (entry.is_array()) unpack_array(entry);
    if (!entry.is_list()) return check(entry, keys::number().or_endless());
    for (Entry& item : std::get<Entry::List>(entry.data).items) check_listed_numbers(item);
  }

  static void check_whole(Entry& entry, const ValueType& type) {
    const size_t value = entry.count(type.least, type.most);
    if (entry.is_text()) entry.data = Entry::Number{static_cast<double>(value), entry.text()};
  }

  /// Text that is no constant may have been meant as an expression, with another name for the time.
  static double constant_of(const Entry& entry, const ValueType& type) {
    try {
      return entry.quantity(*type.quantity, type.may_be_endless);
    } catch (const InputError& error) {
      if (!type.may_vary || !entry.is_text()) throw;
      refuse_input(error.place(), "{}. An expression calls the time 'time' and has no units, as in \"0.1 * time\"",
                   error.problem());
    }
  }

  static void check_quantity(Entry& entry, const ValueType& type) {
    if (type.may_vary && entry.is_of_time()) return;
    const double value = constant_of(entry, type);
    if (type.is_positive && value <= 0) entry.refuse("is {}, and must be above 0", value);
    entry.data = Entry::Number{value, entry.is_text() ? entry.text() : ""};
  }

  /// Text is left for the effect's compiler, which knows the names in it.
  void check_expression(Entry& entry, const ValueType& type) {
    entry.expression_quantity = type.quantity;
    entry.parameters = &parameters_;
    if (entry.is_list()) {
      entry.list(2, 4);
      for (Entry& item : std::get<Entry::List>(entry.data).items) check_expression(item, type);
    } else if (!entry.is_text() && !entry.is_flag()) {
      entry.quantity(*type.quantity);
    }
  }

  void check_list(Entry& entry, const ValueType& type) {
    const bool is_fixed = type.is_per_axis && dimensions_ != 0;
    entry.list(is_fixed ? dimensions_ : type.least, is_fixed ? dimensions_ : type.most);
    for (Entry& item : std::get<Entry::List>(entry.data).items) check(item, type.parts[0]);
  }

  /// The members are sorted, so that their order does not depend on which of them a `--set` has added.
  void check_named(Entry& entry, const ValueType& type) {
    entry.members();
    std::vector<Entry>& members = std::get<Entry::Table>(entry.data).members;
    std::ranges::sort(members, {}, &Entry::key);
    for (Entry& member : members) check(member, type.parts[0]);
  }

  void check_either(Entry& entry, const ValueType& type) {
    auto chosen = std::ranges::find_if(type.parts, [&](const ValueType& part) { return looks_like(entry, part); });
    if (chosen == type.parts.end() && entry.is_list())
      chosen = std::ranges::find(type.parts, ValueKind::list, &ValueType::kind);
    if (chosen == type.parts.end()) entry.refuse_kind(wanted_for(type));
    if (chosen->kind == ValueKind::list && !type.name.empty() &&
        (entry.list().size() < chosen->least || entry.list().size() > chosen->most))
      entry.refuse("has {} values, and so is no {}. {}", entry.list().size(), type.name, type.meaning);
    check(entry, *chosen);
  }

  /// The key `type` says which others are known, so a slip in it is looked for first.
  static const KeyTable& keys_for(const Entry& entry, const ValueType& family) {
    if (!entry.has("type")) {
      for (const Entry& other : entry.members()) {
        if (nearest(other.key, {"type"}) && other.key != "name" && other.key != "time")
          refuse_input(other.place(), "unknown key {} in {}. Did you mean 'type'?", other.name(), entry.name());
      }
    }
    Words types;
    types.reserve(family.types.size());
    for (const SharedKeys& each : family.types) types.push_back(each->title);
    return *family.types[entry["type"].choice(types)];
  }

  bool suits(const Key& key) const { return key.dimensions == 0 || dimensions_ == 0 || key.dimensions == dimensions_; }

  /// Those that identify a table come first. A scene may have a million tables of one kind, so the list is kept.
  const std::vector<const Key*>& ordered_keys(const KeyTable& table) {
    const auto [found, is_new] = ordered_keys_.try_emplace(&table);
    if (is_new) {
      found->second = table.all_keys();
      std::ranges::stable_partition(found->second,
                                    [](const Key* key) { return key->name == "type" || key->name == "name"; });
    }
    return found->second;
  }

  /// Gives the index of a member's key.
  size_t key_of(const Entry& member, const Entry& table, const std::vector<const Key*>& keys) const {
    const auto found = std::ranges::find(keys, member.key, &Key::name);
    if (found == keys.end()) {
      Words known;
      for (const Key* key : keys) {
        if (suits(*key)) known.push_back(key->name);
      }
      refuse_unknown_key(member, table, known);
    }
    if (!suits(**found)) member.refuse("is for {}D scenes, and this one is {}D", (*found)->dimensions, dimensions_);
    return static_cast<size_t>(found - keys.begin());
  }

  /// It leaves the members in the order of their keys.
  void check_table(Entry& entry, const KeyTable& table) {
    const std::vector<const Key*>& keys = ordered_keys(table);
    std::vector<std::pair<size_t, size_t>> key_and_member;
    key_and_member.reserve(entry.members().size());
    for (const Entry& member : entry.members())
      key_and_member.emplace_back(key_of(member, entry, keys), key_and_member.size());
    std::ranges::sort(key_and_member);
    for (const auto& [key, member] : key_and_member) {
      for (const std::string_view other : keys[key]->excluded) {
        if (entry.has(other)) entry[other].refuse("cannot stand beside '{}'; give one of them", keys[key]->name);
      }
    }

    Entry::Table checked{.keys = &table};
    checked.members.reserve(key_and_member.size());
    for (const auto& [key, member] : key_and_member)
      check(checked.members.emplace_back(std::move(std::get<Entry::Table>(entry.data).members[member])),
            keys[key]->type);
    entry.data = std::move(checked);
    for (const Key* key : keys) {
      if (key->is_required && suits(*key) && !entry.has(key->name)) entry.refuse("needs the key '{}'", key->name);
    }
  }

  std::map<const KeyTable*, std::vector<const Key*>> ordered_keys_;
  size_t dimensions_;
  const Parameters& parameters_;
};

}  // namespace

Description describe(Entry root, const ValueType& type, const Path& file, size_t dimensions) {
  auto parameters = std::make_shared<const Parameters>(root.find("parameters"));
  SceneChecker checker(file, dimensions, *parameters);
  checker.check(root, type);
  require_added_parameters_used(root, *parameters);
  return {std::move(root), std::move(checker.inputs), std::move(parameters)};
}

Entry describe_with(const Parameters& parameters, Entry part, const ValueType& type, size_t dimensions) {
  SceneChecker({}, dimensions, parameters).check(part, type);
  return part;
}

void refuse_unknown_key(const Entry& member, const Entry& table, const Words& known) {
  refuse_input(member.place(), "unknown key {} in {}. {}It can have {}", in_quotes(member.key), table.name(),
               suggestion(member.key, known), one_of(known));
}

Key format_key() {
  return keys::required("format", keys::whole(1, scene_format), "The version of the format of scene files");
}

Key parameters_key() {
  return keys::optional("parameters", keys::named(keys::number_or_text()),
                        "[Values](parameters.md) that the scene's other values can name in their arithmetic");
}

}  // namespace weft::formats
