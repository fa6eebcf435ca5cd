#include "render/particle_rasterizer.hpp"

#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "bin_kernels.weft.hpp"
#include "blend_kernels.weft.hpp"
#include "project_kernels.weft.hpp"

namespace weft::render {
namespace {

using std::size_t;

struct Splats {
  Buffer<Splat> all;
  Buffer<PixelBox> boxes;
  Buffer<u32> order;  ///< The splats' indices, from far to near.
};

struct TileLists {
  Buffer<BucketRange> lists;
  Buffer<vec2u> entries;
};

Splats record_splats(Commands& commands, effects::System& system, const std::vector<std::pair<std::string, u32>>& shown,
                     size_t count, const PinholeCamera& camera) {
  Splats splats{commands.scratch<Splat>(count), commands.scratch<PixelBox>(count), commands.scratch<u32>(count)};
  const Buffer<f32> depths = commands.scratch<f32>(count);
  size_t first = 0;
  for (u32 style = 0; style < shown.size(); first += shown[style++].second) {
    const auto& [name, alive] = shown[style];
    if (alive == 0) continue;
    const bool is_ribbon = system.effect(name).look.is_ribbon;
    const Buffer<effects::Sprite> sprites = commands.scratch<effects::Sprite>(alive);
    const Buffer<u32> next = commands.scratch<u32>(is_ribbon ? alive : 0);
    system.write_sprites(commands, name, sprites);
    const Bindings<decltype(project_sprites)> bindings{camera,
                                                       style,
                                                       sprites,
                                                       next,
                                                       splats.all.subspan(first, alive),
                                                       splats.boxes.subspan(first, alive),
                                                       depths.subspan(first, alive)};
    if (is_ribbon) {
      system.link_ribbons(commands, name, next);
      commands.dispatch_over(project_segments, bindings, sprites);
    } else {
      commands.dispatch_over(project_sprites, bindings, sprites);
    }
  }
  iota(commands, splats.order);
  sort_by_key(commands, depths, splats.order, {.descending = true});
  return splats;
}

TileLists record_lists(Commands& commands, const Splats& splats, vec2u size) {
  WEFT_EXPECTS(!splats.order.empty());
  // More entries for each splat make its tiles fit it better, and change no pixel. This many take 48 MB.
  constexpr size_t affordable_entries = 4'000'000;
  const size_t count = splats.order.size();
  const Binning binning{size, static_cast<u32>(std::clamp<size_t>(affordable_entries / count, 4, 256))};
  TileLists made{commands.scratch<BucketRange>(first_tile(size, tilings)),
                 commands.scratch<vec2u>(count * binning.max_tiles)};
  const Buffer<u32> tiles = commands.scratch<u32>(made.entries.size());
  const Buffer<u32> firsts = commands.scratch<u32>(count);
  const Buffer<u32> total = commands.scratch<u32>(1);
  for (const bool lists : {false, true}) {
    commands.dispatch_over(bin_splats, {lists, binning, splats.order, splats.boxes, firsts, tiles, made.entries},
                           firsts);
    if (!lists) exclusive_scan(commands, firsts, firsts, total);
  }
  bucket_sort(commands, tiles.first(total), made.entries.first(total), made.lists);
  return made;
}

}  // namespace

void ParticleRasterizer::record(Commands& commands, effects::System& system, const PinholeCamera& camera,
                                const Sky& sky, const View<vec4f>& radiance) {
  std::vector<std::pair<std::string, u32>> shown;
  std::vector<const effects::Look*> looks;
  size_t count = 0;
  for (const std::string& name : system.names()) {
    if (!system.effect(name).look.is_visible) continue;
    looks.push_back(&system.effect(name).look);
    count += shown.emplace_back(name, system.particles(name).count().read()[0]).second;
  }
  if (count == 0) return;
  const Device device = commands.device();
  if (const size_t most = device.info().limits.binding_bytes / sizeof(Splat); count > most)
    fail("{} particles are alive, and the device ({}) can draw {} at most", count, device.info().adapter, most);

  const Buffer<Style> styles = commands.scratch<Style>(looks.size());
  commands.write(styles, atlas_.styles_of(looks));
  const Splats splats = record_splats(commands, system, shown, count, camera);
  const TileLists tiles = record_lists(commands, splats, camera.size);
  // lavapipe ends an invocation's loops after 65,535 iterations, and on a GPU one crowded tile must not take too long.
  const u32 most_iterations = device.info().traits.most_iterations;
  const u32 ranks_at_once = most_iterations != 0 ? most_iterations / 2 : 1U << 21;
  for (u32 first = 0; first < count; first += ranks_at_once) {
    commands.dispatch_threads(blend_pixels,
                              {camera, sky, BucketRange{first, first + ranks_at_once}, tiles.lists, tiles.entries,
                               splats.all, styles, atlas_.levels, atlas_.texels, radiance},
                              camera.size);
  }
}

}  // namespace weft::render
