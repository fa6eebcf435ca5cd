// The effective medium of a node, where shapes meet.
#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// The weight with which a material's poles count at a node.
struct MaterialWeight {
  u32 material;
  double weight;
};

struct EffectiveMedium {
  double eps_or_mu = 0;
  double conductivity = 0;
  std::vector<MaterialWeight> weights;  ///< There is one for each material in it.
  bool has_poles = true;                ///< Whether the poles of those materials count.
  double length = 1;                    ///< What wires, and for an edge conformal conductors, have divided it by.

  /// Adds a weighted sample. Added to an empty medium, a weight of 1 gives the sample itself.
  void add(const MaterialSample& material_sample, double weight);
  void add_weight(u32 material, double weight);
  void scale(double factor);

  static EffectiveMedium of(const MaterialSample& material_sample) {
    EffectiveMedium effective;
    effective.add(material_sample, 1);
    return effective;
  }
};

/// Returns a box around all the geometry that can affect the nodes from `first` up to `end`.
Box region_of_nodes(const Structure& structure, const Index& first, const Index& end);

inline Box region_of_node(const Structure& structure, const Index& index) {
  return region_of_nodes(structure, index, {index[0] + 1, index[1] + 1, index[2] + 1});
}

/// Returns a node's region, less the part from which only thin films can affect it.
Box cells_of_node(const Structure& structure, const Index& index);

/// The region of a node on a periodic face spans the whole axis. This leaves out the objects that lie elsewhere on that
/// axis, which would keep a conductor's flat face from snapping to the grid. It returns nothing for other nodes.
std::optional<ObjectList> objects_across_faces(const Structure& structure, const ObjectList& objects,
                                               const Index& index);

/// Returns the objects that may be present in a node's region.
ObjectList objects_at(const Structure& structure, const Node& node);

/// Adds to a node the sheets and wires that come later than `under`. One replaces another only where it covers that
/// one's true position.
void add_thin_objects(const Structure& structure, const ObjectList& objects, const GeometricObject* under,
                      const Node& node, EffectiveMedium& effective);

/// Returns the medium that a node would have if `filling` stood in for all conformal conductors.
EffectiveMedium snapped_medium(const Structure& structure, const ObjectList& objects, const Node& node,
                               const Owner& filling);

/// `objects` must hold all that may be present in the node's region.
EffectiveMedium effective_medium_at(const Structure& structure, const ObjectList& objects, const Node& node);
EffectiveMedium effective_medium_at(const Structure& structure, const Node& node);

/// Returns whether an owner takes a whole node for itself, where others would be averaged.
bool is_exclusive(const Structure& structure, const Owner& owner, Component component);

/// Returns the object that makes a node differ from the background, or null if none does.
const GeometricObject* non_background_object_at(const Structure& structure, const Node& node);

}  // namespace weft::fdtd
