// Turns `print` and failed assertions into atomic writes to the log, whose layout messages.hpp gives. A line reserves
// its words with an atomic sum, and only the first assertion that fails is recorded.
#include "ir/memory_words.hpp"
#include "ir/messages.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

void append_words(const ExprRef& scalar, std::vector<ExprRef>& record) {
  for (const ExprRef& word : memory_words(scalar)) record.push_back(word);
}

ExprRef pixel_of(const Module& module) {
  return convert(vector_type(u32_type(), 3), swizzle(use(module.inputs[0].variable), {0, 1, 1}));
}

struct LogWriter {
  ExprRef log;
  ExprRef invocation;  ///< The three words that say where an assertion failed.

  ExprRef word(u32 position) const { return index(log, u32_constant(position)); }
  Stmt store(const ExprRef& position, const ExprRef& value) const {
    return evaluate(make(Op::atomic_store, {index(log, position), value}));
  }

  void failure(u32 number, Block& out) const {
    Block report{store(u32_constant(log_word::failure), u32_constant(number))};
    for (u32 axis = 0; axis < 3; ++axis)
      report.push_back(store(u32_constant(log_word::failure_id + axis), member(invocation, axis)));
    const ExprRef failed =
        add_local(out, "failed", make(Op::atomic_exchange, {word(log_word::failed), u32_constant(1)}));
    out.push_back(branch(make(Op::equal, {failed, u32_constant(0)}), std::move(report)));
  }

  void line(u32 number, std::span<const ExprRef> values, Block& out) const {
    std::vector<ExprRef> record{u32_constant(number)};
    for (const ExprRef& each : values) {
      const ExprRef value = repeatable(out, each);
      for (u32 i = 0; i < value->type->words; ++i) {
        const ExprRef scalar = value->type->is_scalar() ? value : member(value, i);
        append_words(is_half(scalar->type) ? convert(f32_type(), scalar) : scalar, record);
      }
    }
    const auto length = static_cast<u32>(record.size());
    const auto plus = [](const ExprRef& base, u32 offset) { return make(Op::add, {base, u32_constant(offset)}); };
    const ExprRef capacity = make(Op::size, {log});
    const Stmt drop = evaluate(make(Op::atomic_add, {word(log_word::dropped), u32_constant(1)}));

    Block reserve;
    const ExprRef start =
        add_local(reserve, "start", make(Op::atomic_add, {word(log_word::used), u32_constant(length)}));
    Block write;
    for (u32 i = 0; i < length; ++i) write.push_back(store(plus(start, log_word::records + i), record[i]));
    const ExprRef first = plus(start, log_word::records);
    Block overflow{drop, branch(make(Op::less, {first, capacity}), {store(first, u32_constant(0))})};
    reserve.push_back(branch(make(Op::less_equal, {plus(start, log_word::records + length), capacity}),
                             std::move(write), std::move(overflow)));

    // Looking before reserving keeps the counter from wrapping round when billions of lines are printed.
    const ExprRef used = add_local(out, "used", make(Op::atomic_load, {word(log_word::used)}));
    out.push_back(branch(make(Op::less, {used, capacity}), std::move(reserve), {drop}));
  }
};

}  // namespace

void lower_messages(Module& module, const Target& target) {
  if (module.messages.empty()) return;
  const VariableRef log = make_variable("weft_log", array_type(u32_type(), 0), Space::mut_storage);
  module.added_bindings.push_back({log, Role::log});
  const LogWriter writer{use(log), module.stage == Stage::fragment ? pixel_of(module) : make(Op::global_id)};
  rewrite_stmts(module.entry.body, [&](Stmt& stmt, Block& out) {
    if (!stmt.value || stmt.value->op != Op::message) {
      out.push_back(std::move(stmt));
      return;
    }
    if (module.stage == Stage::vertex) return;  // WebGPU lets no vertex shader write to a buffer.
    const auto own_number = static_cast<u32>(stmt.value->args[0]->words[0]);
    const u32 number = target.first_message + own_number + 1;
    if (module.messages.at(own_number).is_failure) {
      writer.failure(number, out);
    } else {
      writer.line(number, std::span(stmt.value->args).subspan(1), out);
    }
  });
}

}  // namespace weft::ir
