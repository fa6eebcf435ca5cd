// Arithmetic on `time` and `age` is also done in extended precision (library/extended.hpp), so that what repeats, such
// as a sine, a remainder or noise, is as smooth after hours as in the first minute.
//
// Each `extend_` function takes a term that has been worked out in floats, and so has been checked, and adds its
// extended form.
#pragma once

#include "effects/expression/term.hpp"

namespace weft::effects {

Term extend_infix(Term result, Op op, const Term& left, const Term& right, Scope& scope);
Term extend_negation(Term result, const Term& operand, Scope& scope);
Term extend_choice(Term result, const Term& if_false, const Term& if_true, const Term& condition, Scope& scope);
Term extend_swizzle(Term result, const Term& vector, const std::vector<u32>& components);
Term extend_call(Term result, const Call& call);

/// Returns the term's value as an angle, less whole turns if it is extended.
ExprRef angle_of(const Term& term);

/// Returns the term's value as a hue, less whole turns if it is extended.
ExprRef hue_of(const Term& term);

/// Returns the arguments of `simplex_value` and `simplex_curl` for a point.
std::vector<ExprRef> noise_arguments(const Term& point, Scope& scope);

}  // namespace weft::effects
