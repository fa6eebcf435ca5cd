#include "scenes/data_keys.hpp"

namespace weft::formats {

// clang-format off
SharedKeys keys::text_table_keys() {
  static const SharedKeys keys = shared({"Text table", "These keys settle what a [table](data-files.md) leaves open", {
    optional("header", flag(), "Whether a first row of numbers is a header"),
    optional("decimal", choice({"point", "comma"}), "The decimal sign, where no number shows it"),
  }});
  return keys;
}

SharedKeys keys::mesh_keys() {
  static const SharedKeys keys = shared({"Mesh data", "A mesh needs a `file`, or else `vertices` and `triangles`", {
    optional("file", file(), "An STL, OBJ or PLY file").excluding({"vertices", "triangles"}),
    optional("vertices", array(), "A row of x, y and z for each vertex"),
    optional("triangles", array(), "A row of three indices into `vertices`, from 0, for each triangle"),
  }});
  return keys;
}
// clang-format on

TableKeys table_keys_of(const Entry& part) {
  TableKeys keys{.can_be_given = true};
  if (part.has("header")) keys.has_header = part["header"].flag();
  if (part.has("decimal")) keys.decimal_sign = part["decimal"].word() == "point" ? '.' : ',';
  return keys;
}

}  // namespace weft::formats
