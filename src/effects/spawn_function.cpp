#include "effects/spawn_function.hpp"

#include "effects/schedule.hpp"
#include "ir/optimize.hpp"
#include "ir/text/text.hpp"

namespace weft::effects {
namespace {

/// The first binding has the time as a pair of floats, the seed and the cycle, and then takes the result.
class SpawnScope : public Scope {
 public:
  explicit SpawnScope(const ParticleLayout& layout) : layout_(layout) {
    const TypeRef words = ir::array_type(ir::u32_type(), 0);
    module.bindings = {ir::make_variable("values", words, ir::Space::mut_storage),
                       ir::make_variable("properties", words, ir::Space::storage)};
  }

  ExprRef find(const std::string& name) override {
    reads_time = reads_time || name == "time";
    if (name == "time") return emit_let(ir::bitcast(ir::f32_type(), word(0, 0)));
    const auto found = layout_.properties.find(name);
    if (found == layout_.properties.end()) return nullptr;
    return emit_let(from_words(found->second.type, [&](u32 at) { return word(1, found->second.first_word + at); }));
  }

  Extended find_extended(const std::string& name) override {
    if (name != "time") return {};
    return {{emit_let(from_words(floats_type(2), [&](u32 at) { return word(0, at); }))}, true};
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> known{"pi", "time"};
    for (const auto& [name, slot] : layout_.properties) known.push_back(name);
    return known;
  }

  ExprRef random_numbers(u32 site) override {
    return emit_let(library_call("random_uniform4", {word(0, 2), ir::u32_constant(site), word(0, 3)}));
  }

  ExprRef emit_let(ExprRef value) override {
    return value->is_constant() ? value : ir::add_local(module.entry.body, "t", std::move(value), ir::Space::let);
  }

  void store(const ExprRef& value) {
    module.entry.body.push_back(ir::assign(word(0, 4), ir::bitcast(ir::u32_type(), value)));
  }

  ir::Module module;
  bool reads_time = false;

 private:
  ExprRef word(u32 buffer, u32 at) const { return ir::index(ir::use(module.bindings[buffer]), ir::u32_constant(at)); }

  const ParticleLayout& layout_;
};

}  // namespace

SpawnFunction::SpawnFunction(const Varying& given, const ParticleLayout& layout, std::string key, double least,
                             double most)
    : key_(std::move(key)), least_(least), most_(most) {
  const std::optional<Formula>& formula = given.formula();
  if (!formula) {
    constant_ = given;
    return;
  }
  SpawnScope scope(layout);
  scope.store(compile({*formula, layout.description(), key_, ir::f32_type()}, scope).value);
  reads_time_ = scope.reads_time;
  // The passes unroll the loops of the library's functions, as a program of lanes needs.
  ir::Module module = ir::from_text(make_kernel("spawner", scope.module.entry.body, scope.module.bindings)->ir);
  ir::optimize(module, {.bindings = std::vector<ir::BindingShape>(module.bindings.size())});
  program_ = std::make_shared<const ir::LaneProgram>(module);
}

double SpawnFunction::operator()(const SpawnInput& input, double time, u64 cycle) const {
  if (!program_) return constant_;
  const auto high = static_cast<f32>(time);
  std::array values{std::bit_cast<u32>(high), std::bit_cast<u32>(static_cast<f32>(time - high)), input.seed,
                    static_cast<u32>(cycle), 0U};
  std::vector<u32> properties(input.properties.begin(), input.properties.end());
  const auto count = static_cast<u32>(properties.size());
  program_->run(std::array{ir::LaneBinding{values.data(), 5, 5}, ir::LaneBinding{properties.data(), count, count}}, 0,
                1);
  const double value = std::bit_cast<f32>(values[4]);
  if (std::isfinite(value)) return std::clamp(intended_seconds(value), least_, most_);
  if (value == most_) return value;
  if (input.fault.empty()) input.fault = fmt::format("its {} was no finite number when time was {:.6g} s", key_, time);
  return least_;
}

}  // namespace weft::effects
