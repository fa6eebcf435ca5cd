#pragma once

#include <set>
#include <weft/effects/effect.hpp>

#include "effects/expression/scope.hpp"

namespace weft::effects {

/// A value for each particle.
struct Column {
  enum class Kind {
    attribute,
    read_only,  ///< An attribute that only Weft sets.
    hidden,     ///< An attribute that expressions cannot see.
    transient,  ///< It lasts for a step.
  };

  TypeRef type;
  Kind kind;
  ExprRef initial;  ///< Its value if nothing sets it.
  bool is_stored = false;

  bool is_named() const { return kind <= Kind::read_only; }
  bool is_persistent() const { return is_stored && kind != Kind::transient; }
};

/// The columns lie in banks, each of which is one binding.
struct ColumnPlace {
  u32 bank = 0;
  u32 first_word = 0;  ///< The words that the columns before it in its bank take for each particle.
};

struct PropertySlot {
  TypeRef type;
  u32 first_word;
};

/// The columns and the properties of an effect, and their places in its buffers. Compiling its kernels, and its
/// children's, adds the columns that they need, so they are compiled again until none is added.
class ParticleLayout {
 public:
  /// Checks all of the effect but its expressions and its children. It refers to both arguments.
  ParticleLayout(const Effect& given, ParticleLayout* parent_layout);

  /// Returns a text such as "the effect 'sparks'".
  std::string description() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(effect.place.empty() ? description() : effect.place + ": " + description(), format,
                 std::forward<Args>(args)...);
  }

  /// Returns the one spawner that follows a parent or the contacts, or null.
  const Spawner* trigger() const;

  template <class T>
  const T* trigger_as() const {
    return std::get_if<T>(trigger());
  }

  /// Returns a text such as "update[2]." for one of the effect's own updates.
  std::string key_of(const Update& update) const { return fmt::format("update[{}].", &update - effect.update.data()); }

  /// Whether a `Set` among the updates is for the attribute, and whether any update may change it.
  bool sets(const std::string& attribute) const;
  bool changes(const std::string& attribute) const;

  u32 count_distance_spawners() const;

  /// Whether the effect itself may end a particle.
  bool is_mortal() const;

  /// The name of one of the parent's columns for this effect's trail.
  std::string trail_column(std::string_view what) const { return fmt::format("#trail {} {}", what, effect.name); }

  /// The words that the stored columns before it take for each particle. The attributes come first.
  u32 first_word(const std::string& column) const;
  u32 attribute_words() const;
  u32 all_words() const;

  ColumnPlace place_of(const std::string& column) const;
  /// The words that each bank has for a particle, between steps or within one.
  std::vector<u32> bank_words(bool with_transients) const;
  u32 count_banks() const { return static_cast<u32>(bank_words(true).size()); }

  const Effect& effect;
  ParticleLayout* parent;
  Space space;
  std::map<std::string, Column> columns;
  std::map<std::string, PropertySlot> properties;  ///< It has its own, and those of its ancestors.
  std::vector<u32> initial_properties;
  std::vector<const Map*> maps;  ///< Its ancestors' and its own, in the order in which their values lie on the device.
  /// The keys whose values its kernels check for being finite, each with its place.
  std::vector<std::pair<std::string, std::string>> checked_keys;
  u32 max_bank_words = ~0U;
  bool reads_view = false;    ///< Whether a kernel of a step reads the binding `view`.
  bool reads_camera = false;  ///< Whether an expression in one does.

 private:
  void add_properties();
  void add_attribute(const Set& set);
  void add_start_columns();
  void check_name(const std::string& name, std::string_view what, const std::string& place) const;
};

/// With this a visitor names several kinds at once, and a new kind that it does not name fails to compile.
template <class T, class... Kinds>
concept OneOf = (std::same_as<T, Kinds> || ...);

template <class... Kinds>
bool is_any_of(const Update& update) {
  return (std::holds_alternative<Kinds>(update) || ...);
}

template <class... Kinds>
bool has_any_of(const Effect& effect) {
  return std::ranges::any_of(effect.update, is_any_of<Kinds...>);
}

inline bool is_collision(const Update& update) {
  return is_any_of<CollideWithPlane, CollideWithDepth, CollideWithBodies>(update);
}

inline bool collides(const Effect& effect) { return std::ranges::any_of(effect.update, is_collision); }
bool has_killing_collision(const Effect& effect);

/// Whether it sets or pushes the velocity.
bool is_force(const Update& update);

/// Returns the value's words. It throws at `place` unless the value is finite, and has its type's size and range.
std::vector<u32> words_of(const Value& value, const std::string& place);

/// Checks all of an effect that is not an expression: its capacity, its spawners, its mesh, its maps and its look.
void check_numbers(const ParticleLayout& layout);

}  // namespace weft::effects
