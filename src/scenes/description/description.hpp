#pragma once

#include "scenes/description/key_table.hpp"
#include "scenes/description/parameters.hpp"

namespace weft::formats {

/// The version of the format of scenes that this Weft writes. It reads all versions up to it.
inline constexpr size_t scene_format = 1;

/// A scene that has passed the check against its key tables. The simulators' types are made from it.
struct Description {
  Entry root;
  std::vector<Path> inputs;  ///< The scene's own file, and the files that it names.
  std::shared_ptr<const Parameters> parameters;
};

/// Checks all that key tables can say: that every key is known, that none is missing, and that each value has the right
/// kind, unit and range. `file` is where the entries were read from, and `dimensions` those of an FDTD scene, if known.
Description describe(Entry root, const ValueType& type, const Path& file = {}, size_t dimensions = 0);

/// Checks a part that is to join a scene with these parameters. The paths of its files start at the working folder.
Entry describe_with(const Parameters& parameters, Entry part, const ValueType& type, size_t dimensions = 0);

/// Refuses a member of `table` whose key is not among `known`, and suggests the nearest of those.
[[noreturn]] void refuse_unknown_key(const Entry& member, const Entry& table, const Words& known);

/// The keys that every scene starts with.
Key format_key();
Key parameters_key();

}  // namespace weft::formats
