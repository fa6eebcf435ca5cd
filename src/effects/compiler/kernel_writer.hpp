#pragma once

#include <functional>

#include "effects/compiler/particle_layout.hpp"

namespace weft::effects {

/// A draw's epoch is its instance's step, or this for one that stays the same.
inline constexpr u32 no_epoch = ~0U;

/// Writes one kernel of an effect, with an invocation for each of the binding `items`. A name's value is worked out
/// when it is first asked for, so the kernel loads only what it uses.
class KernelWriter : public Scope {
 public:
  using Maker = std::function<ExprRef()>;

  KernelWriter(ParticleLayout& of, std::string kernel_name);

  /// Writes a part of a kernel, for the particle at `place`. The buffer "held" is then `held`, an array of its words.
  KernelWriter(ParticleLayout& of, const ExprRef& place, ExprRef held);

  /// Names that start with # are for Weft alone. What `make` emits goes before all statements.
  void define(const std::string& name, Maker make);

  /// Defines a name that is worked out anew at each use, because what it reads may change.
  void define_changing(const std::string& name, Maker make) { changing_[name] = std::move(make); }

  /// Defines the attributes and the transient columns, from `buffer`. Those that are not stored have their initial
  /// values.
  void define_columns(std::string_view buffer);

  /// Gives a column its initial value, so that it is not loaded, nor stored for that.
  void use_initial_value(const std::string& column);

  /// Defines `#state`, `time`, `emitter`, `camera` and the properties. All come from the row `#row` of the tables,
  /// which is the `instance` unless it is defined again. The caller defines `#time_in_step`, the seconds from the
  /// step's start.
  void define_instance();

  /// Defines a name's value in extended precision, beside its plain one.
  void define_extended(const std::string& name, std::function<Extended()> make) { extended_[name] = std::move(make); }

  /// Returns the instance's clock, so many seconds from the step's start.
  Extended time_at(const ExprRef& moment);

  /// Defines `PREFIXlife`, from `PREFIXage` and `PREFIXlifetime`.
  void define_life(const std::string& prefix = {});

  ExprRef operator[](const std::string& name);
  ExprRef state(std::string_view member) { return field((*this)["#state"], member); }

  /// Changes a column's value within the kernel.
  void assign(const std::string& name, const ExprRef& value);
  bool has_assigned(const std::string& name) const { return assigned_.contains(name); }

  /// These two also mark the column as stored.
  ExprRef load(ParticleLayout& from, std::string_view buffer, const std::string& column, const ExprRef& at);
  void store(ParticleLayout& to, std::string_view buffer, const std::string& column, const ExprRef& at,
             const ExprRef& value);
  void write(const ExprRef& place, const ExprRef& value);

  /// What `work` emits runs only if `condition` holds.
  void only_if(const ExprRef& condition, const std::function<void()>& work);

  /// Emits a choice between two ways to load columns, before all that uses them.
  void preload(const ExprRef& condition, const std::function<void()>& if_true, const std::function<void()>& if_false);

  CompiledExpr evaluate(const Formula& formula, std::string key, TypeRef type, bool is_color = false);

  template <class T>
  ExprRef evaluate(const Expr<T>& expr, std::string key) {
    return evaluate(expr, std::move(key), type_named(type_name<T>())).value;
  }

  ExprRef find(const std::string& name) override;
  Extended find_extended(const std::string& name) override;
  std::vector<std::string> names() const override;
  /// The numbers come from `#seed` and `#epoch`.
  ExprRef random_numbers(u32 site) override;
  ExprRef emit_let(ExprRef value) override;
  ExprRef sample(const std::string& name, const ExprRef& point) override;

  EffectKernel finish();
  ir::Block take_statements();

  ParticleLayout& layout;
  ExprRef item;  ///< The invocation's index.
  bool is_of_step = true;

 private:
  /// Returns what `work` emits.
  ir::Block block_of(const std::function<void()>& work);
  ExprRef word_of(const ParticleLayout& owner, std::string_view buffer, const std::string& column, const ExprRef& at,
                  u32 word);

  std::string name_;
  ExprRef held_;
  std::map<std::string, Maker> makers_;
  std::map<std::string, Maker> changing_;
  std::map<std::string, std::function<Extended()>> extended_;
  std::map<std::string, ExprRef> values_;  ///< A value is null while it is being worked out.
  std::set<std::string> assigned_;
  ir::Block start_;
  ir::Block loads_;
  ir::Block statements_;
  ir::Block* block_ = &statements_;
};

/// Returns the bindings that follow those of `EffectLayout` in each of the effect's kernels.
std::vector<ir::VariableRef> bank_bindings(const ParticleLayout& layout);

inline ExprRef operator+(const ExprRef& a, const ExprRef& b) { return ir::make(Op::add, {a, b}); }
inline ExprRef operator-(const ExprRef& a, const ExprRef& b) { return ir::make(Op::subtract, {a, b}); }
inline ExprRef operator*(const ExprRef& a, const ExprRef& b) { return ir::make(Op::multiply, {a, b}); }
inline ExprRef operator/(const ExprRef& a, const ExprRef& b) { return ir::make(Op::divide, {a, b}); }
inline ExprRef is_less(const ExprRef& a, const ExprRef& b) { return ir::make(Op::less, {a, b}); }
inline ExprRef min_of(const ExprRef& a, const ExprRef& b) { return ir::make(Op::min, {a, b}); }
inline ExprRef max_of(const ExprRef& a, const ExprRef& b) { return ir::make(Op::max, {a, b}); }

inline ExprRef as_float(const ExprRef& whole) { return ir::convert(ir::f32_type(), whole); }

inline ExprRef if_else(const ExprRef& condition, const ExprRef& if_true, const ExprRef& if_false) {
  return ir::make(Op::select, {if_false, if_true, condition});
}

inline ExprRef element(std::string_view buffer, const ExprRef& at) { return ir::index(binding(buffer), at); }
inline ExprRef step_count(std::string_view member) { return field(element("counts", ir::u32_constant(0)), member); }
inline ExprRef launch_param(std::string_view member) { return field(binding("launch"), member); }

inline ExprRef life_of(const ExprRef& age, const ExprRef& lifetime) {
  return ir::make(Op::saturate, {age / max_of(lifetime, f32_constant(1e-30F))});
}

}  // namespace weft::effects
