// Tables of results with text in them, row by row and as CSV.
#pragma once

#include <unordered_map>
#include <weft/formats/kept_results.hpp>

#include "files/text.hpp"

namespace weft::formats {

/// Fills the cells of a table from left to right, and row after row.
class RecordBuilder {
 public:
  explicit RecordBuilder(std::vector<Records::Column> columns);

  RecordBuilder& text(const std::string& label);
  RecordBuilder& numbers(std::initializer_list<double> values);
  RecordBuilder& empty_cells(size_t count);

  size_t rows() const { return records_.columns.back().values.size(); }

  /// Returns the rows so far, and starts afresh.
  Records take();

 private:
  Records records_;
  std::vector<std::unordered_map<std::string, size_t>> indices_;  ///< Of each column's labels.
  size_t next_ = 0;
};

Records::Column text_column(std::string name);

/// Returns a column with this unit for each of the names, which stand apart by spaces.
std::vector<Records::Column> number_columns(std::string_view names, std::string_view unit);

std::vector<Records::Column> joined_columns(std::initializer_list<std::vector<Records::Column>> groups);

std::string csv_header(const Records& records);
std::string csv_rows(const Records& records);
inline std::string csv_text(const Records& records) { return csv_header(records) + csv_rows(records); }

}  // namespace weft::formats
