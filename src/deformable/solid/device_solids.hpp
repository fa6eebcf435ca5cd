#pragma once

#include "deformable/solid/contacts/contact.hpp"
#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {

/// A `ContactMemory`, with the index of its run.
struct OwnedMemory {
  u32 owner = 0;
  ContactMemory memory;
};

/// The arrays of all solids, one after the other with the cloths first, and with indices that count through all.
struct PackedSolids {
  explicit PackedSolids(const std::vector<Solid>& solids);

  std::vector<SurfaceRange> ranges;  ///< In the order of the solids, as the materials are.
  Rates rates;
  f32 shortest_edge = 1e30F;  ///< Of the solids' mean edges.
  u32 cloth_vertices = 0;
  bool solids_may_touch = false;

  std::vector<Material> materials;
  std::vector<RestVertex> rest;
  std::vector<f32> masses;
  std::vector<vec4f> positions;
  std::vector<vec4f> shifts;
  std::vector<vec4f> velocities;
  std::vector<rigid::BodyId> pinned_to;
  std::vector<BodyPin> pins;  ///< Those of bodies.
  std::vector<vec4u> triangles;
  std::vector<vec4u> edges;
  std::vector<vec4u> triangle_edges;
  std::vector<Membrane> membranes;
  std::vector<Plate> plates;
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

  /// They are in the order of their owners, and so the same on every run. `restore` returns whether they fit.
  std::vector<OwnedMemory> saved_memories() const;
  bool restore(const std::vector<OwnedMemory>& saved) const;

  /// The parts of `runs`: for the contacts with bodies, for those with solids, and for pins.
  View<vec2u> body_runs() const { return runs.first(rest.size() + edges.size() + triangles.size()); }
  View<vec2u> solid_runs() const { return runs.subspan(body_runs().size(), rest.size() + edges.size()); }
  View<vec2u> pin_runs() const { return runs.subspan(runs.size() - pins.size()); }

  std::vector<SurfaceRange> ranges;
  Rates rates;
  f32 shortest_edge;
  u32 cloth_vertices;
  bool solids_may_touch;

  Buffer<Material> materials;
  Buffer<RestVertex> rest;
  Buffer<f32> masses;
  Buffer<vec4f> positions;
  Buffer<vec4f> shifts;
  Buffer<vec4f> velocities;
  Buffer<rigid::BodyId> pinned_to;
  Buffer<BodyPin> pins;
  Buffer<vec4u> triangles;
  Buffer<vec4u> edges;
  Buffer<vec4u> triangle_edges;
  Buffer<Membrane> membranes;
  Buffer<Plate> plates;
  Buffer<Node> nodes;
  Buffer<Link> links;
  Buffer<u32> corner_offsets;  ///< These two are a `VertexCorners`.
  Buffer<u32> corners;
  Buffer<vec4f> normals;
  Buffer<VertexPush> pushes;

  Buffer<vec2u> runs;
  Buffer<Contact> contacts;
  Buffer<ContactMemory> memories;
  Buffer<Faults> faults;
};

}  // namespace weft::deformable::solid
