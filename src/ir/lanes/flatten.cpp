// Inlines all calls, splits all values into scalars, and turns branches into masks and selects. The last is
// if-conversion (Allen, Kennedy, Porterfield and Warren, "Conversion of Control Dependence to Data Dependence", 1983).
#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "ir/lanes/flat_kernel.hpp"

namespace weft::ir {
namespace {

using FlatKind = FlatOp::Kind;

/// A value, as the operation that gives each of its scalars.
using Scalars = std::vector<u32>;

/// Appends the offset in words of each scalar of a type in memory.
void add_word_offsets(TypeRef type, u32 start, std::vector<u32>& offsets) {
  if (type->is_scalar()) offsets.push_back(start);
  for (u32 i = 0; i < type->part_count(); ++i)
    add_word_offsets(type->part(i), start + type->part_offset(i) / 4, offsets);
}

bool works_by_component(const Expr& expr) {
  using enum Op;
  constexpr std::array whole{normalize, cross, reflect, refract, face_forward, transpose};
  const Result result = info(expr.op).result;
  if (expr.op == convert) return true;
  return (result == Result::first || result == Result::widest || result == Result::product ||
          result == Result::bools) &&
         std::ranges::count(whole, expr.op) == 0;
}

class Flattener {
 public:
  explicit Flattener(const Module& module) : module_(module) {
    // A lane's register has 32 bits, and its addresses count words.
    if (uses_type(module, has_64_bits)) refuse("a number of 64 bits");
    for (const VariableRef& binding : module.bindings) {
      if (binding->type->contains(is_short_integer)) refuse("an integer of 8 or 16 bits in a binding");
    }
    run(module.entry.body);
  }

  std::vector<FlatOp> needed() {
    std::vector<bool> is_needed(ops_.size());
    for (std::size_t i = ops_.size(); i-- > 0;) {
      is_needed[i] = is_needed[i] || ops_[i].kind == FlatKind::store;
      for (const u32 arg : ops_[i].args) is_needed[arg] = is_needed[arg] || is_needed[i];
    }
    std::vector<FlatOp> kept;
    std::vector<u32> positions;
    for (FlatOp& op : ops_) {
      positions.push_back(static_cast<u32>(kept.size()));
      for (u32& arg : op.args) arg = positions[arg];
      if (is_needed[positions.size() - 1]) kept.push_back(std::move(op));
    }
    return kept;
  }

 private:
  /// The state of one call. `active` is the mask of the invocations that are at the current statement.
  struct Frame {
    u32 active;
    Scalars result{};
    std::map<Label, u32> break_masks{};
    u32 exits = 0;
  };

  [[noreturn]] void refuse(std::string_view what) const {
    fail("kernel '{}' was made at run time, and such a kernel cannot have {}", module_.entry.name, what);
  }

  u32 add(FlatOp op, bool may_share = true) {
    const auto next = static_cast<u32>(ops_.size());
    if (may_share) {
      if (const auto [known, is_new] = shared_.try_emplace(op, next); !is_new) return known->second;
    }
    ops_.push_back(std::move(op));
    return next;
  }

  u32 word(u32 value) { return add({FlatKind::constant, value}); }

  u32 scalar_op(Op op, TypeRef type, std::vector<u32> args) {
    std::vector<TypeRef> operands(args.size(), type);
    return add({FlatKind::compute, 0, std::move(args), op, result_type(op, type, type), std::move(operands)});
  }

  u32 mask_and(u32 a, u32 b) { return a == word(1) ? b : scalar_op(Op::bit_and, u32_type(), {a, b}); }
  u32 mask_or(u32 a, u32 b) { return scalar_op(Op::bit_or, u32_type(), {a, b}); }

  u32 select(u32 otherwise, u32 chosen, u32 condition) {
    return condition == word(1) || otherwise == chosen
               ? chosen
               : scalar_op(Op::select, u32_type(), {otherwise, chosen, condition});
  }

  u32 dot(const Scalars& a, const Scalars& b, TypeRef scalar = f32_type()) {
    u32 sum = scalar_op(Op::multiply, scalar, {a[0], b[0]});
    for (std::size_t i = 1; i < a.size(); ++i)
      sum = scalar_op(Op::add, scalar, {sum, scalar_op(Op::multiply, scalar, {a[i], b[i]})});
    return sum;
  }

  std::optional<u32> binding_of(const Expr& place) const {
    const auto found = std::ranges::find(module_.bindings, root(place), &VariableRef::get);
    if (found == module_.bindings.end()) return std::nullopt;
    return static_cast<u32>(found - module_.bindings.begin());
  }

  u32 address_of(const Expr& place) {
    if (place.op == Op::variable) return word(0);
    const u32 start = address_of(*place.args[0]);
    if (place.op == Op::member) return offset_by(start, word(place.args[0]->type->part_offset(place.position()) / 4));
    const u32 position = value_of(*place.args[1])[0];
    return offset_by(start, place.type->size == 4
                                ? position
                                : scalar_op(Op::multiply, u32_type(), {position, word(place.type->size / 4)}));
  }

  u32 offset_by(u32 address, u32 words) {
    return address == word(0) ? words : words == word(0) ? address : scalar_op(Op::add, u32_type(), {address, words});
  }

  Scalars addresses_of(const Expr& place) {
    Scalars addresses;
    add_word_offsets(place.type, 0, addresses);
    const u32 start = address_of(place);
    for (u32& address : addresses) address = offset_by(start, word(address));
    return addresses;
  }

  static Scalars part_of(const Scalars& whole, TypeRef type, u32 position) {
    const auto first = whole.begin() + type->part_word(position);
    return {first, first + type->part(position)->words};
  }

  Scalars indexed(const Scalars& whole, TypeRef type, u32 position) {
    Scalars item = part_of(whole, type, 0);
    for (u32 i = 1; i < type->count; ++i) {
      const u32 is_it = scalar_op(Op::equal, u32_type(), {position, word(i)});
      for (u32 k = 0; k < item.size(); ++k) item[k] = select(item[k], whole[type->part_word(i) + k], is_it);
    }
    return item;
  }

  Scalars called(const Function& function, const std::vector<Scalars>& args) {
    for (std::size_t i = 0; i < args.size(); ++i) locals_[function.parameters[i].get()] = args[i];
    Frame outer = std::exchange(frame_, {word(1)});
    run(function.body);
    return std::exchange(frame_, std::move(outer)).result;
  }

  /// Splits the common functions of whole vectors into scalar arithmetic, and returns nothing for any other operation.
  std::optional<Scalars> scalarized(const Expr& expr, const std::vector<Scalars>& args) {
    const auto of_floats = [&](Op op, std::vector<u32> given) { return scalar_op(op, f32_type(), std::move(given)); };
    Scalars a = args[0];
    switch (expr.op) {
      case Op::dot: return Scalars{dot(a, args[1], expr.type)};
      case Op::length: return Scalars{of_floats(Op::sqrt, {dot(a, a)})};
      case Op::normalize:
        for (u32& each : a) each = of_floats(Op::divide, {each, of_floats(Op::sqrt, {dot(args[0], args[0])})});
        return a;
      case Op::cross:
        for (u32 i = 0; i < 3; ++i) {
          const auto product = [&](u32 m, u32 n) {
            return of_floats(Op::multiply, {args[0][(i + m) % 3], args[1][(i + n) % 3]});
          };
          a[i] = of_floats(Op::subtract, {product(1, 2), product(2, 1)});
        }
        return a;
      default: return std::nullopt;
    }
  }

  Scalars computed(const Expr& expr, const std::vector<Scalars>& args) {
    if (std::optional<Scalars> result = scalarized(expr, args)) return *result;
    const auto is_matrix = [](const ExprRef& arg) { return arg->type->kind == TypeKind::matrix; };
    const bool by_component = works_by_component(expr) && std::ranges::none_of(expr.args, is_matrix);
    Scalars result;
    for (u32 i = 0; i < expr.type->words; ++i) {
      FlatOp op{FlatKind::compute, by_component ? 0 : i, {}, expr.op, by_component ? expr.type->scalar() : expr.type};
      for (std::size_t k = 0; k < args.size(); ++k) {
        op.operands.push_back(by_component ? expr.args[k]->type->scalar() : expr.args[k]->type);
        if (by_component) op.args.push_back(args[k][args[k].size() == 1 ? 0 : i]);
        if (!by_component) op.args.insert(op.args.end(), args[k].begin(), args[k].end());
      }
      result.push_back(expr.op == Op::select && by_component ? select(op.args[0], op.args[1], op.args[2]) : add(op));
    }
    return result;
  }

  Scalars value_of(const Expr& expr) {
    Scalars result;
    if (const std::optional<u32> binding = binding_of(expr)) {
      const bool is_shared = !root(expr)->is_mutable();
      for (const u32 address : addresses_of(expr))
        result.push_back(add({FlatKind::load, *binding, {address, is_shared ? word(1) : frame_.active}}, is_shared));
      return result;
    }
    if (expr.op == Op::size) return {add({FlatKind::size, *binding_of(*expr.args[0])})};
    if (expr.op == Op::global_id) return {add({FlatKind::id}), word(0), word(0)};
    if (info(expr.op).form >= Form::input || expr.op == Op::load4) refuse(info(expr.op).name);

    std::vector<Scalars> args;
    args.reserve(expr.args.size());
    for (const ExprRef& arg : expr.args) args.push_back(value_of(*arg));
    switch (expr.op) {
      case Op::variable:
        return expr.variable->contents ? value_of(*expr.variable->contents) : locals_.at(expr.variable.get());
      case Op::member: return part_of(args[0], expr.args[0]->type, expr.position());
      case Op::index: return indexed(args[0], expr.args[0]->type, args[1][0]);
      case Op::bitcast: return args[0];
      case Op::call: return called(*expr.function, args);
      case Op::constant:
      case Op::swizzle:
        for (const Word each : expr.words)
          result.push_back(expr.is_constant() ? word(static_cast<u32>(each)) : args[0][each]);
        return result;
      case Op::construct:
        for (const Scalars& part : args) result.insert(result.end(), part.begin(), part.end());
        result.resize(expr.type->words, result[0]);
        return result;
      default: return computed(expr, args);
    }
  }

  /// Returns where the first scalar of a place is held, among those of its local.
  u32* scalars_of(const Expr& place) {
    if (place.op == Op::index) refuse("a store to a local at an index that is not constant");
    if (place.op == Op::variable) return locals_.at(place.variable.get()).data();
    return scalars_of(*place.args[0]) + place.args[0]->type->part_word(place.position());
  }

  void run_assign(const Expr& target, const Scalars& value) {
    if (const std::optional<u32> binding = binding_of(target)) {
      const Scalars addresses = addresses_of(target);
      for (std::size_t i = 0; i < value.size(); ++i)
        add({FlatKind::store, *binding, {addresses[i], value[i], frame_.active}}, false);
      return;
    }
    // Only the invocations that declared a local can read it, so a store by all of those need not keep its old value.
    const auto declared = declaration_masks_.find(root(target));
    const u32 mask =
        declared != declaration_masks_.end() && declared->second == frame_.active ? word(1) : frame_.active;
    u32* const held = scalars_of(target);
    for (std::size_t i = 0; i < value.size(); ++i) held[i] = select(held[i], value[i], mask);
  }

  void run_branch(const Stmt& stmt) {
    const u32 condition = value_of(*stmt.value)[0];
    const u32 before = frame_.active;
    const u32 exits = frame_.exits;
    frame_.active = mask_and(before, condition);
    run(stmt.blocks[0]);
    const u32 through_first =
        std::exchange(frame_.active, mask_and(before, scalar_op(Op::bit_xor, u32_type(), {condition, word(1)})));
    run(stmt.blocks[1]);
    frame_.active = frame_.exits == exits ? before : mask_or(through_first, frame_.active);
  }

  void run_exit(const Stmt& stmt) {
    if (stmt.kind == StmtKind::break_)
      frame_.break_masks[stmt.label] = mask_or(frame_.break_masks.at(stmt.label), frame_.active);
    if (stmt.value) {
      Scalars value = value_of(*stmt.value);
      for (std::size_t i = 0; i < frame_.result.size(); ++i)
        value[i] = select(frame_.result[i], value[i], frame_.active);
      frame_.result = std::move(value);
    }
    frame_.active = word(0);
    ++frame_.exits;
  }

  void run(const Block& block) {
    for (const Stmt& stmt : block) {
      switch (stmt.kind) {
        case StmtKind::declare:
          locals_[stmt.variable.get()] = value_of(*stmt.value);
          declaration_masks_[stmt.variable.get()] = frame_.active;
          break;
        case StmtKind::assign: run_assign(*stmt.target, value_of(*stmt.value)); break;
        case StmtKind::branch: run_branch(stmt); break;
        case StmtKind::break_:
        case StmtKind::return_: run_exit(stmt); break;
        case StmtKind::scope:
          frame_.break_masks[stmt.label] = word(0);
          run(stmt.blocks[0]);
          if (frame_.break_masks[stmt.label] != word(0))
            frame_.active = mask_or(frame_.active, frame_.break_masks[stmt.label]);
          break;
        case StmtKind::loop:
        case StmtKind::switch_:
        case StmtKind::evaluate: refuse("a loop, a switch or an effect");
      }
    }
  }

  const Module& module_;
  std::vector<FlatOp> ops_;
  std::map<FlatOp, u32> shared_;
  std::map<const Variable*, Scalars> locals_;
  std::map<const Variable*, u32> declaration_masks_;  ///< The mask that was active where each local was declared.
  Frame frame_{word(1)};
};

}  // namespace

std::vector<FlatOp> flatten(const Module& module) { return Flattener(module).needed(); }

}  // namespace weft::ir
