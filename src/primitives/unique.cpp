#include <weft/primitives/unique.hpp>

#include "primitives/tile_passes.hpp"
#include "unique_kernels.weft.hpp"

namespace weft::detail {

void record_unique(Commands& commands, const RawView& keys, bool are_floats, const RawView* values,
                   const RawView& unique_keys, const RawView* unique_values, const RawView& count) {
  const CallChecks check(commands, values != nullptr ? "unique_by_key" : "unique");
  check.access({{"keys", keys}}, {{"unique_keys", unique_keys}, {"count", count}});
  const RawView none = raw(length_of(keys));
  const RawView& in = values != nullptr ? *values : none;
  const RawView& out = values != nullptr ? *unique_values : none;
  check.access({{"keys", keys}, {"values", in}},
               {{"unique_keys", unique_keys}, {"unique_values", out}, {"count", count}});
  check.paired({"keys", keys}, {"values", in});
  check.has_capacity({"unique_keys", unique_keys}, {"keys", keys});
  check.has_capacity({"unique_values", out}, {"keys", keys});
  check.has_size({"count", count}, 1);
  check.within_limits({{"keys", keys}, {"values", in}}, most_items);

  const auto writable = [&](const RawView& view) { return words_of(subspan(without_count(view), 0, keys.size)); };
  const Arguments<UniqueData> data{static_cast<u32>(keys.element_bytes / 4),
                                   static_cast<u32>(in.element_bytes / 4),
                                   are_floats,
                                   length_of(keys),
                                   words_of(keys),
                                   words_of(in),
                                   writable(unique_keys),
                                   writable(out),
                                   typed<u32>(count)};
  TilePasses(commands, raw_predicate(unique_compaction), data, keys).scan(true, &count);
}

}  // namespace weft::detail
