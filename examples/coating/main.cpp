// A sweep of FDTD runs: how thick should a coating be, to keep glass from reflecting green light?
#include <iostream>
#include <weft/fdtd.hpp>

int main() try {
  using namespace weft::fdtd;
  constexpr double nm = 1e-9;
  const auto layer = [](double from, double to) { return Box{{from, -infinity, -infinity}, {to, infinity, infinity}}; };
  const weft::Device device = weft::Device::open();

  Scene scene{.size = {2000 * nm, 10 * nm},
              .cell = {10 * nm, 10 * nm},
              .sources = {PlaneWave{.axis = Axis::x, .component = Component::ez}},
              .monitors = {Transmission{
                  "glass", layer(400 * nm, 400 * nm), layer(1700 * nm, 1700 * nm), {speed_of_light / (550 * nm)}}},
              .decay = 1e-4};
  scene.faces[1].fill({Boundary::periodic});

  std::pair<double, int> best{1, 0};
  for (int thickness = 20; thickness <= 180; thickness += 20) {
    scene.shapes = {{layer((1200 - thickness) * nm, 1200 * nm), {.permittivity = 1.38 * 1.38}},
                    {layer(1200 * nm, infinity), {.permittivity = 1.52 * 1.52}}};
    const double reflection = run(device, scene).table("glass")["reflection"][0];
    std::cout << thickness << " nm reflects " << 100 * reflection << "%\n";
    best = std::min(best, {reflection, thickness});
  }
  std::cout << "The best is " << best.second << " nm. A quarter of a wave in the coating is " << 550 / 1.38 / 4
            << " nm.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
