#include "ir/cancellation/symbolic_values.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::ir {
namespace {

/// Code that recovers a rounding error does so within a few operations. So a term that lies deeper in a sum is
/// forgotten, and so are the deepest if there are too many. That bounds the time of the analysis.
constexpr u32 deepest_term = 4;
constexpr std::size_t most_terms = 48;

u32 code_of(Op op) { return static_cast<u32>(op); }

/// Returns the terms of a new value, whose `sources` lie `depth` operations below it.
std::vector<Term> terms_for(u32 number, const std::vector<SymbolicValue*>& sources, u32 depth) {
  std::vector<Term> terms{{.origin = number}};
  for (const SymbolicValue* source : sources) {
    for (Term term : source->terms) {
      term.depth += depth;
      if (term.depth <= deepest_term) terms.push_back(term);
    }
  }
  std::sort(terms.begin(), terms.end());
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  terms.resize(std::min(terms.size(), most_terms));
  return terms;
}

/// Returns the term that stands for the value itself. A phi has several at depth 0, of which its own is the newest.
Term own_term(const SymbolicValue& value) {
  WEFT_EXPECTS(!value.terms.empty());
  return *std::find_if(value.terms.rbegin(), value.terms.rend(), [](const Term& term) { return term.depth == 0; });
}

}  // namespace

using Ref = SymbolicValues::Ref;

u32 SymbolicValues::number_for(std::vector<u32> key) {
  u32& number = numbers_[std::move(key)];
  if (number == 0) number = ++last_number_;
  return number;
}

Ref SymbolicValues::leaf(u32 number, bool is_negative) {
  return add({.number = is_negative ? number_for({code_of(Op::negate), number}) : number,
              .terms = {{.origin = number, .is_negative = is_negative}}});
}

Ref SymbolicValues::unknown() { return leaf(++last_number_); }

Ref SymbolicValues::scalar_constant(TypeRef type, Word word) {
  const Word sign_bit = Word{1} << (is_double(type) ? 63 : 31);
  const bool is_negative = type->of_floats() && word >= sign_bit;
  const Word magnitude = is_negative ? word - sign_bit : word;
  Ref value = leaf(number_for({code_of(Op::constant), u32{type->of_floats()}, static_cast<u32>(magnitude),
                               static_cast<u32>(magnitude >> 32)}),
                   is_negative);
  value->is_constant = true;
  if (magnitude == 0) value->terms.clear();
  return value;
}

Ref SymbolicValues::result_of(const Expr& node, const std::vector<Ref>& operands) {
  std::vector<u32> key{code_of(node.op), static_cast<u32>(node.type->scalar()->kind), node.type->scalar()->size};
  for (const SymbolicValue* operand : operands) key.push_back(operand->number);
  return leaf(number_for(std::move(key)));
}

Ref SymbolicValues::composite(const std::vector<Ref>& parts) {
  std::vector<u32> key{code_of(Op::construct)};
  SymbolicValue whole;
  for (u32 i = 0; i < parts.size(); ++i) {
    key.push_back(parts[i]->number);
    whole.parts[position(i)->number] = parts[i];
  }
  whole.number = number_for(std::move(key));
  return add(std::move(whole));
}

Ref SymbolicValues::part(Ref whole, Ref position) {
  Ref& found = whole->parts[position->number];
  if (found != nullptr) return found;
  if (whole->sources.empty()) return found = leaf(number_for({code_of(Op::index), whole->number, position->number}));
  std::vector<Ref> options;
  for (Ref source : whole->sources) options.push_back(part(source, position));
  return found = phi(std::move(options));
}

Ref SymbolicValues::with_part(Ref whole, Ref position, Ref part) {
  return add({.number = ++last_number_, .sources = {whole}, .parts = {{position->number, part}}});
}

Ref SymbolicValues::phi(std::vector<Ref> options) {
  WEFT_EXPECTS(!options.empty());
  options.erase(std::unique(options.begin(), options.end()), options.end());
  if (options.size() == 1) return options[0];
  const u32 number = ++last_number_;
  SymbolicValue joined{.number = number, .terms = terms_for(number, options, 0)};
  for (const SymbolicValue* option : options) {
    joined.is_compensated = joined.is_compensated || option->is_compensated;
    if (option->narrowing != nullptr) joined.narrowing = option->narrowing;
  }
  joined.sources = std::move(options);
  return add(std::move(joined));
}

Ref SymbolicValues::negated(Ref value) {
  SymbolicValue result{.number = number_for({code_of(Op::negate), value->number}),
                       .terms = value->terms,
                       .sources = {value},
                       .is_product = value->is_product,
                       .is_compensated = value->is_compensated};
  for (Term& term : result.terms) term.is_negative = !term.is_negative;
  return add(std::move(result));
}

/// Looks for what a driver's algebra would take out of `a + b`, and marks the operations that it has come through:
///  - One operand, of which the other holds the opposite, as in `(s + y) - s`.
///  - A product and its opposite, of which only one may be rounded, as in `fma(x, x, -(x * x))`.
///  - Two multiples of one value, as in the reduction `x - k * high - k * low`.
bool SymbolicValues::mark_cancellation(Ref a, Ref b) {
  std::unordered_set<u32> origins;
  for (const Term& first : a->terms) {
    for (const Term& second : b->terms) {
      if (first.origin != second.origin) continue;
      const bool is_held = (first.depth == 0) != (second.depth == 0) || (a->is_product && b->is_product);
      const bool are_multiples = first.is_scaled && second.is_scaled && std::min(first.depth, second.depth) == 1;
      if ((is_held && first.is_negative != second.is_negative) || are_multiples) origins.insert(first.origin);
    }
  }
  if (origins.empty()) return false;
  std::unordered_set<Ref> seen;
  for (std::vector<Ref> pending{a, b}; !pending.empty();) {
    Ref value = pending.back();
    pending.pop_back();
    const auto cancels = [&](const Term& term) { return origins.contains(term.origin); };
    if (std::none_of(value->terms.begin(), value->terms.end(), cancels) || !seen.insert(value).second) continue;
    sensitive_.insert(value->node);
    pending.insert(pending.end(), value->sources.begin(), value->sources.end());
  }
  return true;
}

Ref SymbolicValues::sum(const Expr& node, Ref a, Ref b) {
  const bool is_compensated = mark_cancellation(a, b) || a->is_compensated || b->is_compensated;
  if (is_compensated) sensitive_.insert(&node);
  const u32 number = number_for({code_of(Op::add), std::min(a->number, b->number), std::max(a->number, b->number)});
  return add({.number = number,
              .terms = terms_for(number, {a, b}, 1),
              .node = &node,
              .sources = {a, b},
              .is_compensated = is_compensated});
}

Ref SymbolicValues::product(const Expr& node, Ref a, Ref b) {
  if (a->is_constant) std::swap(a, b);
  if (a->terms.empty() || b->terms.empty()) return unknown();  // A factor with no terms is zero.
  const Term first = own_term(*a);
  const Term second = own_term(*b);
  const auto [low, high] = std::minmax(first.origin, second.origin);
  Ref result = leaf(number_for({code_of(Op::multiply), low, high}), first.is_negative != second.is_negative);
  result->is_product = true;
  if (b->is_constant) {
    result->terms.push_back({1, first.origin, first.is_negative != second.is_negative, true});
    result->node = &node;
  }
  // A product of two compensated values is taken for a partial product of two numbers that were split into halves.
  result->is_compensated = a->is_compensated && b->is_compensated;
  return result;
}

Ref SymbolicValues::converted(const Expr& node, Ref value) {
  // NVIDIA's driver drops the rounding of a float that is narrowed and widened again.
  Ref result = result_of(node, {value});
  if (!node.type->of_floats()) return result;
  if (node.type->scalar()->size > node.args[0]->type->scalar()->size) {
    sensitive_.insert(value->narrowing);
  } else {
    result->narrowing = &node;
  }
  return result;
}

void SymbolicValues::compare(const Expr& node, Ref a, Ref b) {
  if (mark_cancellation(a, negated(b))) sensitive_.insert(&node);
}

}  // namespace weft::ir
