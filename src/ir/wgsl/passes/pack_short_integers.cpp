// Turns memory that holds integers of 8 or 16 bits into an array of words, with its C++ layout.
//
// A store to a part of a word clears and sets its bits with two atomic operations, so that invocations which write
// neighbouring bytes keep each other's. Neither operation disturbs a value that is already there, so several may even
// store the same one at once.
#include <algorithm>

#include "ir/memory_words.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/atomic_emulator.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/places.hpp"

namespace weft::ir {
namespace {

/// A value with more scalars than this moves in parts, and an array of them in a loop.
constexpr u32 most_scalars_at_once = 32;

/// A position in packed memory, `varying + fixed` bytes from its start.
struct BytePosition {
  ExprRef words;
  Arith varying = 0U;
  u32 fixed = 0;
  bool varies_by_words = true;  ///< `varying` is known to be a multiple of 4.

  BytePosition after(u32 bytes) const { return {words, varying, fixed + bytes, varies_by_words}; }

  BytePosition item(TypeRef type, const Arith& number) const {
    return {words, varying + number.as(u32_type()) * type->size, fixed, varies_by_words && type->size % 4 == 0};
  }

  BytePosition pinned(Block& before) const { return {words, repeatable(before, varying), fixed, varies_by_words}; }

  /// Returns the word that holds this byte. A uniform's words are in vectors of four.
  ExprRef word() const {
    const Arith number = (varying + fixed) >> 2;
    return words->type->element->is_vector() ? index(index(words, number >> 2), number & 3) : index(words, number);
  }

  Arith bit() const { return varies_by_words ? Arith(fixed % 4 * 8) : ((varying + fixed) & 3) * 8; }

  /// Returns the one or two words that hold a scalar.
  std::vector<ExprRef> words_of(TypeRef scalar) const {
    return has_64_bits(scalar) ? std::vector{word(), after(4).word()} : std::vector{word()};
  }
};

u32 mask_for(TypeRef scalar) { return scalar->size < 4 ? (1U << 8 * scalar->size) - 1 : ~0U; }

void store_masked(const ExprRef& word, const Arith& mask, const Arith& bits, Block& out) {
  if (scalar_value(mask) == ~0U) return out.push_back(assign(word, bits));
  const Arith given = repeatable(out, bits);
  out.push_back(evaluate(make(Op::atomic_and, {word, ~mask | given})));
  if (scalar_value(given) != 0U) out.push_back(evaluate(make(Op::atomic_or, {word, given})));
}

/// Stores a value whose place within its words is known, with one store for each word.
void store_by_words(const BytePosition& to, const ExprRef& value, Block& out) {
  struct Part {
    u32 mask = 0;
    Arith bits = 0U;
  };
  std::map<u32, Part> parts;
  const auto add_scalar = [&](const ExprRef& scalar, u32 offset) {
    for (const ExprRef& word : memory_words(scalar)) {
      Part& part = parts[offset / 4 * 4];
      part = {part.mask | mask_for(scalar->type) << offset % 4 * 8, part.bits | Arith(word) << offset % 4 * 8};
      offset += 4;
    }
  };
  for_each_scalar(value, add_scalar, to.fixed);
  for (const auto& [start, part] : parts) {
    // In a buffer, no other member lies in a value's padding.
    const bool is_own = root(*to.words)->is_buffer() && start >= to.fixed && start + 4 <= to.fixed + value->type->size;
    store_masked(BytePosition{to.words, to.varying, start}.word(), is_own ? ~0U : part.mask, part.bits, out);
  }
}

void store_by_scalars(const BytePosition& to, const ExprRef& value, Block& out) {
  for_each_scalar(value, [&](const ExprRef& scalar, u32 offset) {
    const BytePosition at = to.after(offset);
    const Arith bit = add_local(out, "bit", at.bit());
    store_masked(at.word(), mask_for(scalar->type) << bit, memory_words(scalar)[0] << bit, out);
  });
}

class Packer {
 public:
  Packer(Module& module, const Target& target) : module_(module), atomics_(module, target) {}

  void pack(VariableRef& variable) {
    const u32 size = variable->type->size;
    const TypeRef type = variable->space == Space::uniform ? array_type(vector_type(u32_type(), 4), (size + 15) / 16)
                                                           : array_type(u32_type(), (size + 3) / 4);
    variable = packed_[variable] = make_variable(variable->name, type, variable->space);
  }

  void run() {
    rewrite_stmts(module_.entry.body, [&](Stmt& stmt, Block& out) { statement(stmt, out); });
  }

 private:
  bool is_packed(const Expr& expr) const {
    return expr.op == Op::member || expr.op == Op::index ? is_packed(*expr.args[0]) : packed_.contains(expr.variable);
  }

  BytePosition position_of(const Expr& place, Block& before) {
    if (place.variable) return {use(packed_.at(place.variable))};
    const BytePosition whole = position_of(*place.args[0], before);
    if (place.op == Op::member) return whole.after(place.args[0]->type->part_offset(place.position()));
    return whole.item(place.type, lower(place.args[1], before)).pinned(before);
  }

  /// Calls `each` with every part of a large value, and with that part's position.
  void for_parts(const ExprRef& whole, const BytePosition& at, Block& out,
                 const std::function<void(const ExprRef&, const BytePosition&, Block&)>& each) {
    const TypeRef type = whole->type;
    if (type->kind == TypeKind::structure) {
      for (u32 i = 0; i < type->part_count(); ++i) each(member(whole, i), at.after(type->part_offset(i)), out);
      return;
    }
    const Arith i = add_local(out, "item", u32_constant(0), Space::var);
    Block body;
    each(index(whole, i), at.item(type->element, i).pinned(body), body);
    out.push_back(loop(module_.new_label(), i < type->count, std::move(body), {assign(i, i + 1)}));
  }

  ExprRef load(TypeRef type, const BytePosition& from, Block& before) {
    if (type->words <= most_scalars_at_once) {
      return from_scalars(type, [&](TypeRef scalar, u32 offset) {
        std::vector<ExprRef> words = from.after(offset).words_of(scalar);
        words[0] = words[0] >> from.after(offset).bit();
        return from_memory_words(scalar, words);
      });
    }
    ExprRef copy = add_local(before, "copy", zero(type), Space::var);
    for_parts(copy, from, before, [&](const ExprRef& part, const BytePosition& at, Block& out) {
      const ExprRef value = load(part->type, at, out);
      out.push_back(assign(part, value));
    });
    return copy;
  }

  void store(const BytePosition& to, const ExprRef& value, Block& out) {
    if (value->type->words <= most_scalars_at_once)
      return to.varies_by_words ? store_by_words(to, value, out) : store_by_scalars(to, value, out);
    for_parts(value, to, out,
              [&](const ExprRef& part, const BytePosition& at, Block& block) { store(at, part, block); });
  }

  ExprRef lower(const ExprRef& expr, Block& before) {
    if (is_packed(*expr)) return load(expr->type, position_of(*expr, before), before);
    if (expr->op == Op::size && is_packed(*expr->args[0])) {
      const Arith words = make(Op::size, {use(packed_.at(expr->args[0]->variable))});
      return words * 4 / expr->args[0]->type->element->size;
    }
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args) args.push_back(lower(arg, before));
    return args == expr->args ? expr : rebuild(*expr, std::move(args));
  }

  void effect_on_place(Stmt& stmt, Block& out) {
    const ExprRef effect = stmt.value;
    const TypeRef type = effect->args[0]->type;
    const BytePosition at = position_of(*effect->args[0], out);
    if (effect->op == Op::workgroup_uniform_load) {
      stmt.value = emulate_uniform_load(module_, [&] { return load(type, at, out); }, out);
      if (stmt.kind == StmtKind::declare) out.push_back(std::move(stmt));
      return;
    }
    std::vector<ExprRef> operands;
    for (const ExprRef& operand : std::span(effect->args).subspan(1)) operands.push_back(lower(operand, out));
    atomics_.lower(std::move(stmt), at.words_of(type), std::move(operands), out);
  }

  void statement(Stmt& stmt, Block& out) {
    if (stmt.target && is_packed(*stmt.target)) {
      const ExprRef value = repeatable(out, lower(stmt.value, out));
      return store(position_of(*stmt.target, out), value, out);
    }
    if (stmt.value && is_effect(stmt.value->op) && takes_place(stmt.value->op) && is_packed(*stmt.value->args[0]))
      return effect_on_place(stmt, out);
    lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block& before) { return lower(expr, before); });
    out.push_back(std::move(stmt));
  }

  Module& module_;
  AtomicEmulator atomics_;
  std::map<VariableRef, VariableRef> packed_;
};

/// Returns the most bytes that a type takes in WGSL with a word for each short integer and each `bool`.
u64 widened_bytes(TypeRef type) {
  if (type->is_scalar()) return is_half(type) ? 2 : std::max(type->size, 4U);
  if (type->element != nullptr) return widened_bytes(type->element) * (type->size / type->element->size);
  u64 bytes = type->size;
  for (const Field& field : type->fields) bytes += round_up(widened_bytes(field.type) - field.type->size, 16);
  return bytes;
}

/// Whether each scalar lies at a multiple of its size, or of a word. In a struct that C++ has packed, it may not.
bool is_aligned(TypeRef type, u32 offsets) {
  if (type->is_scalar()) return offsets % std::min(type->size, 4U) == 0;
  if (type->element != nullptr) return is_aligned(type->element, offsets | type->element->size);
  return std::ranges::all_of(type->fields,
                             [&](const Field& field) { return is_aligned(field.type, offsets | field.offset); });
}

}  // namespace

void pack_bindings(Module& module, const Target& target) {
  const auto needs_packing = [](const VariableRef& binding) {
    return binding->space != Space::constant && binding->type->contains(is_short_integer);
  };
  if (std::ranges::none_of(module.bindings, needs_packing)) return;
  Packer packer(module, target);
  for (VariableRef& binding : module.bindings) {
    if (needs_packing(binding)) packer.pack(binding);
  }
  packer.run();
}

void pack_workgroup_memory(Module& module, const Target& target) {
  if (!module.workgroup_memory) return;
  const TypeRef type = module.workgroup_memory->type;
  if (!type->contains(is_short_integer) || widened_bytes(type) <= target.workgroup_bytes || !is_aligned(type, 0))
    return;
  Packer packer(module, target);
  packer.pack(module.workgroup_memory);
  packer.run();
}

}  // namespace weft::ir
