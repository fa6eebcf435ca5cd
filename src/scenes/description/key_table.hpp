// Key tables say what a scene may hold. Each part of a scene has one, which gives its keys with their units, defaults
// and meanings. The check of a scene, the JSON Schema and docs/scene-keys.md all come from them.
#pragma once

#include <concepts>

#include "scenes/description/entry.hpp"

namespace weft::formats {

using SharedKeys = std::shared_ptr<const KeyTable>;

/// What the value of a key may be. The functions in `keys` make the usual ones.
struct ValueType {
  enum class Kind {
    flag,
    text,
    file,        ///< A file that exists. A relative path starts at the scene's folder.
    array,       ///< Numbers on up to three axes: a .npy file, lists in lists, or an array in memory.
    choice,      ///< One of `choices`, in any case.
    whole,       ///< An integer from `least` to `most`.
    quantity,    ///< A number, or text with a unit of `quantity`.
    expression,  ///< An effect's expression, or a constant of `quantity`.
    list,        ///< From `least` to `most` values of the type `parts[0]`.
    named,       ///< A table whose keys the user chooses, with values of the type `parts[0]`.
    table,       ///< A table with the keys of `table`.
    typed,       ///< A table whose key `type` names one of `types`. They all share the keys of `table`.
    either,      ///< The first of `parts` that the value looks like.
  };

  Kind kind = Kind::flag;
  std::vector<Entry::Choice> choices{};
  const Quantity* quantity = nullptr;
  bool is_positive = false;
  bool may_be_endless = false;
  bool may_vary = false;  ///< The quantity may also be an expression of time, which stays text.
  size_t least = 0;
  size_t most = ~size_t{0};
  bool is_per_axis = false;  ///< The list has a value for each dimension of the scene.
  std::vector<ValueType> parts{};
  SharedKeys table{};
  std::vector<SharedKeys> types{};
  std::string_view name{};  ///< The reference explains a type that has a name once, by `meaning`.
  std::string_view meaning{};

  ValueType positive() const;
  ValueType or_endless() const;
  ValueType or_of_time() const;
  ValueType called(std::string_view given_name, std::string_view given_meaning) const;
};

struct Key {
  std::string_view name;
  ValueType type;
  std::string_view meaning;
  bool is_required = false;
  std::optional<Entry> default_value{};
  size_t dimensions = 0;  ///< It is 2 or 3 for a key that only such FDTD scenes have.
  Words excluded{};       ///< The keys that cannot stand beside it.

  Key only_in(size_t given_dimensions) const;
  Key excluding(const Words& others) const;
};

struct KeyTable {
  std::string_view title;  ///< Its heading in the reference, or the word of its `type`.
  std::string_view meaning;
  std::vector<Key> own_keys;
  std::vector<SharedKeys> shared_keys{};  ///< Groups of keys that other tables have too, such as those of a box.
  std::string_view section{};             ///< Of the reference. By default it is that of the table that holds this one.

  const Key* find(std::string_view name) const;
  std::vector<const Key*> all_keys() const;
};

/// The words in which key tables are written.
namespace keys {

/// A key's default, which should come from the simulator's own struct wherever that has one.
struct Default {
  Default(bool value) : data(value) {}
  Default(float value);
  Default(double value) : data(Entry::Number{value}) {}
  template <std::integral Integer>
  Default(Integer value) : Default(static_cast<double>(value)) {}
  Default(const char* text) : data(std::string(text)) {}
  Default(std::string text) : data(std::move(text)) {}
  template <class Enum>
    requires std::is_enum_v<Enum>
  Default(Enum value) : data(Entry::Choice{{}, static_cast<unsigned>(value)}) {}
  Default(std::initializer_list<Default> items);

  Entry::Data data;
};

Key required(std::string_view name, const ValueType& type, std::string_view meaning);
/// `meaning` should say what happens without it.
Key optional(std::string_view name, const ValueType& type, std::string_view meaning);
Key optional(std::string_view name, const ValueType& type, const Default& value, std::string_view meaning);

ValueType flag();
ValueType text();
ValueType file();
ValueType array();
ValueType whole(size_t least, size_t most);
ValueType number(const Quantity& quantity = quantities::number);
ValueType expression(const Quantity& quantity = quantities::number);
/// A number whose unit depends on other keys. The code that knows the unit reads it with `Entry::quantity`.
ValueType number_or_text();

ValueType choice(const Words& words);
template <class Enum>
ValueType choice(std::initializer_list<std::pair<std::string_view, Enum>> words) {
  ValueType type{ValueType::Kind::choice};
  for (const auto& [word, value] : words) type.choices.push_back({word, static_cast<unsigned>(value)});
  return type;
}

ValueType list(const ValueType& item, size_t least = 0, size_t most = ~size_t{0});
ValueType per_axis(const ValueType& item);
ValueType either(std::vector<ValueType> alternatives);
/// One item, or a list of `least` or more.
ValueType one_or_list(const ValueType& item, size_t least = 1);
ValueType named(const ValueType& item);
SharedKeys shared(KeyTable keys);
ValueType table(KeyTable keys);
/// `common` has the keys that all the types share, and the heading and the meaning of them all.
ValueType typed(KeyTable common, std::vector<KeyTable> types);

}  // namespace keys
}  // namespace weft::formats
