#include "ir/messages.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/contract.hpp"
#include "base/fail.hpp"

namespace weft::ir {
namespace {

struct PrintArgument {
  const detail::PrintValue* value;
  std::set<const detail::PrintValue*>* used;
};

detail::PrintValue::Kind print_kind(TypeRef type) {
  using enum detail::PrintValue::Kind;
  if (type->of_bools()) return boolean;
  if (type->of_floats()) return is_double(type) ? double_precision : single_precision;
  if (type->of_integers()) return type->of_signed() ? signed_integer : unsigned_integer;
  internal_error("a message holds a value that cannot be printed");
}

}  // namespace
}  // namespace weft::ir

/// Applies a field's specification to a scalar, or to each component of a vector.
template <>
struct fmt::formatter<weft::ir::PrintArgument> {
  std::string field;

  format_parse_context::iterator parse(format_parse_context& context) {
    const auto* end = std::find(context.begin(), context.end(), '}');
    field = "{:" + std::string(context.begin(), end) + '}';
    return end;
  }

  format_context::iterator format(const weft::ir::PrintArgument& argument, format_context& context) const {
    const weft::detail::PrintValue& value = *argument.value;
    argument.used->insert(&value);
    using enum weft::detail::PrintValue::Kind;
    std::vector<std::string> parts;
    const auto add = [&](auto scalar) { parts.push_back(fmt::format(fmt::runtime(field), scalar)); };
    for (const weft::u64 word : std::span(value.words).first(value.count)) {
      if (value.kind == boolean) add(word != 0);
      if (value.kind == signed_integer) add(static_cast<weft::i64>(word));
      if (value.kind == unsigned_integer) add(word);
      if (value.kind == single_precision) add(std::bit_cast<float>(static_cast<weft::u32>(word)));
      if (value.kind == double_precision) add(std::bit_cast<double>(word));
    }
    return fmt::format_to(context.out(), fmt::runtime(value.count == 1 ? "{}" : "({})"), fmt::join(parts, ", "));
  }
};

namespace weft::ir {

std::string format_line(std::string_view format, std::span<const detail::PrintValue> values) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  std::set<const detail::PrintValue*> used;
  for (const detail::PrintValue& value : values) store.push_back(PrintArgument{&value, &used});
  std::string problem;
  try {
    std::string line = fmt::vformat(format, store);
    if (used.size() == values.size()) return line;
    problem = fmt::format("it uses {} of them{}", used.size(),
                          format.find('%') == std::string_view::npos ? "" : ", since % starts no field here");
  } catch (const fmt::format_error& error) {
    problem = error.what();
  }
  fail("the format {:?} does not fit the {} value(s) given to print: {}", format, values.size(), problem);
}

std::string format_line(const Message& message, const Word* words) {
  std::vector<detail::PrintValue> values;
  for (const TypeRef type : message.values) {
    detail::PrintValue& value = values.emplace_back();
    value.kind = print_kind(type);
    value.count = type->words;
    for (u32 i = 0; i < type->words; ++i) value.words[i] = static_cast<u64>(integer_value(type->scalar(), *words++));
  }
  return format_line(message.text, values);
}

std::string format_record(const Message& message, const u32* record) {
  std::vector<Word> words;
  for (const TypeRef type : message.values) {
    for (u32 i = 0; i < type->words; ++i) {
      words.push_back(*record++);
      if (has_64_bits(type)) words.back() |= Word{*record++} << 32;
    }
  }
  return format_line(message, words.data());
}

u32 value_words(const Message& message) {
  u32 words = 0;
  for (const TypeRef type : message.values) words += has_64_bits(type) ? 2 : type->words;
  return words;
}

Message loop_limit_failure() {
  return {true,
          "the software device allows a subgroup 65,535 rounds of loops in all, and cuts off the rest; use host or a "
          "GPU, or split the work over dispatches. The limit was reached"};
}

std::string_view undefined_text(Undefined kind) {
  switch (kind) {
    case Undefined::null_pointer: return "a null pointer is dereferenced";
    case Undefined::outside_object: return "a pointer is out of range for the object that it was taken from";
    case Undefined::outside_span: return "an index or a length is out of range for a std::span";
    case Undefined::no_value: return "a std::optional with no value is dereferenced";
    case Undefined::unreachable: return "code that is marked as unreachable is reached";
  }
  internal_error("there is no undefined behaviour of kind {}", static_cast<u32>(kind));
}

std::string assertion_text(std::string_view file, u32 line, std::string_view condition, std::string_view macro) {
  return fmt::format("{}:{}: {}({}) failed", file, line, macro, condition);
}

std::string invocation_place(Stage stage, std::array<u32, 3> id) {
  if (stage == Stage::vertex) return fmt::format("at vertex {} of instance {}", id[0], id[1]);
  if (stage == Stage::fragment) return fmt::format("at pixel ({}, {})", id[0], id[1]);
  return fmt::format("at global_id ({})", fmt::join(id, ", "));
}

std::string assertion_report(std::string_view text, std::string_view kernel, std::string_view place) {
  return fmt::format("{} in kernel '{}', {}", text, kernel, place);
}

}  // namespace weft::ir
