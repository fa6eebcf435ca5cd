#include "scenes/results/records.hpp"

#include <algorithm>
#include <cmath>

#include "base/contract.hpp"
#include "files/csv.hpp"

namespace weft::formats {
namespace {

using ColumnKind = Records::Column::Kind;

}  // namespace

RecordBuilder::RecordBuilder(std::vector<Records::Column> columns)
    : records_{std::move(columns)}, indices_(records_.columns.size()) {
  WEFT_EXPECTS(!records_.columns.empty());
}

RecordBuilder& RecordBuilder::text(const std::string& label) {
  Records::Column& column = records_.columns[next_];
  WEFT_EXPECTS(column.kind == ColumnKind::text);
  const auto [found, is_new] = indices_[next_].try_emplace(label, column.labels.size());
  if (is_new) column.labels.push_back(label);
  return numbers({static_cast<double>(found->second)});
}

RecordBuilder& RecordBuilder::numbers(std::initializer_list<double> values) {
  for (const double value : values) {
    records_.columns[next_].values.push_back(value);
    next_ = (next_ + 1) % records_.columns.size();
  }
  return *this;
}

RecordBuilder& RecordBuilder::empty_cells(size_t count) {
  for (; count > 0; --count) records_.columns[next_].kind == ColumnKind::text ? text("") : numbers({NAN});
  return *this;
}

Records RecordBuilder::take() {
  WEFT_EXPECTS(next_ == 0);
  Records taken;
  for (Records::Column& column : records_.columns)
    taken.columns.push_back(std::exchange(column, {column.name, column.unit, column.kind}));
  indices_.assign(indices_.size(), {});
  return taken;
}

Records::Column text_column(std::string name) { return {std::move(name), "", ColumnKind::text}; }

std::vector<Records::Column> number_columns(std::string_view names, std::string_view unit) {
  std::vector<Records::Column> columns;
  for (const std::string_view name : split_words(names)) columns.push_back({std::string(name), std::string(unit)});
  return columns;
}

std::vector<Records::Column> joined_columns(std::initializer_list<std::vector<Records::Column>> groups) {
  std::vector<Records::Column> columns;
  for (const auto& group : groups) columns.insert(columns.end(), group.begin(), group.end());
  return columns;
}

std::string csv_header(const Records& records) {
  std::string header;
  for (const Records::Column& column : records.columns) header += column.name + ',';
  header.back() = '\n';
  return header;
}

std::string csv_rows(const Records& records) {
  std::vector<std::vector<std::string>> fields(records.columns.size());
  for (size_t c = 0; c < fields.size(); ++c)
    std::ranges::transform(records.columns[c].labels, std::back_inserter(fields[c]), csv_field);
  std::string text;
  for (size_t row = 0; row < records.rows(); ++row) {
    for (size_t c = 0; c < fields.size(); ++c) {
      const double value = records.columns[c].values[row];
      const ColumnKind kind = records.columns[c].kind;
      if (kind == ColumnKind::text) text += fields[c][static_cast<size_t>(value)];
      if (kind == ColumnKind::whole) fmt::format_to(std::back_inserter(text), "{}", static_cast<std::uint64_t>(value));
      if (kind == ColumnKind::number && !std::isnan(value)) fmt::format_to(std::back_inserter(text), "{:.9g}", value);
      text += c + 1 == fields.size() ? '\n' : ',';
    }
  }
  return text;
}

}  // namespace weft::formats
