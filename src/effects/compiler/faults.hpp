// An attribute or a value of a collision that is not finite ends its particle, and is reported when the host next waits
// for the effect. A value of the look is reported in the same way, once a picture has needed it.
#pragma once

#include "effects/compiler/kernel_writer.hpp"

namespace weft::effects {

enum class FaultTime { update, birth };

/// A fault's code is a whole `f32` that says which attribute it is, and when. This gives `fault` if that is not 0, or
/// else the code of `attribute` if `value` is not finite, or else 0. A lifetime may be infinite.
ExprRef first_fault(const ParticleLayout& layout, const ExprRef& fault, const std::string& attribute,
                    const ExprRef& value, FaultTime time);

/// Evaluates one of a collision's keys, and notes in `#fault` if that is not finite. It then gives zeros.
ExprRef evaluate_checked(KernelWriter& k, const Formula& formula, const std::string& key, TypeRef type);

/// Throws an `InputError` that names the effect, and the attribute or the key.
[[noreturn]] void report_fault(const ParticleLayout& layout, u32 code);

}  // namespace weft::effects
