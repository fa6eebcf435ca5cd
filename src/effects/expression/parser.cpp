// One pass from text to IR: each part is checked and emitted as soon as it has been read.
#include <charconv>

#include "base/spelling.hpp"
#include "effects/expression/boundaries.hpp"
#include "effects/expression/extended_terms.hpp"
#include "effects/library/numbers.hpp"

namespace weft::effects {
namespace {

using TokenKind = Token::Kind;

/// The levels go from the loosest to the tightest. Unlike in C, comparisons bind less tightly than the operators on
/// bits.
const std::vector<Words> precedence{
    {"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">="}, {"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};

/// Returns the number that all of `text` spells, or nothing.
template <class Number, class... Base>
std::optional<Number> parsed(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Term read_number(const Token& token) {
  std::string_view text = token.text;
  const bool is_hex = text.starts_with("0x");
  const char suffix = text.back() == 'u' || text.back() == 'i' || (text.back() == 'f' && !is_hex) ? text.back() : '\0';
  if (suffix != 0) text.remove_suffix(1);
  std::optional<double> number = parsed<double>(text);
  if (is_hex) number = parsed<u32>(text.substr(2), 16);
  if (!number)
    fail_at(token.offset, "'{}' is not a number. A product needs its *, and values have no units", token.text);
  const Term term = number_term(*number, token.offset);
  return suffix == 0 ? term : Term{as_type(term, type_named(fmt::format("{}32", suffix))), token.offset};
}

Term read_hex_color(const Token& token) {
  const std::optional<u32> bits = parsed<u32>(token.text.substr(1), 16);
  const bool has_alpha = token.text.size() == 9;
  if (!bits || (token.text.size() != 7 && !has_alpha)) fail_at(token.offset, "a colour is #rrggbb or #rrggbbaa");
  const vec4f bytes = unpack4x8unorm(has_alpha ? *bits : *bits << 8);
  const vec4f color(from_srgb({bytes.w, bytes.z, bytes.y}), bytes.x);
  std::vector<ir::Word> words;
  for (u32 i = 0; i < (has_alpha ? 4U : 3U); ++i) words.push_back(std::bit_cast<u32>(color[i]));
  return {ir::constant(floats_type(has_alpha ? 4 : 3), words), token.offset};
}

Term swizzled(const Term& vector, std::string_view letters) {
  const std::string_view axes = letters.find_first_of("xyzw") == std::string_view::npos ? "rgba" : "xyzw";
  std::vector<u32> components;
  for (const char letter : letters) components.push_back(static_cast<u32>(axes.find(letter)));
  if (!vector.type()->is_vector() || components.size() > 4 || std::ranges::max(components) >= vector.type()->count)
    fail_at({}, "{} has no '{}'", name_of(vector.type()), letters);
  const Term picked{components.size() == 1 ? ir::member(vector.value, components[0])
                                           : ir::swizzle(vector.value, {components.begin(), components.end()})};
  return extend_swizzle(picked, vector, components);
}

ExprRef subscripted(const Term& whole, const Term& position) {
  const ExprRef index = position.type() == ir::i32_type() ? ir::convert(ir::u32_type(), position.value)
                                                          : as_type(position, ir::u32_type());
  if (whole.type()->is_scalar()) fail_at({}, "{} has no parts", name_of(whole.type()));
  const u32 last = whole.type()->count - 1;
  if (ir::scalar_value(index) > last)
    fail_at(position.offset, "the last index of {} is {}", name_of(whole.type()), last);
  ExprRef part = ir::member(whole.value, 0);
  for (u32 i = 1; i <= last; ++i)
    part = ir::make(Op::select,
                    {part, ir::member(whole.value, i), ir::make(Op::greater_equal, {index, ir::u32_constant(i)})});
  return part;
}

class Parser {
 public:
  Parser(const CompileRequest& request, Scope& scope)
      : formula_(request.formula),
        tokens_(split_tokens(request.formula.text)),
        scope_(scope),
        site_(hash_of(request.owner + request.key)) {}

  Term read_all() {
    Term term = read_choice();
    if (next().kind != TokenKind::end) fail_at(next().offset, "an operator is missing before '{}'", next().text);
    return term;
  }

 private:
  const Token& next() const { return tokens_[at_]; }
  const Token& take() { return tokens_[next().kind == TokenKind::end ? at_ : at_++]; }

  bool takes(std::string_view sign) {
    if (next().text != sign) return false;
    take();
    return true;
  }

  void expect(std::string_view sign) {
    if (!takes(sign)) fail_at(next().offset, "'{}' is missing here", sign);
  }

  /// Returns what `work` gives, as a term that starts at `start`. Errors with no offset of their own point at `token`.
  template <class Work>
  Term made(const Token& token, size_t start, const Work& work) {
    try {
      Term term{work()};
      term.offset = start;
      const auto is_not_finite = [](ir::Word word) { return !std::isfinite(ir::float_value(ir::f32_type(), word)); };
      if (term.value->is_constant() && term.type()->of_floats() &&
          std::ranges::any_of(term.value->words, is_not_finite))
        fail_at({}, "this gives no finite number");
      term.value = scope_.emit_let(term.value);
      return term;
    } catch (ExpressionError& found) {
      if (!found.offset) found.offset = token.offset;
      throw;
    }
  }

  template <class Read>
  Term nested(const Read& read) {
    constexpr u32 max_depth = 100;
    if (++depth_ > max_depth) fail_at(next().offset, "an expression nests {} deep at most", max_depth);
    Term term = read();
    --depth_;
    return term;
  }

  Term read_nested() {
    return nested([&] { return read_choice(); });
  }

  Term read_choice() {
    Term condition = read_infix(0);
    const Token& sign = next();
    if (!takes("?")) return condition;
    const Term if_true = read_nested();
    expect(":");
    const Term if_false = read_nested();
    return made(sign, condition.offset, [&] { return chosen(if_false, if_true, condition); });
  }

  Term chosen(const Term& if_false, const Term& if_true, const Term& condition) {
    return extend_choice(choose(if_false, if_true, condition), if_false, if_true, condition, scope_);
  }

  Term read_infix(size_t level) {
    if (level == precedence.size()) return read_prefix();
    Term left = read_infix(level + 1);
    while (std::ranges::count(precedence[level], next().text) != 0) {
      const Token& sign = take();
      const Term right = read_infix(level + 1);
      left = made(sign, left.offset, [&] {
        const Op op = *ir::find_op(sign.text);
        const Term result = apply_infix(sign.text, left, right);
        note_comparison(op, left, right, scope_);
        return extend_infix(result, op, left, right, scope_);
      });
    }
    return left;
  }

  Term read_prefix() {
    const Token& sign = next();
    if (!takes("-") && !takes("!") && !takes("~")) return read_postfix();
    const Term operand = nested([&] { return read_prefix(); });
    return made(sign, sign.offset, [&] { return extend_negation(apply_prefix(sign.text, operand), operand, scope_); });
  }

  Term read_postfix() {
    for (Term term = read_primary();;) {
      const Token& sign = next();
      if (takes(".")) {
        const Token& letters = take();
        if (letters.kind != TokenKind::name) fail_at(letters.offset, "components such as x or xz are missing here");
        term = made(letters, term.offset, [&] { return swizzled(term, letters.text); });
      } else if (takes("[")) {
        const Term position = read_nested();
        expect("]");
        term = made(sign, term.offset, [&] { return subscripted(term, position); });
      } else {
        return term;
      }
    }
  }

  Terms read_list(std::string_view end) {
    Terms terms;
    while (!takes(end)) {
      terms.push_back(read_nested());
      if (next().text != end && !takes(",")) fail_at(next().offset, "',' or '{}' is missing here", end);
    }
    return terms;
  }

  Term read_call(const Token& token, std::string_view name, Terms arguments) {
    if (name == "select" && arguments.size() == 3)
      return made(token, token.offset, [&] { return chosen(arguments[0], arguments[1], arguments[2]); });
    const Call call{name, std::move(arguments), scope_, site_ = hash32(site_ + 1)};
    return made(token, token.offset, [&] { return with_measure(extend_call({apply_function(call)}, call), call); });
  }

  Term read_sample(const Token& token) {
    const Token& map = take();
    if (map.kind != TokenKind::name) fail_at(map.offset, "sample takes the name of a map, and then a point");
    expect(",");
    const Term point = read_nested();
    expect(")");
    return made(token, token.offset, [&] {
      return Term{scope_.sample(std::string(map.text), as_type(point, floats_type(point.type()->words == 2 ? 2 : 3)))};
    });
  }

  /// A property or an attribute may be named `camera` too.
  bool is_camera(const std::string& name) const {
    return name == "camera" && std::ranges::count(scope_.names(), name) == 0;
  }

  Term read_name(const Token& token) {
    if (token.text == "sample" && takes("(")) return read_sample(token);
    if (takes("(")) return read_call(token, token.text, read_list(")"));
    if (token.text == "pi") return number_term(std::numbers::pi, token.offset);
    if (token.text == "true" || token.text == "false") return {ir::bool_constant(token.text == "true"), token.offset};
    std::string name(token.text);
    if ((name == "parent" || name == "contact" || name == "emitter" || name == "shape" || is_camera(name)) &&
        takes("."))
      name.append(".").append(take().text);
    if (const auto constant = formula_.constants.find(name); constant != formula_.constants.end()) {
      if (std::ranges::count(scope_.names(), name) != 0)
        fail_at(token.offset, "'{}' is a parameter, and has a meaning of its own here: rename the parameter", name);
      return number_term(constant->second, token.offset);
    }
    return made(token, token.offset, [&] {
      if (ExprRef value = scope_.find(name))
        return Term{.value = std::move(value), .extended = scope_.find_extended(name)};
      const std::vector<std::string> known = scope_.names();
      const Words words(known.begin(), known.end());
      const std::string_view meant = name == "t" ? std::string_view("time") : name;
      if (nearest(meant, words)) fail_at({}, "'{}' is not known here. {}", name, suggestion(meant, words));
      fail_at({}, "'{}' is not known here. A name may be {}", name, one_of(words));
    });
  }

  Term read_primary() {
    const Token& token = take();
    if (token.kind == TokenKind::number && next().kind == TokenKind::name)
      fail_at(next().offset, "an operator is missing before '{}', or it is a unit, which an expression cannot have",
              next().text);
    if (token.kind == TokenKind::number) return read_number(token);
    if (token.kind == TokenKind::color) return read_hex_color(token);
    if (token.kind == TokenKind::name) return read_name(token);
    if (token.text == "[") {
      Terms parts = read_list("]");
      u32 count = 0;
      for (const Term& part : parts) count += part.type()->words;
      if (count < 2 || count > 4) fail_at(token.offset, "a vector has 2 to 4 components, and this has {}", count);
      return read_call(token, fmt::format("vec{}f", count), std::move(parts));
    }
    if (token.text != "(") fail_at(token.offset, "a value is missing here");
    Term inner = read_nested();
    expect(")");
    inner.offset = token.offset;
    return inner;
  }

  const Formula& formula_;
  std::vector<Token> tokens_;
  Scope& scope_;
  u32 site_;
  size_t at_ = 0;
  u32 depth_ = 0;
};

/// Returns the part of the text around `offset`, with a mark under that place.
std::string excerpt(std::string_view text, size_t offset) {
  constexpr size_t reach = 60;
  const size_t start = offset - std::min(offset, reach);
  std::string shown(text.substr(start, 2 * reach));
  for (char& c : shown) c = c == '\n' || c == '\t' || c == '\r' ? ' ' : c < ' ' || c > '~' ? '?' : c;
  return fmt::format("\n  {}\n  {:>{}}", shown, '^', offset - start + 1);
}

}  // namespace

CompiledExpr compile(const CompileRequest& request, Scope& scope) {
  try {
    const Term term = Parser(request, scope).read_all();
    if (request.needs_direction && term.type()->is_scalar() && term.number != 0.0)
      fail_at(term.offset, "this is one number, and must be a vector, such as [0, -1, 0]");
    if (request.is_color && (term.type() == floats_type(3) || term.type() == ir::f32_type()))
      return {ir::construct(request.type, {as_type(term, floats_type(3)), f32_constant(1)})};
    return {as_type(term, request.type), term.type() == request.type ? term.extended : Extended()};
  } catch (const ExpressionError& found) {
    const size_t offset = found.offset.value_or(0);
    std::string_view problem = found.what();
    while (problem.ends_with(' ') || problem.ends_with('.')) problem.remove_suffix(1);
    const Formula& formula = request.formula;
    refuse_input(formula.place.empty() ? request.owner : formula.place, "{}, column {}: {}{}", request.key, offset + 1,
                 problem, excerpt(formula.text, offset));
  }
}

}  // namespace weft::effects
