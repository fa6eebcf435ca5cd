#pragma once

#include <string>
#include <string_view>
#include <vector>
#include <weft/error.hpp>

namespace weft {

/// Named columns of numbers, all of one length.
struct Table {
  struct Column {
    std::string name;
    std::vector<double> values;
  };

  std::vector<Column> columns;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }

  /// Throws if no column has that name.
  const std::vector<double>& operator[](std::string_view name) const {
    for (const Column& column : columns) {
      if (column.name == name) return column.values;
    }
    throw Error("the table has no column '" + std::string(name) + "'");
  }

  /// Takes a value for each column.
  void add_row(const std::vector<double>& row) {
    if (row.size() != columns.size()) throw Error("a row of a table needs one value for each column");
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].values.push_back(row[i]);
  }
};

}  // namespace weft
