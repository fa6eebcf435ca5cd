#include "formats/files/csv.hpp"

#include <algorithm>

#include "formats/files/input_file.hpp"
#include "formats/files/units.hpp"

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
  bool is_quoted = false;
  for (size_t start = 0, i = 0; i <= line.size(); ++i) {
    is_quoted = is_quoted != (i < line.size() && line[i] == '"');
    // A unit in brackets belongs to the name before it.
    const std::string_view rest = line.substr(std::min(line.find_first_not_of(" \t", i), line.size()));
    const bool is_gap =
        i < line.size() && (line[i] == ' ' || line[i] == '\t') && !rest.starts_with('(') && !rest.starts_with('[');
    if (i < line.size() && (is_quoted || (separator == ' ' ? !is_gap : line[i] != separator))) continue;
    const std::string_view field = trimmed(line.substr(start, i - start));
    if (separator != ' ' || !field.empty()) fields.push_back(field);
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

/// A spreadsheet's errors, such as #N/A, start as comments do.
bool is_comment(std::string_view line) {
  const auto starts_it = [&](std::string_view start) { return trimmed(line).starts_with(start); };
  return starts_it("#") &&
         std::ranges::none_of(Words{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}, starts_it);
}

bool is_passed_over(std::string_view line) {
  return is_comment(line) || line.find_first_not_of(" \t,;\"") == std::string_view::npos;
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

/// The row that fits the columns nearest above the data has their names, or their units if one above it fits too.
void read_header(const Path& path, const Words& lines, size_t first_row, char separator, NumberFile& file) {
  std::vector<Table::Column>& columns = file.table.columns;
  file.units.resize(columns.size());
  size_t rows_taken = 0;
  for (size_t i = first_row; i-- > 0 && rows_taken < 2;) {
    std::string_view line = trimmed(lines[i]);
    const bool is_remark = is_comment(line);
    if (is_remark) line.remove_prefix(1);
    Words names;
    for (const char each : {separator, '\t', ' '}) {
      if (names.size() != columns.size()) names = fields_of(line, each);
    }
    if (names.size() != columns.size()) {
      if (rows_taken != 0) return;
      continue;
    }
    const auto is_number = [&](std::string_view name) { return number_in(name, separator).has_value(); };
    if (std::ranges::any_of(names, is_number)) {
      if (is_remark || rows_taken != 0 || fields_of(line, separator).size() != columns.size()) continue;
      const auto other = std::ranges::find_if_not(names, is_number);
      if (other == names.end())
        refuse_input(place_in(path, i + 1), "this row of numbers is not parted in the same way as the rows below");
      refuse_input(place_in(path, i + 1), "{} is not a finite number", in_quotes(*other));
    }
    const auto is_short = [](const Table::Column& column) {
      return code_points(column.name).size() <= 7 && lower_case(column.name).find("time") == std::string::npos;
    };
    if (rows_taken == 1 &&
        (is_remark || !std::ranges::all_of(columns, is_short) || !lower_case(names[0]).starts_with('t')))
      return;
    for (size_t c = 0; c < names.size(); ++c) file.units[c] = std::exchange(columns[c].name, names[c]);
    file.header_line = i + 1;
    ++rows_taken;
  }
}

/// A name such as `Time [ns]` or `time_ns`, as words.
std::string with_spaces(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return std::string_view("_()[]/,").find(letter) != std::string_view::npos; }, ' ');
  return name;
}

std::optional<double> seconds_in(std::string_view word) {
  static const Quantity spelled{"a time",
                                {"s", "sec", "secs", "second", "seconds"},
                                "",
                                {{"picoseconds", 1e-12},
                                 {"femtoseconds", 1e-15},
                                 {"nanoseconds", 1e-9},
                                 {"microseconds", 1e-6},
                                 {"milliseconds", 1e-3}}};
  return unit_scale(lower_case(word), spelled);
}

}  // namespace

bool NumberFile::is_time(size_t column) const {
  const std::string name = with_spaces(lower_case(table.columns[column].name));
  const Words words = split_words(name);
  return !words.empty() && (words[0] == "time" || words[0] == "t");
}

std::vector<double> NumberFile::seconds(size_t column) const {
  const std::string header =
      table.columns[column].name + (units[column].empty() || units[column] == "-" ? "" : " (" + units[column] + ')');
  const std::string spaced = with_spaces(header);
  const Words words = split_words(spaced);
  const std::optional<double> unit = words.empty() ? std::nullopt : seconds_in(words.back());
  if (!unit && (header.ends_with(')') || header.ends_with(']')))
    refuse_input(place_in(path, header_line), "the column of times is {}, and its unit must be s, ms, us, ns, ps or fs",
                 in_quotes(header));
  std::vector<double> times = table.columns[column].values;
  for (size_t i = 0; i < times.size(); ++i) {
    times[i] *= unit.value_or(1);
    if (i > 0 && times[i] <= times[i - 1])
      refuse_input(place_in(path, lines[i]), "the time {:g} s is not later than the one before", times[i]);
  }
  return times;
}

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

void append_csv_numbers(std::string& row, std::initializer_list<double> values) {
  for (const double value : values) fmt::format_to(std::back_inserter(row), ",{:.9g}", value);
}

NumberFile read_number_file(const Path& path) {
  const std::string text = read_text(path);
  const Words lines = split_lines(text);
  const auto first_row = static_cast<size_t>(std::ranges::find_if(lines, is_data) - lines.begin());
  if (first_row == lines.size()) refuse_input(place_in(path, 1), "the file has no rows of numbers");
  const char separator = separator_of(lines[first_row]);

  NumberFile file{path};
  file.table.columns.resize(fields_of(lines[first_row], separator).size());
  read_header(path, lines, first_row, separator, file);
  // Columns of remarks may follow the first two.
  const Words first_fields = fields_of(lines[first_row], separator);
  size_t width = first_fields.size();
  while (width > 2 && !number_in(first_fields[width - 1], separator)) --width;
  file.table.columns.resize(width);
  size_t rows_with_more = 0;
  for (size_t i = first_row; i < lines.size(); ++i) {
    if (is_passed_over(lines[i])) continue;
    const Words fields = fields_of(lines[i], separator);
    if (fields.size() < width || fields.size() > first_fields.size())
      refuse_input(place_in(path, i + 1), "this row has {} values, and the first has {}", fields.size(),
                   first_fields.size());
    for (size_t c = 0; c < width; ++c) {
      const std::optional<double> value = number_in(fields[c], separator);
      if (!value)
        refuse_input(place_in(path, i + 1), "{} in column {} is not a finite number", in_quotes(fields[c]), c + 1);
      file.table.columns[c].values.push_back(*value);
    }
    file.lines.push_back(i + 1);
    if (fields.size() > width && number_in(fields[width], separator)) ++rows_with_more;
  }
  // A column that has numbers in all other rows holds no remarks.
  if (rows_with_more != 0 && rows_with_more + 1 == file.lines.size())
    refuse_input(place_in(path, first_row + 1), "{} in column {} is not a finite number",
                 in_quotes(first_fields[width]), width + 1);
  return file;
}

}  // namespace weft::formats
