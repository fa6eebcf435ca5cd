#pragma once

#include "formats_test.hpp"

namespace weft::formats {

using testing::AllOf;

class WithRows : public InFolder {
 protected:
  struct Row {
    std::map<std::string, std::string> fields;

    double operator[](const std::string& column) const { return std::stod(fields.at(column)); }
  };

  /// Of a CSV file with no quotes.
  std::vector<Row> rows(const std::string& name) const {
    std::istringstream lines(read_text(out / name));
    std::vector<std::string> columns;
    std::vector<Row> found;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      if (!columns.empty()) found.emplace_back();
      size_t at = 0;
      for (std::string field; std::getline(fields, field, ',');) {
        if (found.empty()) columns.push_back(field);
        if (!found.empty()) found.back().fields[columns.at(at++)] = field;
      }
    }
    return found;
  }

  Row body(const std::string& name) const {
    for (const Row& row : rows("bodies.csv")) {
      if (row.fields.at("name") == name) return row;
    }
    throw std::runtime_error("bodies.csv has no " + name);
  }
};

}  // namespace weft::formats
