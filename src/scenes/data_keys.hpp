// The keys that both kinds of scene have for their data.
#pragma once

#include "files/tables/data_table.hpp"
#include "scenes/description/key_table.hpp"

namespace weft::formats {

namespace keys {
/// They settle what a table in a text file leaves open.
SharedKeys text_table_keys();
SharedKeys mesh_keys();
}  // namespace keys

/// From a part of a scene that has `text_table_keys`.
TableKeys table_keys_of(const Entry& part);

}  // namespace weft::formats
