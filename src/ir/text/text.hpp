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
inline constexpr std::array<std::string_view, 9> space_words{
    "tmp", "let", "var", "uniform", "storage", "mut_storage", "constant", "workgroup", "table"};

/// The words for a loop with each `Unroll`, in its order.
inline constexpr std::array<std::string_view, 3> loop_words{"loop", "unroll", "nounroll"};

}  // namespace weft::ir
