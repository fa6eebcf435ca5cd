// Scenes that the tests of modes, periodic cells and gradients share.
#pragma once

#include <thread>

#include "fdtd/fdtd_test.hpp"
#include "fdtd/thread_rank.hpp"

namespace weft::fdtd {

inline double frequency_of(double micrometres) { return speed_of_light / (micrometres * um); }
inline Material with_index(double index) { return {.name = "dielectric", .permittivity = index * index}; }
inline Box between_y(double from, double to) { return {{-infinity, from, -infinity}, {infinity, to, infinity}}; }

/// A core 0.25 µm wide along x, in the middle of a 2D domain that is 3 µm square.
inline Scene slab_guide(Polarization polarization = Polarization::tmz, double cell = 25 * nm) {
  return {.size = {3 * um, 3 * um},
          .cell = {cell, cell},
          .polarization = polarization,
          .background = with_index(1.444),
          .shapes = {{between_y(1.375 * um, 1.625 * um), with_index(2.85)}}};
}

/// A cell that is periodic on y, and lit along x.
inline Scene lit_cell(Point size, double cell, Polarization polarization, double angle) {
  Scene scene{.size = size, .cell = {cell, cell, cell}, .polarization = polarization, .decay = 1e-4};
  scene.faces[1].fill({Boundary::periodic});
  scene.faces[2].fill({Boundary::periodic});
  scene.sources = {PlaneWave{
      .angle = angle, .polarization = polarization == Polarization::tmz ? WavePolarization::s : WavePolarization::p}};
  return scene;
}

/// Returns what rank 0 gets from `job(options)`, which two ranks call.
template <class Job>
auto on_two_ranks(const Job& job) {
  ThreadRank::Post post{std::vector<std::array<std::string, 2>>(2)};
  const std::jthread other([&] {
    ThreadRank team(post, 1);
    job(RunOptions{.team = &team});
  });
  ThreadRank team(post, 0);
  return job(RunOptions{.team = &team});
}

}  // namespace weft::fdtd
