#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "ir/names.hpp"
#include "ir/text/text.hpp"

namespace weft::ir {
namespace {

std::string quoted_text(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

bool is_text_keyword(std::string_view word) {
  const bool names_a_number = word.size() > 1 && word.find_first_of("iuf") == 0 &&
                              word.find_first_not_of("123468", 1) == std::string_view::npos;
  return word == "true" || word == "false" || word == "none" || word == "bool" || word.starts_with("vec") ||
         word.starts_with("mat") || names_a_number;
}

class TextWriter {
 public:
  std::string write(const Module& module) {
    std::string text;
    for (const Location& at : module.locations) {
      text += fmt::format("(at {} {} {} {} {} {:d})\n", file_number(at.file), at.line, at.column,
                          quoted_text(at.function), at.caller, at.in_library);
    }
    for (const Message& message : module.messages) {
      text += fmt::format("({} {}", message.is_failure ? "failure" : "print", quoted_text(message.text));
      for (const TypeRef value : message.values) text += ' ' + type(value);
      text += ")\n";
    }
    const auto add_binding = [&](const Variable& binding) {
      text += fmt::format("(binding {} {})\n", space(binding), global(binding));
    };
    for (const VariableRef& binding : module.bindings) add_binding(*binding);
    for (const AddedBinding& added : module.added_bindings) add_binding(*added.variable);
    if (module.workgroup_memory) {
      text += fmt::format("({} {})\n", module.zero_workgroup_memory ? "workgroup" : "workgroup_uninitialized",
                          global(*module.workgroup_memory));
    }
    if (module.stage != Stage::compute)
      text += fmt::format("(stage {})\n", stage_words.at(static_cast<std::size_t>(module.stage)));
    for (const std::vector<Port>* ports : {&module.inputs, &module.outputs}) {
      for (const Port& port : *ports) {
        text +=
            fmt::format("({} {} ({}) {})\n", space(*port.variable), port_words.at(static_cast<std::size_t>(port.kind)),
                        fmt::join(port.offsets, " "), global(*port.variable));
      }
    }
    if (module.needs_subgroup_runs) text += "(subgroup_runs)\n";
    for (const VariableRef& table : used_tables(module)) {
      text += fmt::format("(table {} {})\n", names_.add(table.get(), table->name), expr(*table->contents));
    }
    for (const FunctionRef& function : called_functions(module)) text += helper(*function);
    for (const auto& [overload, function] : module.implementations) {
      if (names_.has(function.get()))
        text += fmt::format("(implement {} {})\n", info(overload.op).name, names_.of(function.get()));
    }
    text += fmt::format("(kernel {} {} {})\n", module.entry.name, fmt::join(module.workgroup_size, " "),
                        block(module.entry.body, 1));
    return declarations_ + text;
  }

 private:
  static std::string_view space(const Variable& variable) {
    return space_words[static_cast<std::size_t>(variable.space)];
  }

  /// A binding's own name goes into errors and JSON, so it is kept where the text has to call it something else.
  std::string global(const Variable& variable) {
    const std::string name = names_.add(&variable, variable.name);
    return fmt::format("{} {}{}", name, type(variable.type),
                       name == variable.name ? "" : ' ' + quoted_text(variable.name));
  }

  std::size_t file_number(const std::string& file) {
    const auto [entry, is_new] = files_.try_emplace(file, files_.size());
    if (is_new) declarations_ += fmt::format("(file {})\n", quoted_text(file));
    return entry->second;
  }

  std::string type(TypeRef t) {
    if (t->kind == TypeKind::array) return fmt::format("(array {} {})", type(t->element), t->count);
    if (t->kind == TypeKind::texture || t->kind == TypeKind::sampler)
      return fmt::format("({} {} {})", short_name(t), t->count, t->format);
    if (t->kind != TypeKind::structure) return short_name(t);
    if (!struct_names_.has(t)) {
      std::string fields;
      for (const Field& field : t->fields)
        fields += fmt::format(" ({} {} {})", field.name, type(field.type), field.offset);
      declarations_ += fmt::format("(struct {} {}{})\n", struct_names_.add(t, t->name), t->size, fields);
    }
    return struct_names_.of(t);
  }

  std::string literal(const Expr& e) {
    const auto word = static_cast<u32>(e.words[0]);
    if (e.type == bool_type()) return word != 0 ? "true" : "false";
    if (e.type == u32_type()) return fmt::format("{}u", word);
    if (e.type == i32_type()) return fmt::format("{}i", static_cast<i32>(word));
    if (e.type == f32_type() && std::isnormal(std::bit_cast<f32>(word)))
      return fmt::format("{}f", std::bit_cast<f32>(word));
    auto last = e.words.end();
    while (last != e.words.begin() && last[-1] == 0) --last;
    return fmt::format("(constant {}{}{})", type(e.type), last == e.words.begin() ? "" : " ",
                       fmt::join(e.words.begin(), last, " "));
  }

  std::string expr(const Expr& e) {
    if (e.is_constant()) return literal(e);
    if (e.variable) return names_.of(e.variable.get());
    std::string text = fmt::format("({}", info(e.op).name);
    if (e.op == Op::construct || e.op == Op::convert || e.op == Op::bitcast) text += ' ' + type(e.type);
    if (e.function) text += ' ' + names_.of(e.function.get());
    for (const ExprRef& arg : e.args) text += ' ' + expr(*arg);
    for (const Word word : e.words) text += fmt::format(" {}", word);
    return text + ')';
  }

  std::string head(const Stmt& s) {
    const std::string value = s.value ? ' ' + expr(*s.value) : "";
    switch (s.kind) {
      case StmtKind::declare:
        return fmt::format("{} {}{}", space(*s.variable), names_.add(s.variable.get(), s.variable->name), value);
      case StmtKind::assign: return fmt::format("set {}{}", expr(*s.target), value);
      case StmtKind::evaluate: return "do" + value;
      case StmtKind::branch: return "if" + value;
      case StmtKind::loop:
        return fmt::format("{} {}{}", loop_words.at(static_cast<std::size_t>(s.unroll)), s.label, value);
      case StmtKind::switch_: return fmt::format("switch {}{}", s.label, value);
      case StmtKind::scope: return fmt::format("scope {}", s.label);
      case StmtKind::break_: return fmt::format("break {}", s.label);
      case StmtKind::return_: return "return" + value;
    }
    unexpected_stmt(s);
  }

  std::string block(const Block& statements, std::size_t depth) {
    const std::size_t mark = names_.open();
    std::string text = "(";
    for (const Stmt& s : statements) {
      text += '\n' + std::string(2 * depth, ' ') + '(';
      if (s.location != 0) text += fmt::format("@{} ", s.location);
      text += head(s);
      for (std::size_t i = 0; i < s.blocks.size(); ++i) {
        if (i < s.cases.size()) text += fmt::format(" (case {})", fmt::join(s.cases[i], " "));
        text += ' ' + block(s.blocks[i], depth + 1);
      }
      text += ')';
    }
    names_.close(mark);
    return text + ')';
  }

  std::string helper(const Function& function) {
    std::string text = fmt::format("(fn {} {}", names_.add(&function, function.name), type(function.result));
    const std::size_t mark = names_.open();
    for (const VariableRef& parameter : function.parameters) {
      text += fmt::format(" ({} {})", names_.add(parameter.get(), parameter->name), type(parameter->type));
    }
    text += fmt::format(" {})\n", block(function.body, 1));
    names_.close(mark);
    return text;
  }

  Names names_{[](std::string_view word) { return word == "true" || word == "false"; }};
  Names struct_names_{is_text_keyword};
  std::unordered_map<std::string, std::size_t> files_;
  std::string declarations_;
};

}  // namespace

std::string to_text(const Module& module) { return TextWriter().write(module); }

}  // namespace weft::ir
