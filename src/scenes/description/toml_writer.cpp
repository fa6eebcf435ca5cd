// toml++ would sort the keys and put every table under a header of its own, so it only quotes the text here.
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "scenes/description/toml.hpp"

namespace weft::formats {
namespace {

/// A longer list has a line for each item.
constexpr size_t longest_line = 100;

std::string toml_string(const std::string& text, const Entry& entry) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  if (!is_ascii && toml::parse("text = " + stream.str())["text"].value_or(std::string()) != text)
    entry.refuse("has {}, which is not UTF-8, and so cannot be written as TOML", in_quotes(text));
  return stream.str();
}

std::string toml_key(const Entry& member) {
  constexpr std::string_view bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  const bool is_bare = !member.key.empty() && member.key.find_first_not_of(bare) == std::string::npos;
  return is_bare ? member.key : toml_string(member.key, member);
}

class TomlWriter {
 public:
  explicit TomlWriter(const Path& folder) : folder_(folder.empty() ? "." : folder) {}

  std::string value(const Entry& entry) const {
    const auto text = [&](std::string_view given) { return toml_string(std::string(given), entry); };
    const auto of_number = [&](const Entry::Number& number) {
      if (!number.spelling.empty()) return text(number.spelling);
      // As an integer, -0 would lose its sign.
      return number.value == 0 && std::signbit(number.value) ? std::string("-0.0") : fmt::format("{}", number.value);
    };
    const auto of_table = [&](const Entry::Table& table) {
      std::vector<std::string> pairs;
      for (const Entry& member : table.members) pairs.push_back(toml_key(member) + " = " + value(member));
      return pairs.empty() ? std::string("{}") : fmt::format("{{ {} }}", fmt::join(pairs, ", "));
    };
    return std::visit(
        Overloaded{[](Entry::Date) -> std::string { internal_error("a date has passed the check of a scene"); },
                   [](bool flag) { return fmt::format("{}", flag); }, of_number,
                   [&](const std::string& given) { return text(given); },
                   [&](const Entry::Choice& choice) { return text(choice.word); },
                   [&](const Path& file) { return text(from_folder(file).generic_string()); },
                   [&](const Entry::List&) { return fmt::format("[{}]", fmt::join(item_values(entry), ", ")); },
                   [](const Entry::Array&) -> std::string { internal_error("an array has been given no file"); },
                   of_table},
        entry.data);
  }

  /// A table outside any list gets a header, and so does each table of a list. All within those is written inline.
  void section(const Entry& table, const std::string& path, bool is_in_list) {
    const auto has_header = [&](const Entry& member) {
      return !is_in_list && !member.items().empty() && std::ranges::all_of(member.items(), &Entry::is_table);
    };
    for (const Entry& member : table.members()) {
      if (!has_header(member)) pair(member);
    }
    for (const Entry& member : table.members()) {
      if (!has_header(member)) continue;
      const std::string inner = path + toml_key(member);
      for (const Entry& item : member.items()) {
        // The header of a table that holds only tables is implied by theirs.
        const bool is_implied =
            !member.is_list() && !item.members().empty() && std::ranges::all_of(item.members(), has_header);
        if (!is_implied)
          written += member.is_list() ? fmt::format("\n[[{}]]\n", inner) : fmt::format("\n[{}]\n", inner);
        section(item, inner + '.', member.is_list());
      }
    }
  }

  std::string written;

 private:
  /// The file's own name stays, even if it is a link, because its extension says what it holds.
  Path from_folder(const Path& file) const {
    const Path parent = std::filesystem::absolute(file).parent_path();
    return (std::filesystem::proximate(parent, std::filesystem::absolute(folder_)) / file.filename())
        .lexically_normal();
  }

  std::vector<std::string> item_values(const Entry& list) const {
    std::vector<std::string> values;
    for (const Entry& item : list.list()) values.push_back(value(item));
    return values;
  }

  void pair(const Entry& member) {
    const std::string line = toml_key(member) + " = " + value(member) + '\n';
    written += line.size() <= longest_line || !member.is_list()
                   ? line
                   : fmt::format("{} = [\n  {},\n]\n", toml_key(member), fmt::join(item_values(member), ",\n  "));
  }

  Path folder_;
};

}  // namespace

std::string toml_text(const Entry& root, const Path& folder) {
  TomlWriter writer(folder);
  writer.section(root, "", false);
  return std::move(writer.written);
}

std::string toml_value(const Entry& value) { return TomlWriter({}).value(value); }

}  // namespace weft::formats
