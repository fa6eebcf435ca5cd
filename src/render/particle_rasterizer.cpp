#include "render/particle_rasterizer.hpp"

#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "bin_kernels.weft.hpp"
#include "blend_kernels.weft.hpp"
#include "project_kernels.weft.hpp"
#include "render/ribbon_links.hpp"
#include "ribbon_kernels.weft.hpp"
#include "runtime/staged.hpp"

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

Splats record_splats(Commands& commands, effects::System& system, const ShownParticles& shown,
                     const View<ParticleLight>& lights, const Canvas& canvas) {
  size_t count = 0;
  for (const ShownParticles::Part& part : shown.parts) count += part.splats();
  Splats splats{commands.scratch<Splat>(count), commands.scratch<PixelBox>(count), commands.scratch<u32>(count)};
  const Buffer<f32> depths = commands.scratch<f32>(count);
  size_t first = 0;
  for (u32 index = 0; index < shown.parts.size(); first += shown.parts[index++].splats()) {
    const ShownParticles::Part& part = shown.parts[index];
    if (part.count == 0) continue;
    const Buffer<u32> next = commands.scratch<u32>(part.style.is_ribbon ? part.count : 0);
    const Buffer<u32> previous = commands.scratch<u32>(next.size());
    const View<Splat> own = splats.all.subspan(first, part.splats());
    const Bindings<decltype(project_sprites)> bindings{canvas.camera,
                                                       canvas.sky,
                                                       part.style,
                                                       index,
                                                       shown.sprites.subspan(part.first, part.count),
                                                       next,
                                                       previous,
                                                       staged(commands, triangle_corners(part.look->mesh)),
                                                       lights.subspan(part.first, part.count),
                                                       own,
                                                       splats.boxes.subspan(first, own.size()),
                                                       depths.subspan(first, own.size())};
    if (part.style.is_ribbon) {
      record_ribbon_links(commands, system, part.effect, next, previous);
      commands.dispatch_over(project_segments, bindings, own);
    } else if (part.style.is_mesh) {
      commands.dispatch_over(project_triangles, bindings, own);
    } else {
      commands.dispatch_over(project_sprites, bindings, own);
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

void record_particles(Commands& commands, effects::System& system, const ShownParticles& shown,
                      const View<ParticleLight>& lights, const Atlas& atlas, const Canvas& canvas) {
  const PinholeCamera& camera = canvas.camera;
  const Splats splats = record_splats(commands, system, shown, lights, canvas);
  const Buffer<ParticleLayer> layers = commands.scratch<ParticleLayer>(canvas.radiance.size());
  const TileLists tiles = record_lists(commands, splats, camera.size);
  // lavapipe ends an invocation's loops after 65,535 iterations, and on a GPU one crowded tile must not take too long.
  const u32 most_iterations = commands.device().info().traits.most_iterations;
  const bool has_ribbons =
      std::ranges::any_of(shown.parts, [](const ShownParticles::Part& part) { return part.style.is_ribbon; });
  const u32 ranks_at_once = most_iterations != 0 ? most_iterations / (has_ribbons ? 2 * most_rivals + 4 : 2) : 1U << 21;
  for (u32 first = 0; first < splats.all.size(); first += ranks_at_once) {
    commands.dispatch_threads(blend_pixels,
                              {has_ribbons,
                               camera,
                               canvas.sky,
                               BucketRange{first, first + ranks_at_once},
                               tiles.lists,
                               tiles.entries,
                               splats.all,
                               shown.styles,
                               {atlas.levels, atlas.texels},
                               canvas.radiance,
                               layers},
                              camera.size);
  }
  commands.dispatch_over(compose_pixels, {canvas.background, layers, canvas.radiance, canvas.openings}, layers);
}

}  // namespace weft::render
