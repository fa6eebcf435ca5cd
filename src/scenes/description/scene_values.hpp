// Entries to and from the public form of a scene in memory.
#pragma once

#include <weft/formats/scene_value.hpp>

#include "scenes/description/entry.hpp"

namespace weft::formats {

/// The result has not been checked against any key table.
Entry entry_of(const SceneValue& value);

/// As `entry_of` for a whole scene, which gets the present format if it names none.
Entry root_of(const SceneValue& scene);

/// `entry` has been checked.
SceneValue value_of(const Entry& entry);

/// Writes each array that is in memory to a file beside `scene_file`, and puts that file in its place.
void store_arrays(Entry& entry, const Path& scene_file);

}  // namespace weft::formats
