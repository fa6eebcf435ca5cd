// The numbers of a key that takes an array. A scene gives those as a .npy file, as lists in lists, or in memory.
#pragma once

#include <weft/mesh.hpp>

#include "files/npy.hpp"
#include "scenes/description/entry.hpp"

namespace weft::formats {

/// `T` is `float` or `double`. An error has the entry's place.
template <class T>
NumberArray<T> array_of(const Entry& entry);

/// Turns an array in memory into lists in lists, for a key that takes those.
void unpack_array(Entry& entry);

/// For a part that has the keys of a mesh, and gives `vertices` and `triangles` in place of a `file`.
Mesh mesh_of_arrays(const Entry& part);

/// Whether such a part gives arrays. It refuses one that gives neither those nor a file.
bool has_mesh_arrays(const Entry& part);

}  // namespace weft::formats
