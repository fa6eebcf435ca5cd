// Plane waves as the grid carries them through a uniform medium, at any angle.
#pragma once

#include "fdtd/modes/section_media.hpp"

namespace weft::fdtd {

/// A wave `e exp(i k·r)`, with h = η₀ H.
struct GridWave {
  Point k;
  Point e;
  Point h;
  double intensity;  ///< The power that it carries through the plane, for each unit of area.
};

/// The medium on a plane and the cells there. It refers to nothing.
class WaveMedium {
 public:
  /// It takes the medium that is nearest to `sampled_at`. With no such point, it refuses the subject unless the whole
  /// section lies in one medium.
  WaveMedium(const Structure& structure, const CrossSection& section, double time_step, const Subject& subject,
             const std::optional<Point>& sampled_at = {});

  /// Returns the real part of the refractive index.
  double index(double frequency) const;

  /// Returns the wave that crosses the plane in a `direction` of ±1 with this wave vector along it, if one does. Its E
  /// is `straight`, which lies in the plane, turned as the wave is turned from the normal.
  std::optional<GridWave> wave(double frequency, double direction, Point along_plane, const Point& straight) const;

 private:
  std::vector<Material> materials_;
  std::array<EffectiveMedium, 2> media_;
  u32 normal_;
  Point cell_{};
  double time_step_;
};

/// The directions of a tilted wave or beam.
struct Incidence {
  Point normal;      ///< The way that it would travel with no tilt.
  Point tilt;        ///< The unit vector across that, toward which it leans.
  Point straight;    ///< The direction that its E would have with no tilt.
  double angle;      ///< In radians.
  bool is_magnetic;  ///< Whether its amplitude is that of H.

  /// `Wave` is a `PlaneWave` or a `Beam`. It refuses a polarisation that the scene cannot have.
  template <class Wave>
  static Incidence of(const YeeGrid& grid, const Wave& wave, u32 axis, const Subject& subject) {
    return make(grid, axis, wave.backward, wave.angle, wave.azimuth, wave.polarization, wave.component, subject);
  }

  Point direction() const { return std::cos(angle) * normal + std::sin(angle) * tilt; }

 private:
  static Incidence make(const YeeGrid& grid, u32 axis, bool backward, double degrees, double azimuth,
                        std::optional<WavePolarization> polarization, Component component, const Subject& subject);
};

/// Turns a vector that lies across `from` by the least rotation that takes `from` to `to`. Both are unit vectors.
inline Point turned_with(const Point& vector, const Point& from, const Point& to) {
  return vector - dot(to, vector) / (1 + dot(to, from)) * (from + to);
}

inline Point unit_vector(u32 axis, double sign = 1) {
  Point vector{};
  vector[axis] = sign;
  return vector;
}

}  // namespace weft::fdtd
