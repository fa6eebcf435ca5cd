#pragma once

#include <array>
#include <memory>
#include <weft/effects/expr.hpp>

namespace weft::effects {

/// An expression whose only name is `time`, and which the host evaluates. So it gives the same bits whatever the
/// device, and waits for none. Copies share their code, and several threads may use them at once.
class TimeFunction {
 public:
  /// The expression is a scalar, or a vector of 2 to 4 `components`. `name` stands for it in errors. A mistake in it,
  /// or a random function, throws an `InputError` that shows the column.
  explicit TimeFunction(const Formula& formula, std::string name = "the expression", u32 components = 1);

  /// Returns its components, and 0 for those that it lacks. They have the extended precision of `time`, where the
  /// expression keeps that. A value that is not finite throws an `InputError`.
  std::array<double, 4> operator()(double time) const;

  /// Where it was written, or else its name.
  const std::string& place() const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace weft::effects
