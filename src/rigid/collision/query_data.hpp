// What the queries of bodies and those of deformables share.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// A leaf that a query has met.
struct alignas(16) Finding {
  u32 query = 0;
  u32 body = none;
  BvhLeaf leaf;  ///< For a deformable, it holds the serial number and the triangle or the particle.
};

/// The findings of a batch of queries. Their order is left to chance, so the host sorts them.
struct FindingLog {
  MutStorage<Atomic<u32>> count;  ///< It counts all, also those that do not fit.
  MutStorage<Finding> findings;
  MutStorage<Hit> hits;  ///< It has the hit of each finding, or is empty if hits are not wanted.

  void add(u32 query, BvhLeaf leaf, Hit hit) const {
    const u32 slot = count[0].fetch_add(1);
    if (slot < findings.size()) findings[slot] = {query, hit.body.index, leaf};
    if (slot < hits.size()) hits[slot] = hit;
  }
};

struct ShapeQuery {
  Pose pose;
  packed_vec3f path;
  u32 mask;
  BodyId ignored;
};

}  // namespace weft::rigid
