#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

#include "base/fail.hpp"
#include "ir/text/text.hpp"
#include "ir/texture.hpp"

namespace weft::ir {
namespace {

/// An atom, or a list of nodes.
struct TextNode {
  std::string atom;
  std::vector<TextNode> items;

  const TextNode& operator[](std::size_t i) const {
    if (i >= items.size()) fail("IR text: a list is too short");
    return items[i];
  }
};

std::string take_string(std::string_view& text) {
  std::string value;
  std::size_t i = 1;
  for (; i < text.size() && text[i] != '"'; ++i) value += text[i] == '\\' ? text.at(++i) : text[i];
  text.remove_prefix(std::min(i + 1, text.size()));
  return value;
}

/// Reads up to the closing parenthesis, or to the end.
TextNode take_list(std::string_view& text) {
  TextNode list;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
    if (text.empty()) return list;
    if (text[0] == '"') {
      list.items.push_back({take_string(text), {}});
      continue;
    }
    const std::string_view token = text.substr(0, std::max<std::size_t>(1, text.find_first_of(" \n()")));
    text.remove_prefix(token.size());
    if (token == ")") return list;
    list.items.push_back(token == "(" ? take_list(text) : TextNode{std::string(token), {}});
  }
}

template <class T>
T parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) fail("IR text: `{}` is not a number", text);
  return value;
}

u32 number(const TextNode& node) { return parse_number<u32>(node.atom); }

std::vector<Word> numbers(const TextNode& list, std::size_t first) {
  std::vector<Word> values;
  for (std::size_t i = first; i < list.items.size(); ++i) values.push_back(parse_number<Word>(list[i].atom));
  return values;
}

Op operation(const TextNode& node) {
  const std::optional<Op> op = find_op(node.atom);
  if (!op) fail("IR text: `{}` is no operation", node.atom);
  return *op;
}

std::optional<Space> find_space(std::string_view word) {
  const auto* found = std::ranges::find(space_words, word);
  if (found == space_words.end()) return std::nullopt;
  return static_cast<Space>(found - space_words.begin());
}

template <class Enum>
Enum enumerator(std::span<const std::string_view> words, const TextNode& node) {
  const auto found = std::ranges::find(words, node.atom);
  if (found == words.end()) fail("IR text: `{}` is not a word for this place", node.atom);
  return static_cast<Enum>(found - words.begin());
}

template <class Value>
const Value& look_up(const std::map<std::string, Value>& known, const std::string& name) {
  const auto found = known.find(name);
  if (found == known.end()) fail("IR text: `{}` is not declared", name);
  return found->second;
}

class TextReader {
 public:
  TextReader() {
    std::vector<TypeRef> known{none_type(), atomic_type(i32_type()), atomic_type(u32_type())};
    std::vector<TypeRef> scalars{bool_type(), f16_type(), f32_type(), f64_type()};
    for (const u32 bytes : {1U, 2U, 4U, 8U})
      scalars.insert(scalars.end(), {integer_type(true, bytes), integer_type(false, bytes)});
    for (const TypeRef scalar : scalars) {
      known.insert(known.end(), {scalar, vector_type(scalar, 2), vector_type(scalar, 3), vector_type(scalar, 4)});
    }
    for (u32 shape = 0; shape < 9; ++shape) known.push_back(matrix_type(2 + shape / 3, 2 + shape % 3));
    for (const TypeRef t : known) types_[short_name(t)] = t;
  }

  Module read(std::string_view text) {
    for (const TextNode& item : take_list(text).items) declaration(item);
    return std::move(module_);
  }

 private:
  void declaration(const TextNode& n) {
    const std::string& word = n[0].atom;
    if (word == "file") {
      files_.push_back(n[1].atom);
    } else if (word == "at") {
      module_.locations.push_back(
          {files_.at(number(n[1])), number(n[2]), number(n[3]), n[4].atom, number(n[5]), number(n[6]) != 0});
    } else if (word == "struct") {
      std::vector<Field> fields;
      for (std::size_t i = 3; i < n.items.size(); ++i) fields.push_back({n[i][0].atom, type(n[i][1]), number(n[i][2])});
      types_[n[1].atom] = struct_type(n[1].atom, std::move(fields), number(n[2]));
    } else if (word == "print" || word == "failure") {
      Message& message = module_.messages.emplace_back(Message{word == "failure", n[1].atom});
      for (std::size_t i = 2; i < n.items.size(); ++i) message.values.push_back(type(n[i]));
    } else if (word == "binding") {
      const std::optional<Space> space = find_space(n[1].atom);
      if (!space) fail("IR text: `{}` is no address space", n[1].atom);
      module_.bindings.push_back(global(n, 2, *space));
    } else if (word == "workgroup" || word == "workgroup_uninitialized") {
      module_.workgroup_memory = global(n, 1, Space::workgroup);
      module_.zero_workgroup_memory = word == "workgroup";
    } else if (word == "stage") {
      module_.stage = enumerator<Stage>(stage_words, n[1]);
    } else if (word == "input" || word == "output") {
      Port port{global(n, 3, enumerator<Space>(space_words, n[0])), enumerator<Port::Kind>(port_words, n[1]), {}};
      std::ranges::transform(n[2].items, std::back_inserter(port.offsets), number);
      (word == "input" ? module_.inputs : module_.outputs).push_back(std::move(port));
    } else if (word == "subgroup_runs") {
      module_.needs_subgroup_runs = true;
    } else if (word == "table") {
      const ExprRef contents = expr(n[2]);
      add_variable(n[1].atom, contents->type, Space::table)->contents = contents;
    } else if (word == "fn") {
      helper(n);
    } else if (word == "implement") {
      const FunctionRef& function = look_up(functions_, n[2].atom);
      module_.implementations[{operation(n[1]), is_double(function->result)}] = function;
    } else if (word == "kernel") {
      module_.workgroup_size = {number(n[2]), number(n[3]), number(n[4])};
      module_.entry = {.name = n[1].atom, .body = block(n[5])};
    } else {
      fail("IR text: `{}` is no declaration", word);
    }
  }

  VariableRef add_variable(const std::string& name, TypeRef t, Space space) {
    return variables_[name] = make_variable(name, t, space);
  }

  VariableRef global(const TextNode& n, std::size_t name_at, Space space) {
    VariableRef variable = add_variable(n[name_at].atom, type(n[name_at + 1]), space);
    if (n.items.size() > name_at + 2) variable->name = n[name_at + 2].atom;
    return variable;
  }

  void helper(const TextNode& n) {
    auto function = std::make_shared<Function>(Function{.name = n[1].atom, .result = type(n[2])});
    for (std::size_t i = 3; i + 1 < n.items.size(); ++i)
      function->parameters.push_back(add_variable(n[i][0].atom, type(n[i][1]), Space::let));
    function->body = block(n.items.back());
    functions_[n[1].atom] = std::move(function);
  }

  TypeRef type(const TextNode& n) {
    if (!n.atom.empty()) return look_up(types_, n.atom);
    if (n[0].atom == "texture")
      return texture_type(static_cast<TextureDimension>(number(n[1])), static_cast<TextureFormat>(number(n[2])));
    return n[0].atom == "sampler" ? sampler_type(number(n[1]) != 0) : array_type(type(n[1]), number(n[2]));
  }

  ExprRef atom(const std::string& word) {
    if (word == "true" || word == "false") return bool_constant(word == "true");
    if (word[0] != '-' && (word[0] < '0' || word[0] > '9')) return use(look_up(variables_, word));
    const std::string_view digits(word.data(), word.size() - 1);
    if (word.back() == 'f') return constant(f32_type(), {std::bit_cast<u32>(parse_number<f32>(digits))});
    if (word.back() == 'i') return constant(i32_type(), {static_cast<u32>(parse_number<i32>(digits))});
    if (word.back() == 'u') return u32_constant(parse_number<u32>(digits));
    fail("IR text: the number `{}` does not end in f, i or u", word);
  }

  std::vector<ExprRef> exprs(const TextNode& list, std::size_t first) {
    std::vector<ExprRef> values;
    for (std::size_t i = first; i < list.items.size(); ++i) values.push_back(expr(list[i]));
    return values;
  }

  ExprRef expr(const TextNode& n) {
    if (!n.atom.empty()) return atom(n.atom);
    const Op op = operation(n[0]);
    switch (op) {
      case Op::constant: {
        std::vector<Word> words = numbers(n, 2);
        words.resize(type(n[1])->words);
        return constant(type(n[1]), std::move(words));
      }
      case Op::member: return member(expr(n[1]), number(n[2]));
      case Op::index: return index(expr(n[1]), expr(n[2]));
      case Op::swizzle: return swizzle(expr(n[1]), numbers(n, 2));
      case Op::construct: return construct(type(n[1]), exprs(n, 2));
      case Op::convert: return convert(type(n[1]), expr(n[2]));
      case Op::bitcast: return bitcast(type(n[1]), expr(n[2]));
      case Op::call: return call(look_up(functions_, n[1].atom), exprs(n, 2));
      default: return make(op, exprs(n, 1));
    }
  }

  Label label(const TextNode& n) {
    module_.last_label = std::max(module_.last_label, number(n));
    return number(n);
  }

  /// `at` is the position of the statement's keyword.
  Stmt stmt(const TextNode& n, std::size_t at) {
    const std::string& word = n[at].atom;
    if (word == "return") return make_return(n.items.size() > at + 1 ? expr(n[at + 1]) : nullptr);
    const TextNode& first = n[at + 1];
    if (word == "do") return evaluate(expr(first));
    if (word == "break") return make_break(label(first));
    const TextNode& second = n[at + 2];
    if (word == "set") return assign(expr(first), expr(second));
    if (word == "if") {
      // Names are declared as the text is read, so its parts are read in their order.
      const ExprRef condition = expr(first);
      Block if_true = block(second);
      return branch(condition, std::move(if_true), block(n[at + 3]));
    }
    if (word == "scope") return scope(label(first), block(second));

    const ExprRef value = expr(second);
    if (const std::optional<Space> space = find_space(word))
      return declare(add_variable(first.atom, value->type, *space), value);
    const auto* const loop_word = std::ranges::find(loop_words, word);
    if (word != "switch" && loop_word == loop_words.end()) fail("IR text: `{}` is no statement", word);
    Stmt result{.kind = word == "switch" ? StmtKind::switch_ : StmtKind::loop, .value = value, .label = label(first)};
    if (result.kind == StmtKind::loop) result.unroll = static_cast<Unroll>(loop_word - loop_words.begin());
    for (std::size_t i = at + 3; i < n.items.size(); ++i) {
      if (!n[i].items.empty() && n[i][0].atom == "case") {
        result.cases.push_back(numbers(n[i], 1));
      } else {
        result.blocks.push_back(block(n[i]));
      }
    }
    return result;
  }

  /// No name hides another, so a use means the latest declaration of its name.
  Block block(const TextNode& list) {
    Block statements;
    for (const TextNode& n : list.items) {
      const bool located = n[0].atom.starts_with('@');
      statements.push_back(stmt(n, located ? 1 : 0));
      if (located) statements.back().location = parse_number<u32>(std::string_view(n[0].atom).substr(1));
    }
    return statements;
  }

  Module module_;
  std::vector<std::string> files_;
  std::map<std::string, TypeRef> types_;
  std::map<std::string, VariableRef> variables_;
  std::map<std::string, FunctionRef> functions_;
};

}  // namespace

Module from_text(std::string_view text) { return TextReader().read(text); }

}  // namespace weft::ir
