#include "ir/wgsl/passes/word_pairs.hpp"

#include "ir/walk.hpp"

namespace weft::ir {
namespace {

TypeRef pair_type() { return vector_type(u32_type(), 2); }

Arith kept(Block& block, const char* name, const Arith& value) {
  return value.expr->is_constant() ? value.expr : add_local(block, name, value);
}

FunctionRef function_of(const char* name, TypeRef result) {
  return std::make_shared<Function>(Function{.name = name, .result = result});
}

ExprRef add_parameter(Function& function, const char* name, TypeRef type) {
  return use(function.parameters.emplace_back(make_variable(name, type, Space::let)));
}

/// These two give the bits that a shift by 0 to 31 moves out of a word, where they land in its neighbour.
Arith shifted_out_left(const Arith& word, const Arith& count) {
  if (!count.expr->is_constant()) return word >> 1 >> (31 - count);
  return scalar_value(count) == 0U ? Arith(0U) : word >> (32 - count);
}

Arith shifted_out_right(const Arith& word, const Arith& count) {
  if (!count.expr->is_constant()) return word << 1 << (31 - count);
  return scalar_value(count) == 0U ? Arith(0U) : word << (32 - count);
}

/// Most high words that are multiplied are zeros, from widening.
Arith times(const Arith& a, const Arith& b) {
  return scalar_value(a) == 0U || scalar_value(b) == 0U ? Arith(0U) : a * b;
}

/// Returns one digit of 16 bits of a long division: `(rest * 2^16 + next) / divisor`, where the divisor's top bit is
/// set and `rest` is below it. The estimate from the divisor's upper half is at most 2 too large.
Arith quotient_digit(const Arith& rest, const Arith& next, const Arith& divisor, Block& body) {
  const Arith estimate = kept(body, "estimate", rest / (divisor >> 16));
  const Arith needed = kept(body, "needed", estimate * (divisor & 0xffff));
  const Arith left = kept(body, "left", (rest - estimate * (divisor >> 16)) << 16 | next);
  return kept(body, "digit", estimate - (needed > left).then((needed - left > divisor).then(2, 1), 0U));
}

}  // namespace

WordPair WordPair::of(const ExprRef& vector, Block& before) {
  if (vector->op == Op::construct && vector->args.size() == 2)
    return {repeatable(before, vector->args[0]), repeatable(before, vector->args[1])};
  const ExprRef whole = repeatable(before, vector);
  return {member(whole, 0), member(whole, 1)};
}

ExprRef WordPair::joined() const { return construct(pair_type(), {low, high}); }

WordPair pair_sum(const WordPair& a, const WordPair& b, Block& before) {
  const Arith low = kept(before, "low", a.low + b.low);
  return {low, a.high + b.high + (low < a.low).as(u32_type())};
}

WordPair pair_difference(const WordPair& a, const WordPair& b) {
  return {a.low - b.low, a.high - b.high - (a.low < b.low).as(u32_type())};
}

WordPair negated_if(const Arith& condition, const WordPair& a, Block& before) {
  return WordPair::of(condition.then(pair_difference({0U, 0U}, a).joined(), a.joined()), before);
}

Arith pair_less(const WordPair& a, const WordPair& b, bool is_signed) {
  const TypeRef high = integer_type(is_signed, 4);
  return (a.high == b.high).then(a.low < b.low, a.high.as(high) < b.high.as(high));
}

WordPair pair_shifted_left(const WordPair& a, const Arith& count, Block& before) {
  const Arith within = kept(before, "shift", count & 31);
  const Arith low = kept(before, "low", a.low << within);
  const Arith is_far = count >= 32;
  return {is_far.then(0U, low), is_far.then(low, a.high << within | shifted_out_left(a.low, within))};
}

WordPair pair_shifted_right(const WordPair& a, const Arith& count, bool is_signed, Block& before) {
  const Arith within = kept(before, "shift", count & 31);
  const Arith top = a.high.as(integer_type(is_signed, 4));
  const Arith high = kept(before, "high", (top >> within).as(u32_type()));
  const Arith is_far = count >= 32;
  return {is_far.then(high, a.low >> within | shifted_out_right(a.high, within)),
          is_far.then(is_signed ? (top >> 31).as(u32_type()) : Arith(0U), high)};
}

/// The leading 32 bits round as the whole does, if their last one says whether any later bit is set.
Arith pair_as_float(const WordPair& a, Block& before) {
  const Arith zeros = kept(before, "zeros", make(Op::count_leading_zeros, {a.high}));
  const WordPair leading = pair_shifted_left(a, zeros, before);
  const Arith scale = bitcast(f32_type(), (127 + 32 - zeros) << 23);
  return (leading.high | (leading.low != 0U).as(u32_type())).as(f32_type()) * scale;
}

/// Each step is exact, since neither word has more significant bits than the float.
WordPair float_as_pair(const Arith& value, Block& before) {
  const Arith high = kept(before, "high", make(Op::trunc, {value * float_constant(f32_type(), 0x1p-32)}));
  const Arith low = value - high * float_constant(f32_type(), 0x1p32);
  return {kept(before, "low", low.as(u32_type())), high.as(u32_type())};
}

Arith PairFunctions::high_product(const Arith& a, const Arith& b) {
  if (!high_product_) {
    high_product_ = function_of("multiply_high", u32_type());
    Block& body = high_product_->body;
    const Arith x = add_parameter(*high_product_, "a", u32_type());
    const Arith y = add_parameter(*high_product_, "b", u32_type());
    const Arith middle = kept(body, "middle", (x >> 16) * (y & 0xffff) + ((x & 0xffff) * (y & 0xffff) >> 16));
    const Arith other = (x & 0xffff) * (y >> 16) + (middle & 0xffff);
    body.push_back(make_return((x >> 16) * (y >> 16) + (middle >> 16) + (other >> 16)));
  }
  return call(high_product_, {a, b});
}

WordPair PairFunctions::product(const WordPair& a, const WordPair& b) {
  return {a.low * b.low, high_product(a.low, b.low) + times(a.low, b.high) + times(a.high, b.low)};
}

/// Divides by a word that is above the dividend's high word, so that the quotient is one word.
Arith PairFunctions::short_quotient(const WordPair& a, const Arith& b) {
  if (!short_quotient_) {
    short_quotient_ = function_of("divide_by_word", u32_type());
    Block& body = short_quotient_->body;
    const WordPair dividend = WordPair::of(add_parameter(*short_quotient_, "a", pair_type()), body);
    const Arith given = add_parameter(*short_quotient_, "b", u32_type());
    const Arith shift = kept(body, "shift", make(Op::count_leading_zeros, {given}));
    const Arith divisor = kept(body, "divisor", given << shift);
    const Arith high = kept(body, "high", dividend.high << shift | shifted_out_left(dividend.low, shift));
    const Arith low = kept(body, "low", dividend.low << shift);
    const Arith first = quotient_digit(high, low >> 16, divisor, body);
    const Arith rest = kept(body, "rest", (high << 16 | low >> 16) - first * divisor);
    const Arith second = quotient_digit(rest, low & 0xffff, divisor, body);
    body.push_back(make_return(first << 16 | second));
  }
  return call(short_quotient_, {a.joined(), b});
}

FunctionRef PairFunctions::define_quotient() {
  FunctionRef function = function_of("divide_u64", pair_type());
  Block& body = function->body;
  const WordPair a = WordPair::of(add_parameter(*function, "a", pair_type()), body);
  const WordPair b = WordPair::of(add_parameter(*function, "b", pair_type()), body);
  body.push_back(branch((a.high | b.high) == 0U, {make_return(WordPair{a.low / b.low, 0U}.joined())}));
  const WordPair by_word{short_quotient({a.low, a.high % b.low}, b.low), a.high / b.low};
  body.push_back(branch(b.high == 0U, {make_return(by_word.joined())}));

  // Half of the dividend over the divisor's leading 32 bits gives the quotient, or 1 more.
  const Arith shift = kept(body, "shift", make(Op::count_leading_zeros, {b.high}));
  const Arith leading = b.high << shift | shifted_out_left(b.low, shift);
  const Arith estimate = short_quotient(pair_shifted_right(a, 1, false, body), leading) >> (31 - shift);
  const Arith least = kept(body, "least", Arith(make(Op::max, {estimate, u32_constant(1)})) - 1);
  const WordPair taken = WordPair::of(product({least, 0U}, b).joined(), body);
  const WordPair rest = WordPair::of(pair_difference(a, taken).joined(), body);
  body.push_back(make_return(WordPair{least + (!pair_less(rest, b, false)).as(u32_type()), 0U}.joined()));
  return function;
}

WordPair PairFunctions::quotient(const WordPair& a, const WordPair& b, Block& before) {
  if (!quotient_) quotient_ = define_quotient();
  return WordPair::of(call(quotient_, {a.joined(), b.joined()}), before);
}

}  // namespace weft::ir
