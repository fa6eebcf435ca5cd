// Runs a vertex, or the fragments of a quad, and brings those together where they take a derivative.
#include <bit>

#include "base/contract.hpp"
#include "ir/checked/interpreter.hpp"

namespace weft::ir {

CheckedStage::CheckedStage(const CheckedKernel& kernel, std::span<const CheckedBinding> bindings,
                           CheckedOptions options)
    : program_(kernel.program_),
      options_(std::move(options)),
      interpreter_(std::make_unique<Interpreter>(*program_, bindings, std::array{1U, 1U, 1U}, options_)),
      frames_(4 * std::size_t{program_->frame_words}) {}

CheckedStage::~CheckedStage() = default;

void CheckedStage::run(std::span<StageInvocation> together) {
  WEFT_EXPECTS(together.size() == 1 || together.size() == 4);
  const Module& module = program_->module;
  std::array<Thread, 4> storage;
  const std::span threads = std::span(storage).first(together.size());
  for (u32 lane = 0; lane < threads.size(); ++lane) {
    threads[lane] = {.frame = frames_.data() + std::size_t{lane} * program_->frame_words, .stage = &together[lane]};
    for (std::size_t port = 0; port < module.inputs.size(); ++port) {
      for (u32 i = 0; i < module.inputs[port].offsets.size(); ++i)
        threads[lane].frame[program_->input_places[port] + i] = together[lane].inputs[port][i];
    }
  }

  // weftc has made sure that all lanes reach the same derivatives.
  while (true) {
    std::array<std::array<Word, 4>, 4> values{};
    const Step* step = nullptr;
    for (u32 lane = 0; lane < threads.size(); ++lane) {
      step = &interpreter_->run(threads[lane]);
      if (info(step->value.op).form == Form::derivative)
        std::copy_n(interpreter_->value(step->value.args[0]), step->value.expr->type->words, values[lane].begin());
    }
    if (info(step->value.op).form != Form::derivative) break;
    const u32 across = step->value.op == Op::dpdx ? 1 : 2;
    for (u32 lane = 0; lane < threads.size(); ++lane) {
      std::array<Word, 4> change{};
      for (std::size_t i = 0; i < 4; ++i) {
        const auto at = [&](u32 other) { return std::bit_cast<f32>(static_cast<u32>(values[other][i])); };
        change[i] = std::bit_cast<u32>(at(lane | across) - at(lane & ~across));
      }
      interpreter_->run(threads[lane]);
      if (step->target.expr != nullptr) interpreter_->store(step->target, change.data());
      ++threads[lane].next;
    }
  }

  for (u32 lane = 0; lane < threads.size(); ++lane) {
    for (std::size_t port = 0; port < module.outputs.size(); ++port) {
      for (u32 i = 0; i < module.outputs[port].offsets.size(); ++i)
        together[lane].outputs[port][i] = static_cast<u32>(threads[lane].frame[program_->output_places[port] + i]);
    }
  }
}

}  // namespace weft::ir
