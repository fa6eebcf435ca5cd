#include "deformable/solid/contacts/solid_search.hpp"

#include <weft/primitives.hpp>

#include "deformable/neighbours/box_tree_nodes.hpp"
#include "solid/contacts/feature_pair_kernels.weft.hpp"
#include "solid/contacts/patch_kernels.weft.hpp"
#include "solid/contacts/surface_kernels.weft.hpp"

namespace weft::deformable::solid {

SolidSearch::SolidSearch(Commands& commands, const DeviceSolids& solids)
    : commands_(commands), solids_(solids), order_(commands.scratch<u32>(solids.patch_slots.size() / patch_size)) {
  const Buffer<u32> keys = commands.scratch<u32>(order_.size());
  commands.dispatch_over(
      key_patches, {solids.shortest_edge, solids.positions, solids.triangles, solids.patch_slots, keys, order_}, keys);
  sort_by_key(commands, keys, order_, {.end_bit = 30});
}

SolidSearch::Found SolidSearch::record(const weft::detail::Arguments<Features>& features, u32 step) const {
  // Most pairs come to nothing.
  constexpr std::size_t pairs_for_each_contact = 6;
  const Buffer<Crease> creases = commands_.scratch<Crease>(solids_.edges.size());
  const Buffer<u32> query_count = commands_.scratch<u32>(1);
  fill(commands_, query_count, solids_.surface_vertices);
  commands_.dispatch_over(measure_creases, {features, creases, query_count, solids_.queries}, creases);

  const BoxTreeNodes tree(commands_, static_cast<u32>(order_.size()));
  const Buffer<Patch> patches = commands_.scratch<Patch>(order_.size());
  const Buffer<Prism> prisms = commands_.scratch<Prism>(solids_.patch_slots.size());
  const Buffer<u32> triangles = commands_.scratch<u32>(prisms.size());
  commands_.dispatch_over(fit_patches, {features, solids_.patch_slots, creases, order_, patches, tree.leaves()},
                          tree.leaves());
  commands_.dispatch_over(fit_prisms, {features, solids_.patch_slots, creases, order_, patches, prisms, triangles},
                          prisms);

  const auto new_list = [&](std::size_t capacity) {
    const Buffer<u32> size = commands_.scratch<u32>(1);
    const Buffer<vec2u> items = commands_.scratch<vec2u>(capacity);
    zero(commands_, size);
    return std::pair(weft::detail::Arguments<PairList>{step, size, items, solids_.faults}, items.first(size));
  };
  const View<u32> queries = solids_.queries.first(query_count);
  const auto [near_list, near] = new_list(pairs_for_each_contact * solids_.contacts.size());
  commands_.dispatch_over(
      find_pairs, {solids_.do_all_meet, features, queries, tree.fit(commands_), patches, prisms, triangles, near_list},
      queries);
  const auto [pair_list, pairs] = new_list(pairs_for_each_contact / 2 * solids_.contacts.size());
  commands_.dispatch_over(list_feature_pairs, {features, creases, near, pair_list}, near);
  return {creases, pairs};
}

}  // namespace weft::deformable::solid
