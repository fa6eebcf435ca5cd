#pragma once

#include <weft/table.hpp>

#include "formats/files/text.hpp"

namespace weft::formats {

/// With a header row and nine significant digits. The columns' names must need no quotes.
std::string csv_text(const Table& table);

/// A user's text as one field. What a spreadsheet would run as a formula gets an apostrophe before it.
std::string csv_field(std::string_view text);

/// Each with a comma before it.
void append_csv_numbers(std::string& row, std::initializer_list<double> values);

struct NumberFile {
  Path path;
  Table table;                     ///< With no header, its columns have no names.
  std::vector<std::string> units;  ///< From a row under the header.
  size_t header_line = 0;
  std::vector<size_t> lines;  ///< Of each row.

  /// Whether a column's name starts with the word `time` or `t`.
  bool is_time(size_t column) const;

  /// A column of rising times, in the unit that its name ends with, as in `time_ns` or `t (ns)`, or else in seconds.
  std::vector<double> seconds(size_t column) const;
};

/// Reads columns of numbers, parted by commas, semicolons, tabs or spaces. With the last three, a comma may be the
/// decimal sign. Of the lines before the first row of numbers, the last that fits is the header. Empty lines and those
/// that start with # are passed over.
NumberFile read_number_file(const Path& file);

}  // namespace weft::formats
