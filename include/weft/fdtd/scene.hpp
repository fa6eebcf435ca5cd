#pragma once

#include <weft/fdtd/circuits.hpp>
#include <weft/fdtd/monitors.hpp>
#include <weft/fdtd/pml.hpp>
#include <weft/fdtd/shapes.hpp>
#include <weft/fdtd/sources.hpp>

namespace weft::fdtd {

enum class Polarization {
  tmz,  ///< Ez, Hx and Hy.
  tez,  ///< Hz, Ex and Ey.
};

enum class Boundary { pml, pec, pmc, periodic };

struct Face {
  Boundary type = Boundary::pml;
  std::size_t pml_cells = 10;
};

/// A plane about which a scene and its fields are symmetric. It is named after the wall that could stand there.
enum class Mirror {
  none,
  pec,  ///< E crosses it at right angles, and H runs along it.
  pmc,  ///< H crosses it at right angles, and E runs along it.
};

/// What a node has where materials meet.
enum class Smoothing {
  subpixel,  ///< The mean over a cell around it: arithmetic along the interface, harmonic across it.
  none,      ///< The material at the node.
  cells,     ///< As in gprMax: shapes fill cells by their centres, and an edge has the mean of its four cells.
};

/// A box in which the cells are smaller than `Scene::cell`. The grid is rectilinear, so on each axis the small cells
/// fill the box's range all through the domain.
struct Refinement {
  Box box;
  Point cell{};  ///< The largest cell on each axis. An axis that has 0 is left alone.
};

/// A band diagram: the frequencies at which a periodic cell rings, for each Bloch vector on a path. Its result is a
/// table of kx, ky, kz, frequency_hz and q, in which modes of one frequency have one row.
struct Bands {
  static constexpr std::string_view result_name = "bands";

  std::vector<Point> path;
  Band band;
  std::size_t points = 9;  ///< On each leg of the path, its ends included.

  std::vector<Point> wave_vectors() const;
};

struct Scene {
  /// The domain starts at the origin. With no z it is 2D.
  Point size{};
  /// Each is adjusted so that whole cells fill the domain. In 2D, z is the depth that ports have; by default, x.
  Point cell{};
  Polarization polarization = Polarization::tmz;  ///< In 2D.

  /// The low and the high face of each axis. Walls lie on them, and a PML beyond them continues what they touch.
  std::array<std::array<Face, 2>, 3> faces;
  /// Takes each PML out of the domain instead, with the shapes as they lie there.
  bool pml_inside = false;
  /// The frequency below which the PML's inner edge absorbs less, which keeps static fields from drifting.
  /// By default a tenth of the sources' lowest.
  std::optional<double> pml_shift;

  /// `c × time step / smallest cell`. By default 98% of the limit of stability, or less with curved conductors or
  /// wires.
  std::optional<double> courant;
  Smoothing smoothing = Smoothing::subpixel;

  Material background;
  std::vector<Shape> shapes;            ///< Later ones cover earlier ones.
  std::vector<Shape> reference_shapes;  ///< What the normalising run of a `Transmission` has in their place.
  std::vector<Source> sources;
  std::vector<Monitor> monitors;

  /// A run ends after this time, or once the sources have ended and the fields, as the root of their energy, have
  /// fallen to `decay` times their peak. Set either or both, unless the scene has `s_parameters`.
  std::optional<double> duration;
  std::optional<double> decay;

  /// With any of these the grid is graded. Its cells grow smoothly from the finest up to `cell`, and its planes lie on
  /// the edges of conductors and on the ends of ports.
  std::vector<Refinement> refine{};

  /// One or two terms, which replace the PML's default profiles and `pml_shift` on all faces.
  std::vector<PmlTerm> pml_terms{};
  PmlFormulation pml_formulation = PmlFormulation::higher_order;
  /// Like the shapes, ports and elements are left out of the normalising run of a `Transmission`.
  std::vector<Port> ports{};
  std::vector<LumpedElement> elements{};
  std::optional<SParameters> s_parameters{};

  /// A mirror across each axis, through the domain's middle. Only the part below the mirrors is stepped, but the scene
  /// and its results are those of the whole. A scene that lacks this symmetry is refused.
  std::array<Mirror, 3> symmetry{};

  /// On each periodic axis, the turns by which the fields' phase advances from one face to the other. With any, the
  /// fields are complex: sources have that phase along their extent, and monitors in time give the real part.
  Point bloch{};
  /// It takes the place of the monitors. The scene then needs no sources and no end.
  std::optional<Bands> bands{};

  std::size_t dimensions() const { return size[2] == 0 ? 2 : 3; }

  /// Those that the grid has: three in 2D, and six in 3D.
  std::vector<Component> components() const;

  /// Each frequency that a monitor, a port or `s_parameters` lists, once and in rising order.
  std::vector<double> monitored_frequencies() const;

  /// The names of the ports, each followed by those of its further modes.
  std::vector<std::string> port_names() const;

  /// The indices of those that `s_parameters` excites, in the order of their runs.
  std::vector<std::size_t> excited_ports() const;

  /// The names of a monitor's results. That is its own name, or `NAME_PORT` for each port if several are excited.
  std::vector<std::string> result_names(const std::string& monitor) const;

  void set_boundary(Boundary type, std::size_t pml_cells = Face().pml_cells) {
    for (auto& pair : faces) pair.fill({type, pml_cells});
  }
};

}  // namespace weft::fdtd
