#include <weft/render.hpp>

#include "base/input_checker.hpp"
#include "render/film.hpp"

namespace weft::render {

void check_settings(const Device& device, const Settings& settings) {
  const InputChecker picture("picture");
  picture.within("its width", static_cast<f32>(settings.width), 1, 8192);
  picture.within("its height", static_cast<f32>(settings.height), 1, 8192);
  picture.within("its number of samples", static_cast<f32>(settings.samples), 1, 4096);
  picture.within("its exposure", settings.exposure, 0, 1e6F);
  picture.within("its bloom", settings.bloom, 0, 100);
  if (settings.tone_mapping > ToneMapping::none) picture.refuse("its tone mapping is unknown");
  for (u32 i = 0; i < 4 && settings.background; ++i) picture.within("its background", (*settings.background)[i], 0, 1);
  const std::uint64_t most = device.info().limits.binding_bytes / sizeof(FilmPixel);
  if (std::uint64_t{settings.width} * settings.height > most)
    picture.refuse("it has {} x {} pixels, and the device ({}) can draw {} at most", settings.width, settings.height,
                   device.info().adapter, most);

  const InputChecker light("light");
  light.direction("its direction", settings.light.toward_sun);
  for (const vec3f color : {settings.light.sun, settings.light.zenith, settings.light.horizon}) {
    for (u32 i = 0; i < 3; ++i) light.within("a colour", color[i], 0, 1e6F);
  }
}

double device_bytes(const Settings& settings) {
  // Each pixel has a place in the film, a radiance, a packed colour, and what shows of a background.
  return static_cast<double>(sizeof(FilmPixel) + (settings.background ? 2 : 1) * sizeof(vec4f) + sizeof(u32)) *
         settings.width * settings.height;
}

}  // namespace weft::render
