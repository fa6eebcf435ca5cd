// The makers of the parts of a scene of bodies and effects, from its description.
#pragma once

#include <weft/formats/mesh_file.hpp>

#include "scenes/motion/motion_file.hpp"
#include "scenes/motion/values.hpp"

namespace weft::formats {

/// A run of a scene's bodies.
struct BodyRange {
  u32 first = 0;
  u32 count = 1;
};

/// A layout's name stands for all its copies.
using BodyNames = std::map<std::string, BodyRange, std::less<>>;

/// These refuse a name that no body has. The second also refuses that of a layout.
BodyRange bodies_named(const BodyNames& names, const Entry& name);
rigid::BodyId body_named(const BodyNames& names, const Entry& name);

/// Reads each file once, however many bodies use it.
class ColliderShapes {
 public:
  rigid::Shape make(const Entry& shape);

  /// Returns the index of each triangle's material, for a mesh or a height field that `make` has been given.
  std::vector<u32> triangle_materials(const Entry& shape) const;

 private:
  std::map<std::string, rigid::Shape> from_files_;
  std::map<std::string, MeshWithParts> meshes_;  ///< They are in the units of their files.
};

/// From the keys of a mesh, and `scale`.
Mesh read_scaled_mesh(const Entry& part);

/// The heights and the number of columns, from the key `file` and the keys that say how to read it.
void read_heights(const Entry& shape, rigid::HeightField& field);

/// Bytes of main memory, by which a layout that cannot fit is refused.
struct LayoutMemory {
  double taken = 0;  ///< By the bodies before the layout.
  double each_copy = 0;
};

/// The poses of a body's copies, about its own position. `size` is that of a box around the body.
std::vector<rigid::Pose> make_layout(const Entry& layout, vec3f size, u32 seed, const LayoutMemory& memory);

/// It makes the characters too, after the other bodies.
BodyNames make_bodies(const Entry& root, MotionFile& file);
/// Adds one table of `bodies` to a file whose groups all have members elsewhere.
void add_body(const Entry& table, MotionFile& file);
/// The same for one of `characters`.
void add_character(const Entry& table, MotionFile& file);
void make_joints(const Entry& root, const BodyNames& names, MotionFile& file);

/// Returns an expression's text with the parameters that it names. `text` is that of `entry`, or holds those of its
/// items.
effects::Formula with_parameters(std::string text, const Entry& entry);

/// From an expression, or from a constant: a number, a list, or text with a unit of `kind`. A list has `type` if that
/// is given.
effects::Formula make_formula(const Entry& entry, const Quantity& kind, std::string_view type = {});

/// The same with the quantity that the key's table gives.
effects::Formula make_formula(const Entry& entry);

/// Leaves `value` as it is if the scene does not give the key.
template <class T>
void take(const Entry& part, std::string_view key, effects::Expr<T>& value) {
  if (const Entry* given = part.find(key)) value = make_formula(*given);
}

/// A constant if the entry is one, with a double's precision, and else an expression.
effects::Varying make_varying(const Entry& entry);

effects::Map make_map(const Entry& table);

/// The bits of the groups that a key names, or else of all.
u32 make_groups(const Entry& part, const MotionFile& file, std::string_view key = "groups");

/// The file gains the group if it is new.
u32 group_bit(const Entry& name, MotionFile& file);

/// Returns the bits of the groups that the cloths, soft bodies and fluids are in, which bodies may then collide with.
u32 join_deformables_to_groups(const Entry& root, MotionFile& file);

/// From `cloths`, `soft_bodies` and `fluids`. It comes after the bodies.
void make_deformables(const Entry& root, const BodyNames& names, MotionFile& file);
/// Adds one table of those lists.
void add_deformable(const Entry& table, deformable::Kind kind, const BodyNames& names, MotionFile& file);

/// The name that one has by default, such as `cloth_0`.
std::string deformable_name(deformable::Kind kind, size_t number);

/// The types of an effect's own attributes, by name.
using AttributeTypes = std::map<std::string, std::string, std::less<>>;

effects::Set make_set(const std::string& attribute, const Entry& value, const AttributeTypes& types);
effects::Update make_update(const Entry& update, const AttributeTypes& types, const MotionFile& file);

/// From `force_fields` and `buoyancy`. It comes after the bodies.
void make_force_fields(const Entry& root, MotionFile& file);

/// It comes after the bodies.
void make_effects(const Entry& root, const BodyNames& names, MotionFile& file);

/// From the tables `camera` and `picture`.
void make_view(const Entry& root, MotionFile& file);

/// From those and from `output`. It adds to `root` the names of the files that are written by
/// default.
void make_outputs(Entry& root, MotionFile& file);

}  // namespace weft::formats
