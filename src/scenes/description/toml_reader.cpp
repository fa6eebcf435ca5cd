#include <toml++/toml.h>

#include "files/input_file.hpp"
#include "scenes/description/description.hpp"
#include "scenes/description/toml.hpp"

namespace weft::formats {
namespace {

/// Where the string that starts at `start` ends.
size_t end_of_string(std::string_view text, size_t start) {
  const char quote = text[start];
  const std::string closing(text.substr(start).starts_with(std::string(3, quote)) ? 3 : 1, quote);
  size_t i = start + closing.size();
  while (i < text.size() && !text.substr(i).starts_with(closing) && (text[i] != '\n' || closing.size() == 3))
    i += text[i] == '\\' && quote == '"' ? 2 : 1;
  return std::min(i + closing.size(), text.size());
}

/// The parser recurses for each part of a dotted key, and sets no limit on those. Gives the line that is too deep.
std::optional<size_t> too_deep_at(std::string_view text) {
  size_t brackets = 0;
  size_t dots = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '"':
      case '\'': i = end_of_string(text, i) - 1; break;
      case '#': i = std::min(text.find('\n', i), text.size()) - 1; break;
      case '[':
      case '{': ++brackets; break;
      case ']':
      case '}': brackets -= brackets == 0 ? 0 : 1; break;
      case '.': ++dots; break;
      case '=':
      case ',':
      case '\n': dots = 0; break;
      default: break;
    }
    if (brackets > deepest_nesting || dots > deepest_nesting) return 1 + std::ranges::count(text.substr(0, i), '\n');
  }
  return {};
}

/// The parts of `a.b[2].c`, or of `a.b.2.c`.
std::vector<std::string> parts_of(std::string_view key) {
  std::vector<std::string> parts(1);
  for (const char letter : key) {
    if (letter == '.' || letter == '[') {
      parts.emplace_back();
    } else if (letter != ']') {
      parts.back() += letter;
    }
  }
  return parts;
}

/// A table whose "value" is the text as TOML, or else as a string.
toml::table parse_value(const std::string& text) {
  try {
    toml::table parsed = toml::parse("value = " + text);
    if (parsed.size() == 1) return parsed;
  } catch (const toml::parse_error&) {
    if (text.starts_with('[') || text.starts_with('{')) throw;
  }
  return toml::table{{"value", text}};
}

/// Turns toml++'s nodes into entries. The entries on one line share the text of their place.
class NodeReader {
 public:
  /// With no file, as for a `--set`, all entries have the one place.
  NodeReader(const Path* file, const std::string& place)
      : file_(file), origin_(std::make_shared<const std::string>(place)) {}

  Entry read(const toml::node& node, std::string_view key) {
    if (const size_t line = node.source().begin.line; file_ != nullptr && line != 0 && line != line_) {
      line_ = line;
      origin_ = std::make_shared<const std::string>(place_in(*file_, line));
    }
    Entry entry{Entry::Date(), std::string(key), origin_};
    if (const toml::table* table = node.as_table()) {
      std::vector<Entry>& members = entry.data.emplace<Entry::Table>().members;
      members.reserve(table->size());
      for (const auto& [name, member] : *table) members.push_back(read(member, name.str()));
    } else if (const toml::array* array = node.as_array()) {
      std::vector<Entry>& items = entry.data.emplace<Entry::List>().items;
      items.reserve(array->size());
      for (const toml::node& item : *array) items.push_back(read(item, key));
    } else if (node.is_string()) {
      entry.data = node.as_string()->get();
    } else if (node.is_boolean()) {
      entry.data = node.as_boolean()->get();
    } else if (node.is_integer()) {
      entry.data = Entry::Number{static_cast<double>(node.as_integer()->get())};
    } else if (node.is_floating_point()) {
      entry.data = Entry::Number{node.as_floating_point()->get()};
    }
    return entry;
  }

 private:
  const Path* file_;
  size_t line_ = 0;
  std::shared_ptr<const std::string> origin_;
};

/// The entry that one part of a setting's key names. A table gets it, at the setting's place, if it lacks it.
Entry& step_into(Entry& entry, const std::string& part, const std::string& place) {
  if (auto* list = std::get_if<Entry::List>(&entry.data)) {
    const double index = parse_number(part).value_or(-1);
    if (index < 0 || index >= static_cast<double>(list->items.size()) || index != std::floor(index))
      refuse_input(place, "{} is not an index into a list of {}; the first is 0", in_quotes(part), list->items.size());
    return list->items[static_cast<size_t>(index)];
  }
  if (!entry.is_table()) refuse_input(place, "there is no {} inside a plain value", in_quotes(part));
  const bool is_new = !entry.has(part);
  Entry& member = entry.insert(part);
  if (is_new) {
    member.origin = std::make_shared<const std::string>(place);
    member.is_added = true;
  }
  return member;
}

void apply_setting(Entry& root, const std::string& setting) {
  const std::string place = "--set " + valid_utf8(setting.substr(0, 100));
  const size_t equals = setting.find('=');
  std::vector<std::string> parts = parts_of(trimmed(std::string_view(setting).substr(0, equals)));
  if (equals == std::string::npos || std::ranges::any_of(parts, &std::string::empty))
    refuse_input(place, "a setting is KEY=VALUE, such as run.duration=2ns or fdtd.sources[0].amplitude=2");
  if (parts.size() > deepest_nesting || too_deep_at(setting))
    refuse_input(place, "keys and lists can be nested {} deep at most", deepest_nesting);
  toml::table parsed;
  try {
    parsed = parse_value(std::string(trimmed(std::string_view(setting).substr(equals + 1))));
  } catch (const toml::parse_error& error) {
    refuse_input(place, "the value is not valid TOML: {}", valid_utf8(error.description()));
  }

  // Beside `format`, a scene's own keys take only tables and lists. So any other plain value is for a parameter.
  if (parts.size() == 1 && parts[0] != "format" && parsed["value"].is_value() && root.has("parameters"))
    parts.insert(parts.begin(), "parameters");
  Entry* target = &root;
  for (const std::string& part : parts) target = &step_into(*target, part, place);
  Entry value = NodeReader(nullptr, place).read(*parsed.get("value"), target->key);
  value.is_added = target->is_added;
  *target = std::move(value);
}

Entry parse_scene(const Path& file, std::string_view text) {
  if (const std::optional<size_t> line = too_deep_at(text))
    refuse_input(place_in(file, *line), "keys and lists can be nested {} deep at most", deepest_nesting);
  try {
    return NodeReader(&file, place_in(file, 1)).read(toml::parse(text), "");
  } catch (const toml::parse_error& error) {
    refuse_input(place_in(file, error.source().begin.line),
                 "this is not valid TOML at column {}: {}. Text, and a number with a unit, go in quotes",
                 error.source().begin.column, valid_utf8(error.description()));
  }
}

}  // namespace

Entry read_toml(const Path& file, std::string_view text, const std::vector<std::string>& overrides) {
  Entry root = parse_scene(file, text);
  for (const std::string& setting : overrides) apply_setting(root, setting);
  if (!root.has("format"))
    refuse_input(place_in(file, 1), "a scene starts with its version: format = {}", scene_format);
  if (const size_t format = root["format"].count(1, 1000); format > scene_format)
    root["format"].refuse("is {}, which a newer Weft wrote; this one reads {}", format, scene_format);
  return root;
}

Entry read_toml(const Path& file, const std::vector<std::string>& overrides) {
  return read_toml(file, read_text(file), overrides);
}

}  // namespace weft::formats
