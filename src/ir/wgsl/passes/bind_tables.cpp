// Moves large constant tables out of the shader and into one buffer, with a word for each scalar. In a
// table that has scalars of 64 bits, each scalar takes two.
//
// Some drivers have each invocation fill a table in WGSL text afresh. lavapipe takes 19 s to compile one of 1024 words,
// and fails on 65,536.
#include <algorithm>
#include <map>

#include "base/contract.hpp"
#include "ir/memory_words.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

constexpr u32 most_words_in_text = 64;

/// Returns the contents of a large table, or a large constant itself, and otherwise null. A constant of zeros stays,
/// because WGSL has a short spelling for it.
ExprRef large_contents(const ExprRef& expr) {
  const ExprRef& contents = expr->variable ? expr->variable->contents : expr;
  const bool is_large = contents && contents->is_constant() && contents->words.size() > most_words_in_text &&
                        (expr->variable || std::ranges::any_of(contents->words, [](Word word) { return word != 0; }));
  return is_large ? contents : nullptr;
}

u32 storage_bindings_in_use(const Module& module) {
  std::unordered_set<const Variable*> used;
  visit_exprs(module.entry.body, [&](const Expr& expr) {
    if (expr.variable && expr.variable->is_buffer()) used.insert(expr.variable.get());
  });
  return static_cast<u32>(used.size());
}

class TableBinder {
 public:
  explicit TableBinder(Module& module) : module_(module) {}

  const VariableRef buffer = make_variable("weft_tables", array_type(u32_type(), 0), Space::storage);

  ExprRef lower(const ExprRef& expr, Block& before) {
    if (const std::optional<Cursor> start = start_of(expr, before))
      return load(expr->type, start->fixed(before), before);
    if (expr->args.empty()) return expr;
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args) args.push_back(lower(arg, before));
    return args == expr->args ? expr : rebuild(*expr, std::move(args));
  }

 private:
  /// A place in the buffer.
  struct Cursor {
    ExprRef word;
    u32 scalar_words;

    Cursor after(const ExprRef& scalars) const {
      return {make(Op::add, {word, make(Op::multiply, {scalars, u32_constant(scalar_words)})}), scalar_words};
    }
    Cursor part(TypeRef whole, u32 position) const { return after(u32_constant(whole->part_word(position))); }
    Cursor item(TypeRef type, const ExprRef& position) const {
      return after(make(Op::multiply, {convert(u32_type(), position), u32_constant(type->words)}));
    }
    Cursor fixed(Block& before) const { return {repeatable(before, word), scalar_words}; }
  };

  Cursor add_table(const ExprRef& contents) {
    const bool is_wide = contents->type->contains(has_64_bits);
    std::vector<u32>& words = module_.table_words;
    const auto [entry, is_new] = starts_.try_emplace(contents, static_cast<u32>(words.size()));
    for (std::size_t i = 0; is_new && i < contents->words.size(); ++i) {
      words.push_back(static_cast<u32>(contents->words[i]));
      if (is_wide) words.push_back(static_cast<u32>(contents->words[i] >> 32));
    }
    return {u32_constant(entry->second), is_wide ? 2U : 1U};
  }

  /// Returns where a place starts in the buffer, or nothing if it is not in a large table.
  std::optional<Cursor> start_of(const ExprRef& place, Block& before) {
    if (const ExprRef contents = large_contents(place)) return add_table(contents);
    if (place->op != Op::member && place->op != Op::index) return std::nullopt;
    const std::optional<Cursor> start = start_of(place->args[0], before);
    if (!start) return std::nullopt;
    if (place->op == Op::member) return start->part(place->args[0]->type, place->position());
    return start->item(place->type, lower(place->args[1], before));
  }

  ExprRef load_scalar(TypeRef type, const ExprRef& start) const {
    const ExprRef word = index(use(buffer), start);
    if (!has_64_bits(type)) return convert(type, type->of_floats() ? bitcast(f32_type(), word) : word);
    return from_memory_words(type, std::array{word, index(use(buffer), make(Op::add, {start, u32_constant(1)}))});
  }

  ExprRef load(TypeRef type, const Cursor& start, Block& before) {
    if (type->is_scalar()) return load_scalar(type, start.word);
    if (type->kind != TypeKind::array || type->words <= most_words_in_text) {
      std::vector<ExprRef> parts;
      for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(load(type->part(i), start.part(type, i), before));
      return construct(type, std::move(parts));
    }
    const ExprRef items = add_local(before, "items", zero(type), Space::var);
    const ExprRef i = add_local(before, "item", u32_constant(0), Space::var);
    Block body;
    const ExprRef item = load(type->element, start.item(type->element, i), body);
    body.push_back(assign(index(items, i), item));
    before.push_back(loop(module_.new_label(), make(Op::less, {i, u32_constant(type->count)}), std::move(body),
                          {assign(i, make(Op::add, {i, u32_constant(1)}))}));
    return items;
  }

  Module& module_;
  std::map<ExprRef, u32> starts_;
};

}  // namespace

void bind_tables(Module& module, const Target& target) {
  WEFT_EXPECTS(module.table_words.empty());
  if (storage_bindings_in_use(module) >= target.storage_bindings) return;
  TableBinder binder(module);
  for (Block* body : bodies(module)) {
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block& before) { return binder.lower(expr, before); });
      out.push_back(std::move(stmt));
    });
  }
  if (!module.table_words.empty()) module.added_bindings.push_back({binder.buffer, Role::tables});
}

}  // namespace weft::ir
