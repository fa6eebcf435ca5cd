#include "files/csv.hpp"

namespace weft::formats {

std::string csv_text(const Table& table) {
  fmt::memory_buffer text;
  const auto end_of = [&](const Table::Column& column) { return &column == &table.columns.back() ? '\n' : ','; };
  for (const Table::Column& column : table.columns)
    fmt::format_to(fmt::appender(text), "{}{}", column.name, end_of(column));
  for (size_t row = 0; row < table.rows(); ++row) {
    for (const Table::Column& column : table.columns)
      fmt::format_to(fmt::appender(text), "{:.9g}{}", column.values[row], end_of(column));
  }
  return fmt::to_string(text);
}

std::string csv_field(std::string_view text) {
  const bool is_formula = text.find_first_of("\t\r") == 0 || trimmed(text).find_first_of("=+-@") == 0;
  std::string field = is_formula ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

NumberFile read_number_file(const Path& path) {
  NumberFile file{{}, DataTable(path, {})};
  file.cells.require_no_further_numbers();
  for (const size_t column : file.cells.number_columns())
    file.table.columns.push_back({file.cells.label(column).name, file.cells.numbers(column)});
  return file;
}

}  // namespace weft::formats
