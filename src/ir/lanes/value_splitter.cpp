#include "ir/lanes/value_splitter.hpp"

#include <algorithm>
#include <bit>

namespace weft::ir {
namespace {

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

Scalars part_of(const Scalars& whole, TypeRef type, u32 position) {
  const auto first = whole.begin() + type->part_word(position);
  return {first, first + type->part(position)->words};
}

}  // namespace

u32 ValueSplitter::add(FlatOp op, bool may_share) {
  const auto next = static_cast<u32>(ops_.size());
  if (may_share) {
    if (const auto [known, is_new] = shared_.try_emplace(op, next); !is_new) return known->second;
  }
  ops_.push_back(std::move(op));
  return next;
}

u32 ValueSplitter::scalar_op(Op op, TypeRef type, std::vector<u32> args) {
  std::vector<TypeRef> operands(args.size(), type);
  return add({FlatOp::Kind::compute, 0, std::move(args), op, result_type(op, type, type), std::move(operands)});
}

u32 ValueSplitter::select(u32 otherwise, u32 chosen, u32 condition) {
  return condition == all_lanes() || otherwise == chosen
             ? chosen
             : scalar_op(Op::select, u32_type(), {otherwise, chosen, condition});
}

u32 ValueSplitter::dot(const Scalars& a, const Scalars& b, TypeRef scalar) {
  u32 sum = scalar_op(Op::multiply, scalar, {a[0], b[0]});
  for (std::size_t i = 1; i < a.size(); ++i)
    sum = scalar_op(Op::add, scalar, {sum, scalar_op(Op::multiply, scalar, {a[i], b[i]})});
  return sum;
}

std::optional<u32> ValueSplitter::binding_of(const Expr& place) const {
  const auto found = std::ranges::find(module_.bindings, root(place), &VariableRef::get);
  if (found == module_.bindings.end()) return std::nullopt;
  return static_cast<u32>(found - module_.bindings.begin());
}

u32 ValueSplitter::address_of(const Expr& place) {
  if (place.op == Op::variable) return word(0);
  const u32 start = address_of(*place.args[0]);
  if (place.op == Op::member) return offset_by(start, word(place.args[0]->type->part_offset(place.position()) / 4));
  const u32 position = value_of(*place.args[1])[0];
  return offset_by(start, place.type->size == 4
                              ? position
                              : scalar_op(Op::multiply, u32_type(), {position, word(place.type->size / 4)}));
}

u32 ValueSplitter::offset_by(u32 address, u32 words) {
  return address == word(0) ? words : words == word(0) ? address : scalar_op(Op::add, u32_type(), {address, words});
}

std::vector<u32> ValueSplitter::word_offsets(TypeRef type) {
  std::vector<u32> offsets;
  add_word_offsets(type, 0, offsets);
  return offsets;
}

Scalars ValueSplitter::indexed(const Scalars& whole, TypeRef type, u32 position) {
  Scalars item = part_of(whole, type, 0);
  for (u32 i = 1; i < type->count; ++i) {
    const u32 is_it = scalar_op(Op::equal, u32_type(), {position, word(i)});
    for (u32 k = 0; k < item.size(); ++k) item[k] = select(item[k], whole[type->part_word(i) + k], is_it);
  }
  return item;
}

/// Splits the common functions of whole vectors into scalar arithmetic, and returns nothing for any other operation.
std::optional<Scalars> ValueSplitter::scalarized(const Expr& expr, const std::vector<Scalars>& args) {
  const auto of_floats = [&](Op op, std::vector<u32> given) { return scalar_op(op, f32_type(), std::move(given)); };
  // Halves round after each operation.
  if (is_half(expr.type->scalar()) && expr.op != Op::dot) return std::nullopt;
  Scalars a = args[0];
  switch (expr.op) {
    case Op::dot: return Scalars{dot(a, args[1], expr.type)};
    case Op::distance:
      for (std::size_t i = 0; i < a.size(); ++i) a[i] = of_floats(Op::subtract, {a[i], args[1][i]});
      [[fallthrough]];
    case Op::length: return Scalars{a.size() == 1 ? of_floats(Op::abs, a) : of_floats(Op::sqrt, {dot(a, a)})};
    case Op::all:
    case Op::any:
      for (const u32 each : std::span(a).subspan(1))
        a[0] = expr.op == Op::all ? mask_and(a[0], each) : mask_or(a[0], each);
      return Scalars{a[0]};
    case Op::normalize:
      for (u32& each : a) each = of_floats(Op::divide, {each, of_floats(Op::sqrt, {dot(args[0], args[0])})});
      return a;
    case Op::reflect: {
      const u32 twice = of_floats(Op::multiply, {word(std::bit_cast<u32>(2.0F)), dot(args[1], a)});
      for (std::size_t i = 0; i < a.size(); ++i)
        a[i] = of_floats(Op::subtract, {a[i], of_floats(Op::multiply, {twice, args[1][i]})});
      return a;
    }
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

Scalars ValueSplitter::computed(const Expr& expr, const std::vector<Scalars>& args) {
  if (std::optional<Scalars> result = scalarized(expr, args)) return *result;
  const auto is_matrix = [](const ExprRef& arg) { return arg->type->kind == TypeKind::matrix; };
  const bool by_component = works_by_component(expr) && std::ranges::none_of(expr.args, is_matrix);
  Scalars result;
  for (u32 i = 0; i < expr.type->words; ++i) {
    FlatOp op{FlatOp::Kind::compute, by_component ? 0 : i, {}, expr.op, by_component ? expr.type->scalar() : expr.type};
    for (std::size_t k = 0; k < args.size(); ++k) {
      op.operands.push_back(by_component ? expr.args[k]->type->scalar() : expr.args[k]->type);
      if (by_component) op.args.push_back(args[k][args[k].size() == 1 ? 0 : i]);
      if (!by_component) op.args.insert(op.args.end(), args[k].begin(), args[k].end());
    }
    result.push_back(expr.op == Op::select && by_component ? select(op.args[0], op.args[1], op.args[2]) : add(op));
  }
  return result;
}

std::vector<Scalars> ValueSplitter::operands_of(const Expr& expr) {
  std::vector<Scalars> args;
  args.reserve(expr.args.size());
  for (const ExprRef& arg : expr.args) args.push_back(value_of(*arg));
  return args;
}

Scalars ValueSplitter::value_of(const Expr& expr) {
  if (expr.op == Op::size) return {add({FlatOp::Kind::size, binding_of(*expr.args[0]).value()})};
  if (std::optional<Scalars> own = own_value_of(expr)) return std::move(*own);
  const std::vector<Scalars> args = operands_of(expr);
  Scalars result;
  switch (expr.op) {
    case Op::member: return part_of(args[0], expr.args[0]->type, expr.position());
    case Op::index: return indexed(args[0], expr.args[0]->type, args[1][0]);
    case Op::bitcast: return args[0];
    case Op::constant: add_constant(expr.type, expr.words.data(), result); return result;
    case Op::swizzle:
      for (const Word each : expr.words) result.push_back(args[0][each]);
      return result;
    case Op::construct:
      for (const Scalars& part : args) result.insert(result.end(), part.begin(), part.end());
      result.resize(expr.type->words, result[0]);
      return result;
    default: return computed(expr, args);
  }
}

void ValueSplitter::add_constant(TypeRef type, const Word* words, Scalars& value) {
  if (type->is_scalar()) value.push_back(word(static_cast<u32>(*words) * (type->of_bools() ? truth_ : 1)));
  for (u32 i = 0; i < type->part_count(); ++i) add_constant(type->part(i), words + type->part_word(i), value);
}

std::vector<FlatOp> ValueSplitter::kept(const std::vector<bool>& is_needed) {
  std::vector<FlatOp> needed;
  std::vector<u32> positions;
  for (FlatOp& op : ops_) {
    positions.push_back(static_cast<u32>(needed.size()));
    for (u32& arg : op.args) arg = positions[arg];
    if (is_needed[positions.size() - 1]) needed.push_back(std::move(op));
  }
  return needed;
}

}  // namespace weft::ir
