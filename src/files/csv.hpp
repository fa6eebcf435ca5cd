#pragma once

#include <weft/table.hpp>

#include "files/tables/data_table.hpp"

namespace weft::formats {

/// Returns a table as text, with a header row and nine significant digits. The columns' names must need no quotes.
std::string csv_text(const Table& table);

/// A user's text as one field. What a spreadsheet would run as a formula gets an apostrophe before it.
std::string csv_field(std::string_view text);

/// All the columns of numbers in a file.
struct NumberFile {
  Table table;  ///< With no header, its columns have no names.
  DataTable cells;
};

NumberFile read_number_file(const Path& file);

}  // namespace weft::formats
