#pragma once

#include <map>

#include "files/arithmetic.hpp"
#include "scenes/description/entry.hpp"

namespace weft::formats {

/// The values of a scene's table `[parameters]`, which may refer to one another in any order.
class Parameters {
 public:
  /// `table` is null for a scene that has none. It refuses a wrong name, wrong arithmetic and a circular definition.
  explicit Parameters(const Entry* table = nullptr);
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  /// It lasts as long as the program.
  static const Parameters& none();

  const ArithmeticScope& scope() const { return scope_; }
  const Amount& operator[](std::string_view name) const { return values_.find(name)->second.value(); }

 private:
  std::map<std::string, std::optional<Amount>, std::less<>> values_;
  ArithmeticScope scope_;
};

/// Refuses a parameter that a `--set` has added and that no value of the scene names, as that is likely a slip.
void require_added_parameters_used(const Entry& root, const Parameters& parameters);

/// Whether any value of a checked scene names the parameter.
bool names_parameter(const Entry& entry, std::string_view name);

}  // namespace weft::formats
