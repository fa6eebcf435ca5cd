// An expression of time is compiled to a kernel of one invocation, which the host's interpreter runs. The time and each
// component of the result are pairs of floats, whose sums have extended precision.
#include <cmath>
#include <weft/effects/time_function.hpp>

#include "base/contract.hpp"
#include "effects/expression/scope.hpp"
#include "ir/lanes/lane_program.hpp"

namespace weft::effects {
namespace {

class TimeScope : public Scope {
 public:
  TimeScope() {
    const TypeRef floats = ir::array_type(ir::f32_type(), 0);
    module.bindings = {ir::make_variable("time", floats, ir::Space::storage),
                       ir::make_variable("result", floats, ir::Space::mut_storage)};
  }

  ExprRef find(const std::string& name) override { return name == "time" ? word(0, 0) : nullptr; }

  Extended find_extended(const std::string& /*name*/) override {
    return {{emit_let(ir::construct(floats_type(2), {word(0, 0), word(0, 1)}))}, true};
  }

  std::vector<std::string> names() const override { return {"pi", "time"}; }

  ExprRef random_numbers(u32 /*site*/) override {
    fail_at({}, "random numbers are for particles. For a value that wanders, use noise(time)");
  }

  ExprRef emit_let(ExprRef value) override {
    return value->is_constant() ? value : ir::add_local(module.entry.body, "t", std::move(value), ir::Space::let);
  }

  void store(const CompiledExpr& result) {
    const ExprRef value = emit_let(result.value);
    for (u32 i = 0; i < value->type->words; ++i) {
      const ExprRef plain = value->type->is_scalar() ? value : ir::member(value, i);
      const ExprRef pair =
          emit_let(result.extended.parts.empty() ? ir::construct(floats_type(2), {plain, f32_constant(0)})
                                                 : result.extended.parts[i]);
      for (u32 k = 0; k < 2; ++k) module.entry.body.push_back(ir::assign(word(1, 2 * i + k), ir::member(pair, k)));
    }
  }

  ir::Module module;

 private:
  ExprRef word(u32 buffer, u32 at) const { return ir::index(ir::use(module.bindings[buffer]), ir::u32_constant(at)); }
};

}  // namespace

struct TimeFunction::Program {
  ir::LaneProgram code;
  std::string place;
  std::string name;
};

TimeFunction::TimeFunction(const Formula& formula, std::string name, u32 components) {
  WEFT_EXPECTS(components >= 1 && components <= 4);
  const std::string place = formula.place.empty() ? "a function of time" : formula.place;
  TimeScope scope;
  scope.store(compile({formula, place, name, floats_type(components)}, scope));
  program_ = std::make_shared<const Program>(Program{ir::LaneProgram(scope.module), place, std::move(name)});
}

std::array<double, 4> TimeFunction::operator()(double time) const {
  const auto high = static_cast<f32>(time);
  std::array given{std::bit_cast<u32>(high), std::bit_cast<u32>(static_cast<f32>(time - high))};
  std::array<u32, 8> pairs{};
  program_->code.run(std::array{ir::LaneBinding{given.data(), 2, 2}, ir::LaneBinding{pairs.data(), 8, 8}}, 0, 1);
  std::array<double, 4> values{};
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<double>(std::bit_cast<f32>(pairs[2 * i])) + std::bit_cast<f32>(pairs[2 * i + 1]);
    if (!std::isfinite(values[i]))
      refuse_input(place(), "{} gives no finite number when time is {:.6g} s", program_->name, time);
  }
  return values;
}

const std::string& TimeFunction::place() const { return program_->place; }

}  // namespace weft::effects
