// The parts that an effect's kernels are made of. catalog_kernels.hpp defines them.
#pragma once

#include <functional>
#include <weft/detail/compiled.hpp>

#include "ir/module.hpp"

namespace weft::effects {

using ir::ExprRef;
using ir::Op;
using ir::TypeRef;

ExprRef library_call(std::string_view function, std::vector<ExprRef> arguments);

/// Returns the type of one of such a function's parameters.
TypeRef library_parameter(std::string_view function, u32 position);

/// Returns a member of `EffectLayout`.
ExprRef binding(std::string_view name);

inline constexpr u32 max_banks = 16;

/// Returns the binding for one bank of "persistent", "working" or "parent".
ir::VariableRef bank_binding(std::string_view set, u32 bank);

ExprRef field(const ExprRef& whole, std::string_view name);
ExprRef f32_constant(f32 value);
TypeRef floats_type(u32 count);

/// Builds a value from one word for each of its scalars.
ExprRef from_words(TypeRef type, const std::function<ExprRef(u32)>& word, u32 first = 0);

using EffectKernel = std::shared_ptr<const weft::detail::KernelInfo>;

/// Equal kernels are shared, and their code is freed when no effect holds it.
EffectKernel make_kernel(const std::string& name, ir::Block body, std::vector<ir::VariableRef> bindings);

/// Returns the members of `EffectLayout`, and then `banks`.
std::vector<ir::VariableRef> effect_bindings(const std::vector<ir::VariableRef>& banks);

/// The statement `hooks.name[index] = value` in a kernel of in_place_kernels.hpp.
struct Hook {
  ExprRef hooks;
  std::string_view name;
  ExprRef index;
  ExprRef value;
};

/// Returns such a kernel, after `start` and with code for each hook. The members of its own layout are its last
/// bindings.
EffectKernel with_hooks(const weft::detail::KernelInfo& kernel, ir::Block start,
                        const std::function<ir::Block(const Hook&)>& code_for,
                        const std::vector<ir::VariableRef>& banks);

}  // namespace weft::effects
