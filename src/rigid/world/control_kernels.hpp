// Gives the controls of characters and vehicles the words that the host has changed.
#pragma once

#include <weft/kernel.hpp>

namespace weft::rigid {

struct ControlLayout {
  Storage<vec2u> changes;  ///< Each is a place and a word. No place comes twice.
  MutStorage<u32> words;
};

inline void change_control(ControlLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.changes.size()) res.words[res.changes[ctx.global_id.x].x] = res.changes[ctx.global_id.x].y;
}

inline constexpr Compute<change_control, 64> change_controls;

}  // namespace weft::rigid
