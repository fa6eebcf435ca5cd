#include "bucket_kernels.weft.hpp"
#include "primitives/radix_sort.hpp"
#include "primitives/tuning.hpp"

namespace weft::detail {

void record_bucket_sort(Commands& commands, const View<u32>& keys, const RawView* values,
                        const View<BucketRange>& ranges) {
  const CallChecks check(commands, "bucket_sort");
  check_sort(check, raw(keys), values);
  check.access({{"keys", raw(keys)}, {"values", values != nullptr ? *values : raw(keys)}}, {{"ranges", raw(ranges)}});
  check.has_known_size({"ranges", raw(ranges)});
  check.within_limits({{"ranges", raw(ranges)}}, most_items);

  const auto buckets = static_cast<u32>(ranges.size());
  const u32 last_bucket = std::max(buckets, 1U) - 1;
  commands.dispatch_over(bucket_sort_check, {buckets, keys}, keys);
  record_radix_sort(
      commands,
      {raw(keys), KeyKind::bucket, values, {.end_bit = static_cast<u32>(std::bit_width(last_bucket))}, last_bucket});
  commands.dispatch_over(bucket_sort_ranges, {keys, ranges.as<vec2u>()}, ranges);
}

}  // namespace weft::detail
