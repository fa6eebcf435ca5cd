#pragma once

#include <set>
#include <weft/rigid/agent_views.hpp>
#include <weft/rigid/body_def.hpp>

#include "rigid/characters/character_data.hpp"
#include "rigid/index_map.hpp"

namespace weft::rigid {

struct StepInputs;

/// A `CharacterDef` that has been checked, with its defaults filled in.
struct PreparedCharacter {
  BodyDef body;
  Character character;
  CharacterControl control;
};

PreparedCharacter prepare_character(const CharacterDef& def, vec3f gravity);

/// The characters as a snapshot holds them. All three lists have one element for each place.
struct CharactersData {
  std::vector<Character> characters;
  std::vector<CharacterControl> controls;
  std::vector<CharacterState> states;
};

/// A world's characters, and their parts of a step. No step may be queued while they change.
class Characters {
 public:
  explicit Characters(const Device& device);

  CharacterId add(const PreparedCharacter& prepared, BodyId body);
  void remove(u32 body);

  /// Returns the index of the character that a body is, or `none`.
  u32 index_of(u32 body) const { return of_body_[body]; }
  bool empty() const { return free_.size() == characters_.size(); }

  bool has_changes() const { return characters_.has_changes(); }
  void upload();

  /// These are valid after `upload`.
  CharacterViews views() const { return {controls_.view(), states_.view()}; }
  std::vector<View<u32>> changing_words() const;
  CharactersData save() const;
  /// The data must be consistent with the world's bodies.
  void assign(const CharactersData& data);

  /// Records the widening of their margins, before collision detection.
  void record_travels(Commands& commands, const StepInputs& in, const View<u32>& travels) const;
  /// Records the marking of their proxies, once those are placed.
  void record_marks(Commands& commands, const StepInputs& in) const;
  /// Records the shaping of their contacts, and their velocities and forces. It comes first in the solver.
  void record_start(Commands& commands, const StepInputs& in) const;
  /// It comes last in the solver.
  void record_end(Commands& commands, const StepInputs& in) const;

 private:
  DeviceArray<Character> characters_;
  DeviceArray<CharacterControl> controls_;
  DeviceArray<CharacterState> states_;
  IndexMap of_body_;
  std::set<u32> free_;
};

}  // namespace weft::rigid
