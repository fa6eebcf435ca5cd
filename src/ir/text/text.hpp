// The IR as s-expressions. Generated headers carry kernels in this form, and the tests of passes are written in it.
//
//   (binding storage in (array u32 0))
//   (kernel twice 64 1 1 (
//     (let i (. (global_id) 0))
//     (if (< i (size in)) (
//       (set ([] out i) (* ([] in i) 2u))) ())))
//
// The form is private to one build of Weft: it has no version, and nothing stores it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace weft::ir {

std::string to_text(const Module& module);
Module from_text(std::string_view text);

/// The words for each `Space`, in its order.
inline constexpr std::array<std::string_view, 13> space_words{
    "tmp",       "let",   "var",    "uniform",     "storage", "mut_storage", "constant",
    "workgroup", "table", "handle", "mut_texture", "input",   "output"};

/// The words for each `Stage`, and for each `Port::Kind`.
inline constexpr std::array<std::string_view, 3> stage_words{"compute", "vertex", "fragment"};
inline constexpr std::array<std::string_view, 5> port_words{"position", "smooth", "flat", "color", "depth"};

/// The words for a loop with each `Unroll`, in its order.
inline constexpr std::array<std::string_view, 3> loop_words{"loop", "unroll", "nounroll"};

}  // namespace weft::ir
