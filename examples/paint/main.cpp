// `paint PHOTO.png PAINTING.png` filters a picture. It draws nothing, so it also runs on `cuda`.
#include <iostream>
#include <weft/formats.hpp>

#include "paint.weft.hpp"

int main(int argc, char** argv) try {
  using namespace weft;
  if (argc != 3) throw Error("usage: paint PHOTO.png PAINTING.png");
  const Device device = Device::open();
  const Texture<Rgba8Srgb> photo = read_png(device, argv[1]);
  const Texture<Rgba8Srgb> painting(device, photo.size().xy());

  Commands commands(device);
  commands.dispatch_threads(paint::flatten, {.radius = 5, .photo = photo, .painting = painting}, photo.size());
  commands.submit();
  write_png(argv[2], painting);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
