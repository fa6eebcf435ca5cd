#include "ir/checked/interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

#include "base/contract.hpp"
#include "ir/messages.hpp"
#include "weft/error.hpp"

namespace weft::ir {
namespace {

std::string show_words(Words value) { return format_line(Message{false, "{}", {value.type}}, value.data); }

}  // namespace

const Step& Interpreter::run(Thread& thread) {
  thread_ = &thread;
  return run_steps(program_.entry, thread.next);
}

const Step& Interpreter::run_steps(const Routine& routine, u32& next) {
  while (true) {
    const Step& step = routine.steps[next];
    location_ = step.location;
    switch (step.kind) {
      case Step::Kind::return_: return step;
      case Step::Kind::jump: next = step.next; continue;
      case Step::Kind::jump_unless: next = *value(step.value) != 0 ? next + 1 : step.next; continue;
      case Step::Kind::jump_by_value: {
        const auto found = std::ranges::find(step.cases, *value(step.value), &std::pair<Word, u32>::first);
        next = found == step.cases.end() ? step.next : found->second;
        continue;
      }
      case Step::Kind::assign: store(step.target, value(step.value)); break;
      case Step::Kind::effect:
        if (const Form form = info(step.value.op).form; form > Form::atomic && form < Form::output) return step;
        if (step.value.op == Op::discard) {
          thread_->stage->is_helper = true;
          if (!program_.takes_derivatives) return step;
        }
        effect(step);
        break;
    }
    ++next;
  }
}

const Word* Interpreter::value(const Node& node) {
  if (node.known != nullptr) return node.known;
  if (node.is_scalar_operator) return operation(node);
  Word* const out = scratch_.data() + node.result;
  if (node.in_memory) {
    load_cells(address(node), node.cells, out);
    return out;
  }
  const Expr& expr = *node.expr;
  switch (node.op) {
    case Op::variable: return thread_->frame + node.position;
    case Op::member: return value(node.args[0]) + node.position;
    case Op::index:
      return value(node.args[0]) + std::size_t{node.position} * checked_index(node, expr.args[0]->type->count);
    case Op::call: return call(node);
    case Op::size: *out = regions_[node.args[0].position].bound.size; return out;
    case Op::load4: load_cells(quad_address(node), node.cells, out); return out;
    case Op::swizzle: {
      const Word* vector = value(node.args[0]);
      std::ranges::transform(expr.words, out, [&](Word component) { return vector[component]; });
      return out;
    }
    case Op::construct: {
      Word* end = out;
      for (const Node& part : node.args) end = std::copy_n(value(part), part.expr->type->words, end);
      std::fill(end, out + expr.type->words, *out);  // One scalar fills a vector.
      return out;
    }
    case Op::logical_and:
    case Op::logical_or: {
      const Word* left = value(node.args[0]);
      return (*left != 0) == (node.op == Op::logical_or) ? left : value(node.args[1]);
    }
    case Op::select: return expr.args[2]->type->is_scalar() ? value(node.args[*value(node.args[2])]) : operation(node);
    default: break;
  }
  if (!node.args.empty()) return operation(node);
  input(node.op, out);
  return out;
}

const Word* Interpreter::operation(const Node& node) {
  Word* const out = scratch_.data() + node.result;
  if (node.is_scalar_operator) {
    const Word a = *value(node.args[0]);
    if (compute_scalar(node.op, node.args[0].expr->type, a, *value(node.args[1]), *out) == Fault::none) return out;
  }
  std::array<Words, 4> storage{};
  const std::span operands = std::span(storage).first(node.args.size());
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = {node.args[i].expr->type, value(node.args[i])};
  check(compute(node.op, node.expr->type, operands, out), node.op, operands);
  return out;
}

const Word* Interpreter::call(const Node& node) {
  // An argument may call the same function, so no parameter is set before all are known.
  std::vector<const Word*> args;
  args.reserve(node.args.size());
  for (const Node& arg : node.args) args.push_back(value(arg));
  for (std::size_t i = 0; i < args.size(); ++i)
    std::copy_n(args[i], node.args[i].expr->type->words, thread_->frame + node.callee->parameters[i]);

  calls_.push_back(location_);
  u32 next = 0;
  const Step& last = run_steps(*node.callee, next);
  if (last.value.expr == nullptr) {
    location_ = calls_.back();
    calls_.pop_back();
    report(fmt::format("'{}' ended without returning a value", node.expr->function->name));
  }
  Word* const out = scratch_.data() + node.result;
  std::copy_n(value(last.value), node.expr->type->words, out);
  location_ = calls_.back();
  calls_.pop_back();
  return out;
}

void Interpreter::store(const Node& place, const Word* words) {
  if (place.in_memory) {
    store_cells(address(place), place.cells, words);
  } else {
    std::memmove(thread_->frame + (value(place) - thread_->frame), words, sizeof(Word) * place.expr->type->words);
  }
}

std::array<u32, 3> Interpreter::local_id() const {
  const std::array<u32, 3>& size = program_.module.workgroup_size;
  const u32 i = thread_->local_index;
  return {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
}

std::array<u32, 3> Interpreter::global_id() const {
  std::array<u32, 3> id = local_id();
  for (std::size_t axis = 0; axis < 3; ++axis)
    id[axis] += group_ids_.back()[axis] * program_.module.workgroup_size[axis];
  return id;
}

void Interpreter::input(Op op, Word* out) const {
  switch (op) {
    case Op::global_id: std::ranges::copy(global_id(), out); break;
    case Op::local_id: std::ranges::copy(local_id(), out); break;
    case Op::workgroup_id: std::ranges::copy(group_ids_.back(), out); break;
    case Op::workgroup_count: std::ranges::copy(groups_, out); break;
    case Op::local_index: *out = thread_->local_index; break;
    case Op::subgroup_size: *out = options_.subgroup_size; break;
    case Op::subgroup_lane: *out = thread_->local_index % options_.subgroup_size; break;
    case Op::subgroup_id: *out = thread_->local_index / options_.subgroup_size; break;
    case Op::has_subgroups: *out = u32{options_.subgroups}; break;
    case Op::vertex_index: *out = thread_->stage->vertex_index; break;
    case Op::instance_index: *out = thread_->stage->instance_index; break;
    case Op::front_facing: *out = u32{thread_->stage->is_front_facing}; break;
    default: unexpected_op(op, "an input");
  }
}

void Interpreter::effect(const Step& step) {
  const Node& node = step.value;
  if (is_helper()) {
    if (node.op == Op::undefined) thread_->stage->would_crash = true;
    return;
  }
  if (node.op == Op::message) return message(node);
  if (node.op == Op::texel_out_of_range) return report_texel(node);
  if (node.op == Op::undefined) report(undefined_text(static_cast<Undefined>(*value(node.args[0]))));
  if (node.op == Op::store4) return store_cells(quad_address(node), node.cells, value(node.args[2]));
  if (info(node.op).form != Form::atomic) unexpected_op(node.op, "an effect of one invocation");
  std::array<Word, 2> result{};
  atomic(node, result.data());
  if (step.target.expr != nullptr) store(step.target, result.data());
}

void Interpreter::atomic(const Node& node, Word* out) {
  const Node& place = node.args[0];
  const Address at = address(place);
  if (node.op != Op::atomic_store) load_cells(at, place.cells, out, Use::atomic_read);
  if (node.op == Op::atomic_load) return;

  const TypeRef type = place.expr->type;
  Word word = *value(node.args.back());
  if (node.op == Op::atomic_compare_exchange) {
    const bool matches = out[0] == *value(node.args[1]);
    out[1] = type->of_floats() ? float_word(type, matches ? 1 : 0) : Word{matches};
    if (!matches) return;
  }
  if (type->of_floats() && (node.op == Op::atomic_min || node.op == Op::atomic_max)) {
    word = atomic_extreme(node.op, type, *out, word);
  } else if (const std::optional<Op> plain = combining_op(node.op)) {
    // Atomic sums wrap in C++ too, so an overflow is not reported.
    compute_scalar(*plain, type, *out, word, word);
  } else if (node.op != Op::atomic_store && node.op != Op::atomic_exchange && node.op != Op::atomic_compare_exchange) {
    unexpected_op(node.op, "an atomic operation that the interpreter knows");
  }
  store_cells(at, place.cells, &word, Use::atomic_write);
}

void Interpreter::message(const Node& node) {
  const Message& text = program_.module.messages[*value(node.args[0])];
  if (text.is_failure) throw Error(assertion_report(text.text, program_.module.entry.name, place()));
  std::vector<Word> words;
  for (const Node& arg : std::span(node.args).subspan(1))
    std::copy_n(value(arg), arg.expr->type->words, std::back_inserter(words));
  options_.print(format_line(text, words.data()));
}

void Interpreter::check(Fault fault, Op op, std::span<const Words> operands) const {
  if (fault == Fault::none) return;
  if (is_helper()) {
    if (op == Op::divide || op == Op::remainder) thread_->stage->would_crash = true;
    return;
  }
  const std::string first = show_words(operands.front());
  const std::string last = show_words(operands.back());
  const OpInfo& about = info(op);
  const std::string shown = about.form == Form::infix
                                ? fmt::format("{} {} {}", first, about.wgsl, last)
                                : fmt::format("{}({})", about.name, operands.size() == 1 ? first : first + ", " + last);
  switch (fault) {
    case Fault::cast_out_of_range: report(fmt::format("out-of-range cast: {} does not fit the integer type", first));
    case Fault::division_by_zero: report("division by zero: " + shown);
    case Fault::wide_shift:
      report(fmt::format("shift by {} or more: {}", 8 * operands.front().type->scalar()->size, shown));
    case Fault::signed_overflow: report("signed overflow: " + shown);
    case Fault::none: break;
  }
  internal_error("the interpreter has no message for fault {}", static_cast<int>(fault));
}

void Interpreter::report(std::string_view problem) const {
  std::vector<Location> chain = call_chain(program_.module, location_);
  for (const LocationId call : calls_ | std::views::reverse)
    std::ranges::copy(call_chain(program_.module, call), std::back_inserter(chain));
  const std::string in_group = thread_->stage != nullptr
                                   ? ""
                                   : fmt::format(", which is local_index {} of workgroup ({})", thread_->local_index,
                                                 fmt::join(group_ids_.back(), ", "));
  throw Error(fmt::format("{}\nin kernel '{}', {}{}", describe(chain, "error", problem), program_.module.entry.name,
                          place(), in_group));
}

std::string Interpreter::place() const {
  return thread_->stage != nullptr ? stage_place(program_.module.stage, *thread_->stage)
                                   : invocation_place(Stage::compute, global_id());
}

}  // namespace weft::ir
