// Propagates constants and copies through the locals that are never assigned, and removes the branches that this
// decides and the code after an exit. The builders of expr.hpp fold the expressions as they are rebuilt.
#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

class Simplifier {
 public:
  explicit Simplifier(const Block& body) : written_(written_variables(body)) {}

  Block block(Block statements) {
    Block out;
    for (Stmt& stmt : statements) {
      const std::size_t before = out.size();
      statement(std::move(stmt), out);
      if (out.size() > before && (out.back().kind == StmtKind::break_ || out.back().kind == StmtKind::return_)) break;
    }
    return out;
  }

 private:
  void statement(Stmt stmt, Block& out) {
    if (stmt.value) stmt.value = substitute(stmt.value, known_);
    if (stmt.target) stmt.target = substitute(stmt.target, known_);
    if (stmt.kind == StmtKind::declare && propagate(*stmt.variable, stmt.value)) return;

    const std::optional<Word> decided = stmt.value ? scalar_value(stmt.value) : std::nullopt;
    if (decided && stmt.kind == StmtKind::loop && *decided == 0) return;
    if (decided && stmt.kind == StmtKind::branch) {
      append(out, block(std::move(stmt.blocks[*decided != 0 ? 0 : 1])));
      return;
    }
    if (decided && stmt.kind == StmtKind::switch_) {
      const auto chosen = std::ranges::find_if(
          stmt.cases, [&](const auto& values) { return std::ranges::count(values, *decided) != 0; });
      stmt = scope(stmt.label, std::move(stmt.blocks[static_cast<std::size_t>(chosen - stmt.cases.begin())]));
    }
    for (Block& inner : stmt.blocks) inner = block(std::move(inner));
    if (stmt.kind == StmtKind::scope) {
      Block& body = stmt.blocks[0];
      if (!body.empty() && body.back().kind == StmtKind::break_ && body.back().label == stmt.label) body.pop_back();
      if (!breaks_out_of(body, stmt.label)) {
        append(out, std::move(body));
        return;
      }
    }
    out.push_back(std::move(stmt));
  }

  /// Returns whether all uses of `variable` can take `value` in its place.
  bool propagate(Variable& variable, const ExprRef& value) {
    if (written_.contains(&variable)) return false;
    // An immutable array would be copied to memory for each index that is not constant.
    const bool has_array = variable.type->contains(TypeKind::array);
    if (variable.space == Space::var && !has_array) variable.space = Space::let;

    const bool is_copy = value->variable && value->variable->is_local() && !written_.contains(value->variable.get());
    if (is_copy && value->variable->space == Space::temporary && variable.space != Space::temporary) {
      value->variable->name = variable.name;
      value->variable->space = variable.space;
    }
    if (!is_copy && (has_array || !(value->is_constant() || info(value->op).form == Form::input))) return false;
    known_[&variable] = value;
    return true;
  }

  std::unordered_set<const Variable*> written_;
  Substitutions known_;
};

}  // namespace

void simplify(Module& module) {
  for (Block* body : bodies(module)) {
    // The copy keeps dropped variables alive, so that no new one takes an address that is still a key.
    *body = Simplifier(*body).block(*body);
  }
}

}  // namespace weft::ir
