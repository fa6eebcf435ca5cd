#include "render/shown_particles.hpp"

#include <weft/primitives.hpp>

#include "base/fail.hpp"
#include "project_kernels.weft.hpp"
#include "runtime/staged.hpp"

namespace weft::render {

std::optional<ShownParticles> record_shown_particles(Commands& commands, effects::System& system, Atlas& atlas,
                                                     const PinholeCamera& camera, const effects::Viewpoint& viewpoint) {
  std::vector<ShownParticles::Part> parts;
  std::vector<const effects::Look*> looks;
  size_t count = 0;
  size_t splats = 0;
  for (const std::string& name : system.names()) {
    const effects::Look& look = system.effect(name).look;
    if (!look.is_visible) continue;
    looks.push_back(&look);
    parts.push_back({name, &look, {}, count, system.particles(name).count().read()[0]});
    count += parts.back().count;
    splats += parts.back().splats();
  }
  if (count == 0) return std::nullopt;
  const DeviceInfo& device = commands.device().info();
  if (const size_t most = device.limits.binding_bytes / sizeof(Splat); splats > most)
    fail("{} particles are alive{}, and the device ({}) can draw {} at most", count,
         splats == count ? "" : fmt::format(", which are {} sprites and triangles", splats), device.adapter, most);

  const std::vector<Style> styles = atlas.styles_of(looks);
  ShownParticles shown{std::move(parts), commands.scratch<effects::Sprite>(count), commands.scratch<u32>(count),
                       staged(commands, styles)};
  for (u32 index = 0; index < styles.size(); ++index) {
    ShownParticles::Part& part = shown.parts[index];
    part.style = styles[index];
    if (part.count == 0) continue;
    const View<effects::Sprite> sprites = shown.sprites.subspan(part.first, part.count);
    system.write_sprites(commands, part.effect, sprites, viewpoint);
    fill(commands, shown.style_indices.subspan(part.first, part.count), index);
    if (part.look->is_sized_in_pixels) commands.dispatch_over(size_sprites, {camera, sprites}, sprites);
  }
  return shown;
}

}  // namespace weft::render
