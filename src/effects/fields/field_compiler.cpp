#include "effects/fields/field_compiler.hpp"

#include "base/input_checker.hpp"
#include "effects/compiler/kernel_writer.hpp"
#include "fields/probe_kernels.weft.hpp"
#include "ir/text/text.hpp"

namespace weft::effects {
namespace {

const std::vector<ir::VariableRef>& probe_bindings() {
  static const std::vector<ir::VariableRef> bindings =
      ir::from_text(weft::detail::Compiled<std::remove_const_t<decltype(field_bindings)>>::info.ir).bindings;
  return bindings;
}

/// Writes the kernel that works out one value for each probe.
class ProbeScope : public Scope {
 public:
  explicit ProbeScope(const ForceField& field)
      : owner_(InputChecker("force field", field.name).description()),
        item_(ir::add_local(start_, "item", ir::member(ir::make(Op::global_id), 0), ir::Space::let)) {}

  ExprRef evaluate(const Formula& formula, std::string key) {
    return emit_let(
        compile({formula, owner_, std::move(key), floats_type(3), /*is_color=*/false, /*needs_direction=*/true}, *this)
            .value);
  }

  ExprRef find(const std::string& name) override {
    if (std::ranges::count(names(), name) == 0 || name == "pi") return nullptr;
    const ExprRef value = read(name);
    return name == "time" ? emit_let(ir::member(value, 0) + ir::member(value, 1)) : value;
  }

  Extended find_extended(const std::string& name) override {
    if (name != "time") return {};
    return {{library_call("extended_time", {read(name), f32_constant(0)})}, true};
  }

  std::vector<std::string> names() const override {
    return {"position", "velocity", "angular_velocity", "orientation", "mass", "radius", "tag", "id", "time",
            "dt",       "pi"};
  }

  ExprRef random_numbers(u32 site) override {
    return emit_let(library_call("random_uniform4", {read("seed"), ir::u32_constant(site), read("epoch")}));
  }

  ExprRef emit_let(ExprRef value) override {
    if (value->is_constant() || (value->variable && !value->variable->is_mutable())) return value;
    return ir::add_local(body_, "t", std::move(value), ir::Space::let);
  }

  FieldProgram finish(const ExprRef& value, bool is_torque) {
    const ExprRef values = ir::use(probe_bindings()[1]);
    body_.push_back(ir::assign(ir::index(values, item_), value));
    start_.push_back(ir::branch(is_less(item_, ir::make(Op::size, {values})), std::move(body_)));

    ProbePlan plan{.is_torque = is_torque};
    const auto add_probes = [&](u32 count) { return std::exchange(plan.count, plan.count + count); };
    if (read_.contains("time") || read_.contains("epoch")) plan.earlier = add_probes(1);
    if (read_.contains(is_torque ? "angular_velocity" : "velocity")) plan.by_velocity = add_probes(velocity_probes);
    if (read_.contains(is_torque ? "orientation" : "position")) plan.by_position = add_probes(position_probes);
    return {make_kernel("evaluate_field", std::move(start_), probe_bindings()), plan};
  }

 private:
  ExprRef read(const std::string& member) {
    ExprRef& value = read_[member];
    if (!value) value = emit_let(field(ir::index(ir::use(probe_bindings()[0]), item_), member));
    return value;
  }

  std::string owner_;
  ir::Block start_;
  ir::Block body_;
  ExprRef item_;
  std::map<std::string, ExprRef> read_;
};

bool is_given(const Formula& formula) { return formula.text != ForceField().force.text; }

}  // namespace

std::vector<FieldProgram> compile_field(const ForceField& field) {
  std::vector<FieldProgram> programs;
  if (is_given(field.acceleration) || is_given(field.force)) {
    ProbeScope scope(field);
    const ExprRef acceleration = scope.evaluate(field.acceleration, "acceleration");
    const ExprRef force = scope.evaluate(field.force, "force");
    programs.push_back(scope.finish(force + acceleration * ir::construct(floats_type(3), {scope.find("mass")}), false));
  }
  if (is_given(field.torque)) {
    ProbeScope scope(field);
    programs.push_back(scope.finish(scope.evaluate(field.torque, "torque"), true));
  }
  return programs;
}

}  // namespace weft::effects
