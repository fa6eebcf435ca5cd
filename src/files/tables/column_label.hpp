#pragma once

#include "files/text.hpp"

namespace weft::formats {

/// What a table's header says of one column. Its unit is in the row of units or in brackets, or else it may be the end
/// of its name, as in `time_ns`, `t/ns` and `U in mV`.
struct ColumnLabel {
  std::string name;
  std::string unit_cell;  ///< From a row of units below the names.

  /// The first word of the name, in lower case.
  std::string first_word() const;

  /// The unit in brackets or in the row of units, if there is one.
  std::optional<std::string_view> unit() const;

  /// That unit, or else the ends of its name that may be one.
  Words possible_units() const;

  /// Whether its name starts with the word `time` or `t`, or its unit is stated and is one of time.
  bool is_time() const;

  /// The seconds that a value of 1 stands for. It is 1 if there is no unit, and nothing if the unit is not known.
  std::optional<double> time_scale() const;

  /// Returns the volts or amperes that a value of 1 stands for. It is nothing only for a unit that seems to scale the
  /// values in another way.
  std::optional<double> value_scale() const;

  /// Returns the label in quotes, for a message.
  std::string quoted() const;
};

bool is_time_unit(std::string_view cell);

/// Whether a cell is a unit of time, voltage, current or light's wavelength, is in brackets, or says that there is no
/// unit.
bool is_unit_cell(std::string_view cell);

}  // namespace weft::formats
