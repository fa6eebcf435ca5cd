// Prints the table of docs/rigid-accuracy.md that sets Weft beside Bullet. WEFT_DEVICE chooses Weft's device.
#include <cstdio>

#include "contacts_in_bullet.hpp"
#include "contacts_in_weft.hpp"

namespace {

void print_rows(const weft::Device& device, const bench::ContactCase& scene) {
  std::optional<bench::Trajectory> in_weft;
  try {
    in_weft = run_in_weft(device, scene);
  } catch (const weft::Error& error) {
    std::fprintf(stderr, "%s: %s\n", scene.name.c_str(), error.what());
  }
  const std::array runs{in_weft, std::optional(bench::BulletRun(scene).run(1)),
                        std::optional(bench::BulletRun(scene).run(8))};
  for (const bench::Measure& measure : scene.measures) {
    const bool is_first = &measure == scene.measures.data();
    std::printf("| %s | %s | %s |", is_first ? scene.name.c_str() : "", measure.quantity.c_str(),
                measure.right.c_str());
    for (const std::optional<bench::Trajectory>& run : runs) {
      const double value = run ? measure.of(*run) : NAN;
      // Adding zero takes the sign off a value that rounds to it.
      if (std::isfinite(value)) std::printf(" %.4g |", std::round(1000 * value) / 1000 + 0.0);
      if (!std::isfinite(value)) std::printf(" fails |");
    }
    std::printf("\n");
  }
}

}  // namespace

int main() {
  const weft::Device device = weft::Device::open();
  std::printf("| Scene | Quantity | Right | Weft | Bullet %d.%02d | Bullet at 480 Hz |\n|---|---|--:|--:|--:|--:|\n",
              btGetVersion() / 100, btGetVersion() % 100);
  for (const bench::ContactCase& scene : bench::contact_cases()) print_rows(device, scene);
}
