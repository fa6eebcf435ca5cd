#pragma once

#include "deformable/solid/contacts/contact.hpp"
#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {

/// A `ContactMemory`, with the index of its owner.
struct OwnedMemory {
  u32 owner = 0;
  ContactMemory memory;
};

/// Where each kind of the contacts' owners begins. The first are all features, for their contacts with bodies.
struct Owners {
  u32 of_solids = 0;  ///< The vertices and the edges again, for their contacts with solids.
  u32 pins = 0;
  u32 end = 0;
};

/// The arrays of all solids, one after the other with the cloths first, and with indices that count through all.
struct PackedSolids {
  explicit PackedSolids(const std::vector<Solid>& solids);

  std::vector<SurfaceRange> ranges;  ///< In the order of the solids, as the materials are.
  Rates rates;
  f32 shortest_edge = 1e30F;  ///< Of the solids' mean edges.
  u32 cloth_vertices = 0;
  bool solids_may_touch = false;
  bool do_all_meet = true;  ///< Whether each solid collides with each other, and with itself.

  std::vector<Material> materials;
  std::vector<RestVertex> rest;
  std::vector<f32> masses;
  std::vector<vec4f> positions;
  std::vector<vec4f> shifts;
  std::vector<vec4f> velocities;
  std::vector<vec4f> last_paths;
  std::vector<rigid::BodyId> pinned_to;
  std::vector<BodyPin> pins;  ///< Those of bodies.
  std::vector<vec4u> triangles;
  std::vector<vec4u> edges;
  std::vector<vec4u> triangle_edges;
  std::vector<u32> patch_slots;
  std::vector<u32> surface_vertices;
  std::vector<Membrane> membranes;
  std::vector<Plate> plates;
  std::vector<vec4u> tetrahedra;
  std::vector<Node> nodes;
  std::vector<Link> links;

 private:
  void append(const Solid& solid, u32 member);
};

/// All solids on their device. The members are those of `PackedSolids`, and then those of `ContactPool`.
struct DeviceSolids {
  DeviceSolids(const Device& device, const PackedSolids& packed);

  /// Copies the state into the solids that these were packed from.
  void download(std::vector<Solid>& solids) const;
  void download(Solid& solid, std::size_t member) const;

  /// They are in the order of their owners and keys, and so the same on every run. `restore` returns whether they fit.
  std::vector<OwnedMemory> saved_memories() const;
  bool restore(const std::vector<OwnedMemory>& saved) const;

  std::vector<SurfaceRange> ranges;
  Rates rates;
  f32 shortest_edge;
  u32 cloth_vertices;
  bool solids_may_touch;
  bool do_all_meet;
  u32 surface_vertices;
  Owners owners;

  Buffer<Material> materials;
  Buffer<RestVertex> rest;
  Buffer<f32> masses;
  Buffer<vec4f> positions;
  Buffer<vec4f> shifts;
  Buffer<vec4f> velocities;
  Buffer<vec4f> last_paths;
  Buffer<rigid::BodyId> pinned_to;
  Buffer<BodyPin> pins;
  Buffer<vec4u> triangles;
  Buffer<vec4u> edges;
  Buffer<vec4u> triangle_edges;
  Buffer<u32> patch_slots;
  Buffer<u32> queries;  ///< The vertices of the surfaces, and room for the edges.
  Buffer<Membrane> membranes;
  Buffer<Plate> plates;
  Buffer<vec4u> tetrahedra;
  Buffer<Node> nodes;
  Buffer<Link> links;
  Buffer<u32> corner_offsets;  ///< These two are a `VertexCorners`.
  Buffer<u32> corners;
  Buffer<vec4f> normals;
  Buffer<VertexPush> pushes;
  Buffer<i32> surpluses;

  Buffer<Contact> contacts;
  Buffer<u32> memory_heads;
  Buffer<u32> memory_links;
  Buffer<ContactMemory> memories;
  Buffer<Faults> faults;
};

}  // namespace weft::deformable::solid
