#pragma once

#include "fdtd/math/index_range.hpp"
#include "fdtd/monitors/ground_planes.hpp"

namespace weft::fdtd {

/// A plane, or the faces of a box, on the grid's planes.
///
/// On a face, each tangential E has the H that crosses it at the same points, once H is averaged across the face. Their
/// product is the flux that the grid conserves exactly.
class Surface {
 public:
  /// One such pair of components on one face.
  struct Piece {
    u32 normal;
    double sign;  ///< The sign that makes `E × H` point outwards, or up the axis of a plane.
    SamplePoints e;
    Component h;
    std::array<std::vector<double>, 3> widths;
    size_t first_sample;  ///< The first sample of E. The samples of H follow those of E.

    double area_at(const Index& i) const { return widths[0][i[0]] * widths[1][i[1]] * widths[2][i[2]]; }
  };

  Surface(const YeeGrid& grid, const Box& given, const Subject& subject);

  Box box;
  std::optional<u32> normal;  ///< The axis across a plane. A box has none.
  std::vector<Piece> pieces;
  size_t samples = 0;

  /// Removes a face of a box.
  void open_face(u32 axis, size_t side);

  void add_points(std::vector<SamplePoints>& points) const;

  /// Calls `visit(piece, index, area, sample of E, sample of H)`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Piece& piece : pieces) {
      size_t sample = piece.first_sample;
      const size_t count = piece.e.count();
      for_each_index({}, piece.e.size(), [&](const Index& i) {
        visit(piece, i, piece.area_at(i), sample, sample + count);
        ++sample;
      });
    }
  }

  /// Returns the mean power through the surface, from the phasors of one frequency.
  double flux(std::span<const std::complex<float>> fields) const;

  /// Adds `factor` times the derivative of that, as `MonitorPlan::pull_back` does.
  void pull_back_flux(std::span<const std::complex<float>> fields, double factor, std::span<Complex> by_sample) const;
};

/// A closed surface that holds all that scatters, with the plane wave that lights it, if there is one. It lies in the
/// wave's layers, or else in a lossless background. Ground planes may close it in place of some faces.
class HuygensBox {
 public:
  HuygensBox(const MonitorContext& context, const Box& box, std::vector<GroundPlane> planes = {});

  Surface surface;
  std::vector<GroundPlane> grounds;
  std::optional<IncidentWave> wave;
  bool has_layers = false;  ///< Whether the wave meets any layer but the background, on this side of the grounds.

  /// Returns the scattered fields, from the phasors of one frequency as the grid has them.
  Spectrum scattered(std::span<const std::complex<float>> fields, double frequency) const;

  /// The mean power that each part of the fields carries out of a box that a wave lights.
  struct Powers {
    double incident;
    double scattered;
    double total;
  };

  Powers powers(std::span<const std::complex<float>> fields, double frequency) const;

  /// Adds the derivatives of the scattered and the total power, times these factors.
  void pull_back_powers(std::span<const std::complex<float>> fields, double frequency, double by_scattered,
                        double by_total, std::span<Complex> by_sample) const;

  /// Returns the fields that there would be with the layers alone.
  Spectrum incident(double frequency) const;

  /// Returns the wave's power for each unit of area, measured as `Surface::flux` would measure it.
  double intensity(double frequency) const;

 private:
  /// Turns the incident fields into the part that the grid's `fields` are not: the scattered or the total ones.
  void complement(Spectrum& incident, std::span<const std::complex<float>> fields) const;

  bool is_in_wave_ = false;
  std::optional<IncidentLine> line_;
};

}  // namespace weft::fdtd
