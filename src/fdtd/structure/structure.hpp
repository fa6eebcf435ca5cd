#pragma once

#include <deque>
#include <unordered_map>
#include <weft/fdtd/results.hpp>

#include "fdtd/crystals.hpp"
#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/structure/box_tree.hpp"
#include "fdtd/structure/solid.hpp"
#include "fdtd/structure/staircase_radius.hpp"

namespace weft::fdtd {

/// How a sheet or a wire lies on the grid.
struct SubcellShape {
  /// The plane that it snaps to, on each axis on which it is thin.
  std::array<std::optional<size_t>, 3> plane;
  Point middle{};              ///< Its true position on those axes.
  double share = 1;            ///< The fraction of a cell that it fills, or 1 if it has no thickness.
  bool takes_nearest = false;  ///< Whether its outline snaps to the nearest edges too, so that no narrow strip is lost.
  bool is_tilted = false;      ///< Whether it is a sheet that slants out of its plane, and so covers its shadow there.
};

class SheetJoints;
struct ThinWire;

/// A shape or one straight run of a wire, or one of their periodic images.
struct GeometricObject {
  const Shape* shape;
  Subject subject;
  std::shared_ptr<const Solid> solid;
  std::array<u32, 3> material{};  ///< The material that the components along each axis see.
  std::vector<u32> palette;       ///< The material for each index that its voxels have.
  bool has_conductor = false;     ///< Whether any of its materials is a good conductor.
  std::optional<SubcellShape> thin;
  bool is_conformal = false;      ///< Whether it is a metal that cuts edges and faces, and not a staircase.
  bool has_chain = false;         ///< Whether it is a rod that conducts along its length at any radius (thin_rods.hpp).
  bool has_true_outline = false;  ///< Whether it is a sheet of metal that does so in its plane.
  std::shared_ptr<ThinWire> wire;  ///< It is set for the runs of a conducting wire.
  bool has_crystal = false;        ///< Whether any of its materials has a tensor.
  StaircaseFactors staircase;
  /// Each design hides a plain box of each of its materials (design_region.cpp). For those, this is the design, and for
  /// the high one the next says how many objects earlier the low one is.
  const Shape* filled_design = nullptr;
  size_t to_low_filling = 0;
  Box reach;  ///< Its bounds, which for a thin object include all the nodes that it may take.
};

/// Some of the objects, with the scene's last one first. Objects compare by their addresses, as they are stored in the
/// scene's order.
using ObjectList = std::vector<const GeometricObject*>;

/// What is at a point: an object, or the background if that is null.
struct Owner {
  const GeometricObject* object = nullptr;
  size_t voxel = 0;
};

/// The material constants that one component sees at a point.
struct MaterialSample {
  double eps_or_mu;     ///< The permittivity for E, and the permeability for H.
  double conductivity;  ///< It is the electric one for E, and the magnetic one for H.
  u32 material;

  friend auto operator<=>(const MaterialSample&, const MaterialSample&) = default;
};

/// A material's tensor. An edge has the reciprocal of its element on the inverse's diagonal.
struct Crystal {
  Tensor permittivity;
  Tensor inverse;
};

/// The shapes of a scene, ready to be asked what is where. It refers to the shapes and to the grid.
class Structure {
 public:
  /// `list` is the scene's name for `shapes`.
  Structure(const YeeGrid& grid, const Scene& scene, const std::vector<Shape>& shapes, std::string_view list);

  const YeeGrid& grid;
  const Smoothing smoothing;
  std::vector<Material> materials;  ///< The background is first.
  std::vector<Note> notes;

  std::vector<std::optional<Crystal>> crystals;  ///< There is an entry for each material.
  bool has_rotated_crystal = false;              ///< Whether any of those couples two components that the grid has.

  /// If conductors or wires conform to their true shapes, the share of the Courant limit up to which that is stable.
  std::optional<double> step_share;
  bool has_faces_between_planes = false;            ///< Whether flat_faces.cpp applies anywhere.
  std::array<bool, 3> may_have_films{};             ///< Whether thin_films.cpp may apply across each axis.
  std::shared_ptr<const SheetJoints> sheet_joints;  ///< It is set if any sheet has its true outline.

  ObjectList objects_near(const Box& region) const;
  void find_objects_near(const Box& region, ObjectList& near) const;

  bool is_conformal(const Owner& owner) const {
    return owner.object == nullptr ? is_background_conformal_ : owner.object->is_conformal;
  }

  /// Keeps those of `objects` that may be visible in `region`. Returns true if all of the region has one owner, which
  /// is the object that is kept, or else the background.
  static bool narrow(const ObjectList& objects, const Box& region, ObjectList& kept);

  /// Keeps those of `objects` that may be visible in a box around a node. The box may reach past a periodic face.
  void narrow_across_faces(const ObjectList& objects, const Box& around, ObjectList& kept) const;

  /// Returns the last object that holds the point. Sheets and wires hold none.
  static Owner owner_at(const ObjectList& objects, const Point& point);

  MaterialSample material_sample(const Owner& owner, Component component) const;

  bool is_good_conductor(double conductivity) const { return conductivity >= min_good_conductivity_; }

  /// Refuses a conductor that fills the whole domain. That is the true cause where a source or a port is shorted.
  void refuse_filling_conductor() const;

 private:
  class Conformer;

  void build_tree();
  void conform(const Scene& scene);
  u32 number_of(const Material& material);
  void note_unresolved_skin();
  void note_lost_wall(const GeometricObject& object);
  bool may_conform(const Shape& shape) const {
    return grid.rules == Rules::current && smoothing == Smoothing::subpixel && shape.smooth;
  }

  void add(const Scene& scene, const Shape& shape, const Subject& subject);
  void add_fillings(const Shape& shape, const Design& design, const Subject& subject);
  void add_rod(const Shape& shape, const Cylinder& rod, const Subject& subject);
  void add_wire(const Shape& shape, const Wire& wire, const Subject& subject);
  void add_runs(const Shape& shape, const Wire& line, const Subject& subject);
  void add_object(const Shape& shape, const Subject& subject, std::unique_ptr<Solid> solid, bool has_chain = false);
  void keep_strip_flat(GeometricObject& object) const;
  void allow_for_tilt(GeometricObject& object);

  double min_good_conductivity_;
  bool is_background_conformal_ = false;
  std::unordered_map<std::string, u32> numbers_;
  std::deque<Shape> fillings_;
  std::vector<GeometricObject> objects_;
  BoxTree tree_;
};

}  // namespace weft::fdtd
