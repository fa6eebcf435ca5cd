// The description of a scene is plain data: a tree of entries, which knows neither TOML nor any simulator.
#pragma once

#include <memory>
#include <span>
#include <variant>

#include "files/arithmetic.hpp"

namespace weft::formats {

/// The most levels of lists and tables in a scene.
inline constexpr size_t deepest_nesting = 32;

struct KeyTable;
class Parameters;

/// A value, a list or a table of a scene. A reader makes it from what the user wrote, and `describe` then checks it
/// against its key table, converts its units and finds its files. An accessor that meets the wrong kind of value throws
/// an `InputError` at the entry's place.
struct Entry {
  struct Number {
    double value = 0;        ///< In the base unit of its quantity.
    std::string spelling{};  ///< The text that it was read from, such as "2 mm", if there was any.
  };
  struct Choice {
    std::string_view word;
    unsigned code = 0;  ///< The value of the enumerator that the word stands for.
  };
  struct List {
    std::vector<Entry> items;
  };
  struct Table {
    std::vector<Entry> members;
    const KeyTable* keys = nullptr;  ///< It is null before the check, and where the user chooses the keys.
  };
  /// TOML has dates and times, which no key takes.
  struct Date {};
  /// An array that a program gives in memory, as the bytes of a .npy file.
  struct Array {
    std::shared_ptr<const std::string> npy;
  };
  using Data = std::variant<Date, bool, Number, std::string, Choice, Path, List, Table, Array>;

  Data data;
  std::string key{};  ///< The items of a list have the list's key. The scene itself has none.
  std::shared_ptr<const std::string> origin{};
  const Quantity* expression_quantity = nullptr;  ///< For an expression, what a constant with a unit must be.
  const Parameters* parameters = nullptr;         ///< Those that its text may name. The description owns them.
  bool is_added = false;                          ///< A `--set` has added this key to a table that lacked it.

  /// `file:line`, or the `--set` that gave it.
  const std::string& place() const;

  /// The message goes on from the entry's key.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(place(), "{} {}", name(), fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void refuse_kind(std::string_view wanted) const;
  /// The key in quotes, or "the scene".
  std::string name() const;

  bool is_flag() const { return std::holds_alternative<bool>(data); }
  bool is_number() const { return std::holds_alternative<Number>(data); }
  bool is_text() const { return std::holds_alternative<std::string>(data); }
  bool is_list() const { return std::holds_alternative<List>(data); }
  bool is_table() const { return std::holds_alternative<Table>(data); }
  bool is_array() const { return std::holds_alternative<Array>(data); }

  /// What its text is made of.
  ArithmeticWords words() const;
  /// Whether it is text that is meant as an expression of time. Other text is a constant, so a slip in a unit or in
  /// its arithmetic is reported as one.
  bool is_of_time() const;

  /// These give the value of an entry that has been checked.
  bool flag() const;
  double number() const;
  size_t whole() const { return static_cast<size_t>(number()); }
  const std::string& text() const;
  std::string_view word() const;
  const Path& file() const;
  template <class Enum>
  Enum as() const {
    return static_cast<Enum>(std::get<Choice>(data).code);
  }

  /// These check and convert. A key table calls them, and so does code that knows more than the table can, such as the
  /// unit of a source's amplitude. `choice` gives the index of the text, whatever its case.
  double quantity(const Quantity& kind, bool may_be_endless = false) const;
  size_t count(size_t least, size_t most) const;
  size_t choice(const Words& choices) const;
  const std::vector<Entry>& list(size_t least = 0, size_t most = ~size_t{0}) const;

  /// The items of a list, or else this entry alone.
  std::span<const Entry> items() const;

  const std::vector<Entry>& members() const;

  /// The member that the scene gives for a key, or null.
  const Entry* find(std::string_view member) const;
  bool has(std::string_view member) const { return find(member) != nullptr; }

  /// The member that the scene gives, or else the key's default. It refuses the table if there is neither.
  const Entry& operator[](std::string_view member) const;

  /// The number that the scene gives for a key, if it does.
  std::optional<double> optional_number(std::string_view member) const;

  /// The `items` of a member, or none if the scene does not give it.
  std::span<const Entry> items_at(std::string_view member) const;

  /// The member for a key. If there is none, an empty table with this entry's place is added for it.
  Entry& insert(std::string_view member);

  /// The word of the member `type`.
  std::string_view type() const { return (*this)["type"].word(); }

  /// Ends a chain of tests of `type`, which must have covered all that the key tables have.
  [[noreturn]] void unknown_type() const;
};

/// Runs `work`, and puts `place` before the place of any `InputError` from it, such as a line of a data file.
template <class Work>
auto at_place(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place, error.what());
  }
}

}  // namespace weft::formats
