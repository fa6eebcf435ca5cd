#pragma once

#include <weft/table.hpp>

#include "formats/files/text.hpp"

namespace weft::formats {

/// With a header row and nine significant digits. The columns' names must need no quotes.
std::string csv_text(const Table& table);

struct NumberFile {
  Table table;  ///< With no header, its columns have no names.
  size_t header_line = 0;
  std::vector<size_t> lines;  ///< Of each row.
};

/// Reads columns of numbers, parted by commas, semicolons, tabs or spaces. With the last three, a comma may be the
/// decimal sign. Of the lines before the first row of numbers, the last that fits is the header. Empty lines and those
/// that start with # are passed over.
NumberFile read_number_file(const Path& file);

}  // namespace weft::formats
