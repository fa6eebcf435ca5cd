#include "formats/files/csv.hpp"

#include <algorithm>

#include "formats/files/input_file.hpp"

namespace weft::formats {
namespace {

/// Outside quotes. A space stands for any run of them.
char separator_of(std::string_view line) {
  std::string bare;
  bool is_quoted = false;
  for (const char letter : trimmed(line)) {
    is_quoted = is_quoted != (letter == '"');
    if (!is_quoted) bare += letter;
  }
  if (bare.find(';') != std::string::npos) return ';';
  const Words words = split_words(bare);
  const auto is_cut_by_comma = [](std::string_view word) { return word.starts_with(',') || word.ends_with(','); };
  const bool has_comma = bare.find(',') != std::string::npos;
  if (has_comma && (words.size() == 1 || std::ranges::any_of(words, is_cut_by_comma))) return ',';
  return bare.find('\t') != std::string::npos && bare.find("\t\t") == std::string::npos &&
                 bare.find(' ') == std::string::npos
             ? '\t'
             : ' ';
}

/// With no quotes, and no empty fields at the end.
Words fields_of(std::string_view line, char separator) {
  Words fields;
  if (separator == ' ') fields = split_words(line);
  bool is_quoted = false;
  for (size_t start = 0, i = 0; separator != ' ' && i <= line.size(); ++i) {
    is_quoted = is_quoted != (i < line.size() && line[i] == '"');
    if (i < line.size() && (is_quoted || line[i] != separator)) continue;
    fields.push_back(trimmed(line.substr(start, i - start)));
    start = i + 1;
  }
  for (std::string_view& field : fields) {
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

std::optional<double> number_in(std::string_view field, char separator) {
  std::string text(field);
  if (separator != ',') std::ranges::replace(text, ',', '.');
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  return parse_number(text);
}

bool is_passed_over(std::string_view line) {
  return trimmed(line).starts_with('#') || line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

/// A row of data starts with a number, and a title that does has more words than numbers.
bool is_data(std::string_view line) {
  const char separator = separator_of(line);
  const Words fields = fields_of(line, separator);
  const auto numbers =
      std::ranges::count_if(fields, [&](std::string_view field) { return number_in(field, separator).has_value(); });
  return !is_passed_over(line) && numbers > 0 && (number_in(fields[0], separator) || fields[0].empty()) &&
         2 * numbers >= std::ssize(fields);
}

void read_header(const Words& lines, size_t first_row, char separator, NumberFile& file) {
  for (size_t i = first_row; i-- > 0 && file.header_line == 0;) {
    std::string_view line = trimmed(lines[i]);
    if (line.starts_with('#')) line.remove_prefix(1);
    for (const char each : {separator, '\t', ' '}) {
      const Words names = fields_of(line, each);
      if (file.header_line != 0 || names.size() != file.table.columns.size()) continue;
      file.header_line = i + 1;
      for (size_t c = 0; c < names.size(); ++c) file.table.columns[c].name = names[c];
    }
  }
}

}  // namespace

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

NumberFile read_number_file(const Path& path) {
  const std::string text = read_text(path);
  const Words lines = split_lines(text);
  const auto first_row = static_cast<size_t>(std::ranges::find_if(lines, is_data) - lines.begin());
  if (first_row == lines.size()) refuse_input(place_in(path, 1), "the file has no rows of numbers");
  const char separator = separator_of(lines[first_row]);

  NumberFile file;
  file.table.columns.resize(fields_of(lines[first_row], separator).size());
  read_header(lines, first_row, separator, file);
  for (size_t i = first_row; i < lines.size(); ++i) {
    if (is_passed_over(lines[i])) continue;
    const Words fields = fields_of(lines[i], separator);
    if (fields.size() != file.table.columns.size())
      refuse_input(place_in(path, i + 1), "this row has {} values, and the first has {}", fields.size(),
                   file.table.columns.size());
    for (size_t c = 0; c < fields.size(); ++c) {
      const std::optional<double> value = number_in(fields[c], separator);
      if (!value)
        refuse_input(place_in(path, i + 1), "{} in column {} is not a finite number", in_quotes(fields[c]), c + 1);
      file.table.columns[c].values.push_back(*value);
    }
    file.lines.push_back(i + 1);
  }
  return file;
}

}  // namespace weft::formats
