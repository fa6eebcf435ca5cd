#pragma once

#include <weft/kernel/scalars.hpp>

namespace weft {

/// Where a bucket's items lie after `bucket_sort`. An empty bucket has `begin == end`.
struct BucketRange {
  u32 begin;
  u32 end;

  friend bool operator==(BucketRange, BucketRange) = default;
};

}  // namespace weft
