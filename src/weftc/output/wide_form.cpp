#include "weftc/output/wide_form.hpp"

#include "ir/lanes/wide_kernel.hpp"
#include "ir/optimize.hpp"
#include "ir/texture.hpp"
#include "ir/walk.hpp"

namespace weft::compiler {

namespace {

/// These have only one right result.
constexpr std::array<std::string_view, 17> exact_functions{
    "bit_width", "copysign",       "countl_one", "countl_zero", "countr_one", "countr_zero",
    "fmod",      "has_single_bit", "isfinite",   "isinf",       "isnan",      "isnormal",
    "popcount",  "rotl",           "rotr",       "round",       "signbit"};

/// The IR has a GPU's own form of functions such as std::tanh, which rounds otherwise than the C library.
bool rounds_as_a_gpu(const ir::Module& module, const ir::Block& body) {
  const auto is_gpu_form = [](const ir::Location& place) {
    return place.file.find("std_on_device") != std::string::npos;
  };
  bool does = false;
  ir::visit_stmts(body, [&](const ir::Stmt& stmt) {
    const std::vector<ir::Location> chain = ir::call_chain(module, stmt.location);
    if (const auto outermost = std::find_if(chain.rbegin(), chain.rend(), is_gpu_form); outermost != chain.rend()) {
      does = does || std::ranges::count(exact_functions, outermost->function) == 0;
      return;
    }
    ir::visit_own_exprs(stmt, [&](const ir::Expr& expr) {
      does = does || (expr.function && rounds_as_a_gpu(module, expr.function->body));
    });
  });
  return does;
}

}  // namespace

std::optional<std::string> wide_form(ir::Module module, bool always) {
  // Optimising a large kernel takes long, and it would be too large to widen.
  constexpr std::size_t most_statements = 600;
  module.implementations.clear();
  module.has_native_cmath = true;
  std::size_t statements = 0;
  for (const ir::Block* body : ir::bodies(module)) ir::visit_stmts(*body, [&](const ir::Stmt&) { ++statements; });
  if (statements > most_statements || ir::cooperates(module) || module.stage != ir::Stage::compute ||
      ir::has_textures(module) || !module.messages.empty() || rounds_as_a_gpu(module, module.entry.body))
    return std::nullopt;
  ir::optimize(module, {.standalone = true});
  const std::optional<std::vector<ir::FlatOp>> ops = ir::widen(module);
  return ops && (always || ir::pays_to_widen(*ops)) ? ir::print_wide(*ops) : std::nullopt;
}

}  // namespace weft::compiler
