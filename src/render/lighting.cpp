#include "render/lighting.hpp"

#include <weft/primitives.hpp>

#include "lighting_kernels.weft.hpp"

namespace weft::render {
namespace {

bool any_style(const ShownParticles& shown, const auto& test) {
  return std::ranges::any_of(shown.parts,
                             [&](const ShownParticles::Part& part) { return part.count != 0 && test(part.style); });
}

}  // namespace

Lighting::Lighting(const Device& device)
    : lamps_(device, lamp_count, "lamps"), grid_(device, 1), optical_depths_(device, 0) {}

void Lighting::record(Commands& commands, const ShownParticles* shown, const Sky& sky) {
  has_lamps_ = false;
  zero(commands, grid_);
  if (shown == nullptr) return;
  if (any_style(*shown, [](const Style& style) { return style.light > 0 && style.shading < 1; }))
    record_lamps(commands, *shown);
  if (any_style(*shown, [](const Style& style) { return style.casts_shadows && style.blend != SplatBlend::additive; }))
    record_shadows(commands, *shown, sky);
}

void Lighting::record_lamps(Commands& commands, const ShownParticles& shown) {
  has_lamps_ = true;
  const Buffer<f32> powers = commands.scratch<f32>(shown.sprites.size());
  commands.dispatch_over(measure_lamps, {{shown.sprites, shown.style_indices, shown.styles}, powers}, powers);
  inclusive_scan(commands, powers, powers);
  commands.dispatch_over(choose_lamps, {{shown.sprites, shown.style_indices, shown.styles}, powers, lamps_}, lamps_);
}

void Lighting::record_shadows(Commands& commands, const ShownParticles& shown, const Sky& sky) {
  constexpr size_t cell_count = size_t{shadow_columns} * shadow_columns * shadow_slices;
  if (optical_depths_.empty()) optical_depths_ = Buffer<f32>(commands.device(), cell_count, "particles' shadows");
  const Buffer<CasterBounds> each = commands.scratch<CasterBounds>(shown.sprites.size());
  const Buffer<CasterBounds> bounds = commands.scratch<CasterBounds>(1);
  const Buffer<u32> cells = commands.scratch<u32>(cell_count);
  commands.dispatch_over(bound_casters, {sky, {shown.sprites, shown.style_indices, shown.styles}, each}, each);
  reduce(commands, each, bounds, bounds_union);
  commands.dispatch_groups(fit_grid, {bounds, grid_}, 1);
  zero(commands, cells);
  commands.dispatch_over(cast_shadows, {sky, {shown.sprites, shown.style_indices, shown.styles}, grid_, cells}, each);
  commands.dispatch_threads(sum_shadow_columns, {cells, optical_depths_}, vec2u(shadow_columns));
}

Buffer<ParticleLight> Lighting::record_lights(Commands& commands, const ShownParticles& shown, const Sky& sky,
                                              rigid::World* world, const ModelViews& models,
                                              const ShownDeformables& deformables) const {
  Buffer<ParticleLight> lights = commands.scratch<ParticleLight>(shown.sprites.size());
  commands.dispatch_over(
      light_sprites,
      {sky, {shown.sprites, shown.style_indices, shown.styles}, {lamps(), grid_, optical_depths_}, lights}, lights);
  if (world != nullptr && any_style(shown, [](const Style& style) { return style.shading > 0; })) {
    commands.dispatch_over(shade_sprites,
                           {sky,
                            {shown.sprites, shown.style_indices, shown.styles},
                            world->collision_query(commands),
                            models.as<weft::detail::Arguments<ModelQuery>>(),
                            deformables,
                            lights},
                           lights);
  }
  return lights;
}

}  // namespace weft::render
