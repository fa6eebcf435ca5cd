#include "ir/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <weft/detail/texture/texels.hpp>

#include "ir/walk.hpp"

namespace weft::ir {
namespace {

void collect_callees(const Module& module, const Block& body, std::vector<FunctionRef>& functions) {
  visit_exprs(body, [&](const Expr& expr) {
    const auto implementation = module.implementations.find(overload_of(expr));
    const FunctionRef& callee = implementation != module.implementations.end() ? implementation->second : expr.function;
    if (!callee || std::ranges::count(functions, callee) != 0) return;
    collect_callees(module, callee->body, functions);
    functions.push_back(callee);
  });
}

/// `searched` holds the functions that were found to have no double.
std::optional<std::vector<Location>> first_double_in(const Module& module, const Block& body,
                                                     std::unordered_set<const Function*>& searched) {
  std::optional<std::vector<Location>> found;
  visit_stmts(body, [&](const Stmt& stmt) {
    visit_own_exprs(stmt, [&](const Expr& expr) {
      if (found) return;
      if (expr.type->contains(is_double)) found.emplace();
      if (!found && expr.function && searched.insert(expr.function.get()).second)
        found = first_double_in(module, expr.function->body, searched);
      if (found) std::ranges::copy(call_chain(module, stmt.location), std::back_inserter(*found));
    });
  });
  return found;
}

}  // namespace

std::vector<FunctionRef> called_functions(const Module& module) {
  std::vector<FunctionRef> functions;
  collect_callees(module, module.entry.body, functions);
  return functions;
}

std::vector<Block*> bodies(Module& module) {
  std::vector<Block*> result;
  for (const FunctionRef& function : called_functions(module)) result.push_back(&function->body);
  result.push_back(&module.entry.body);
  return result;
}

bool cooperates(const Module& module) {
  return any_expr(module.entry.body,
                  [](const Expr& expr) { return is_subgroup_call(expr.op) || info(expr.op).form == Form::barrier; });
}

bool uses_op(const Module& module, Op op) {
  return any_expr(module.entry.body, [op](const Expr& expr) { return expr.op == op; });
}

bool takes_derivatives(const Module& module) {
  return any_expr(module.entry.body, [](const Expr& expr) { return info(expr.op).form == Form::derivative; });
}

/// Another engine is taken to bind the format that the kernel names, or one that it can filter.
u32 unit_traits(const Module& module, std::size_t binding, const Target& target) {
  if (!target.standalone) return static_cast<u32>(target.bindings.at(binding).constant);
  return module.bindings[binding]->type->format | detail::unit_loads_flag | detail::unit_filters_flag;
}

bool uses_type(const Module& module, bool (*test)(TypeRef)) {
  const auto has_it = [&](const Block& body) {
    return any_expr(body, [&](const Expr& expr) { return expr.type->contains(test); });
  };
  return has_it(module.entry.body) ||
         std::ranges::any_of(called_functions(module), [&](const FunctionRef& each) { return has_it(each->body); });
}

std::optional<std::vector<Location>> first_double(const Module& module) {
  std::unordered_set<const Function*> searched;
  return first_double_in(module, module.entry.body, searched);
}

std::string first_double_note(const std::vector<Location>& chain) {
  return describe(chain, "note",
                  "the first double is here; use f32, write literals as 0.5f and not 0.5, and give the functions of "
                  "<cmath> no integers");
}

std::vector<VariableRef> used_tables(const Module& module) {
  std::vector<VariableRef> tables;
  const auto collect = [&](const Expr& expr) {
    if (expr.variable && expr.variable->contents && std::ranges::count(tables, expr.variable) == 0)
      tables.push_back(expr.variable);
  };
  for (const FunctionRef& function : called_functions(module)) visit_exprs(function->body, collect);
  visit_exprs(module.entry.body, collect);
  return tables;
}

std::vector<Location> call_chain(const Module& module, LocationId innermost) {
  std::vector<Location> chain;
  for (LocationId id = innermost; id != 0; id = chain.back().caller) chain.push_back(module.locations.at(id - 1));
  return chain;
}

std::string describe(const std::vector<Location>& chain, std::string_view severity, std::string_view text) {
  if (chain.empty()) return fmt::format("{}: {}", severity, text);
  const auto line = [](const Location& at, std::string_view kind, std::string_view what) {
    return fmt::format("{}:{}:{}: {}: {}", at.file, at.line, at.column, kind, what);
  };
  auto place = std::ranges::find(chain, false, &Location::in_library);
  if (place == chain.end()) place = chain.begin();
  std::string report = line(*place, severity, text);
  if (place != chain.begin()) {
    report += '\n' + line(chain.front(), "note", fmt::format("inside the call of '{}'", (place - 1)->function));
  }
  for (; place + 1 != chain.end(); ++place) {
    report +=
        '\n' + line(place[1], "note", fmt::format("in '{}', called from '{}'", place->function, place[1].function));
  }
  return report;
}

}  // namespace weft::ir
