#include "ir/wgsl/reserved.hpp"

#include <algorithm>
#include <string>

#include "ir/op.hpp"

namespace weft::ir {
namespace {

// WGSL's keywords and reserved words, and the names that naga reserves beside them.
constexpr std::string_view wgsl_keywords =
    " alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if"
    " let loop override requires return struct switch true var while NULL Self abstract active alignas alignof as asm"
    " asm_fragment async attribute auto await become binding_array cast catch class co_await co_return co_yield"
    " coherent column_major common compile compile_fragment concept const_cast consteval constexpr constinit crate"
    " debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external"
    " fallthrough filter final finally friend from fxgroup get goto groupshared highp impl implements import inline"
    " instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new"
    " nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package"
    " packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref"
    " regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static"
    " static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef"
    " typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where while"
    " writeonly yield array atomic bool f16 f32 f64 i32 i64 u32 u64 ptr sampler sampler_comparison"
    " handle inout signed with CompileShader ComputeShader DomainShader GeometryShader Hullshader ";

// Predeclared names that the printer writes, other than those of operations and of vector and matrix types.
constexpr std::string_view wgsl_predeclared =
    " bitcast read read_write storage storageBarrier textureBarrier textureNumLayers uniform workgroup write sampler "
    "sampler_comparison ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

bool is_type_name(std::string_view word) {
  if (word.starts_with("texture_")) return true;
  if (!word.starts_with("vec") && !word.starts_with("mat")) return false;
  word.remove_prefix(3);
  return !word.empty() && word[0] >= '2' && word[0] <= '4' &&
         word.find_first_not_of("234xfhiu") == std::string_view::npos;
}

}  // namespace

bool is_wgsl_keyword(std::string_view word) { return is_listed(wgsl_keywords, word) || is_type_name(word); }

bool is_wgsl_name(std::string_view word) {
  const auto is_called = [&](const OpInfo& op) { return op.form != Form::input && op.wgsl == word; };
  return is_wgsl_keyword(word) || is_listed(wgsl_predeclared, word) || std::ranges::any_of(all_ops(), is_called);
}

}  // namespace weft::ir
