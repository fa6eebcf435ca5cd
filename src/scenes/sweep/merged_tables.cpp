#include "scenes/sweep/merged_tables.hpp"

#include <fstream>

#include "files/arithmetic.hpp"
#include "files/csv.hpp"
#include "files/input_file.hpp"

namespace weft::formats {
namespace {

/// A quantity becomes a bare number, and anything else stays text.
std::string cell_of(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  if (is_quoted) value = value.substr(1, value.size() - 2);
  try {
    return fmt::format("{:.15g}", as_bare_number(evaluate(value, {}, "", "")));
  } catch (const InputError&) {
    return csv_field(value);
  }
}

std::string cells_of(const SweepPoint& point) {
  std::string cells;
  for (const std::string& value : point.values) cells += cell_of(value) + ',';
  return cells;
}

/// A name that the table has already gets a mark.
std::string header_for(const SweepPoints& sweep, const std::string& own) {
  std::string header;
  for (const std::string& name : sweep.names) {
    const bool is_taken = fmt::format(",{},", own).find(fmt::format(",{},", name)) != std::string::npos;
    header += csv_field(is_taken ? "swept_" + name : name) + ',';
  }
  return header + own + '\n';
}

class MergedTable {
 public:
  MergedTable(OutputFolder& folder, const SweepPoints& sweep, std::string name)
      : folder_(folder), sweep_(sweep), name_(std::move(name)) {}

  void add(const SweepPoint& point, RunLog& log) {
    constexpr size_t longest_piece = 1 << 20;
    const Path source = folder_.path() / point.label / name_;
    std::ifstream stream(source, std::ios::binary);
    std::string line;
    if (!std::getline(stream, line)) fail("cannot read back {}", source.string());
    if (file_ == nullptr) file_ = &folder_.open(name_, header_for(sweep_, header_ = line));
    if (line != header_)
      return log.warn(source.string(), "its columns differ from the first run's, so the merged table leaves it out");
    const std::string cells = cells_of(point);
    std::string rows;
    // A line break within quotes is part of a name.
    for (bool is_in_quotes = false; std::getline(stream, line);) {
      rows.append(is_in_quotes ? "" : cells).append(line) += '\n';
      is_in_quotes = is_in_quotes != (std::ranges::count(line, '"') % 2 == 1);
      if (rows.size() > longest_piece) file_->append(std::exchange(rows, {}));
    }
    if (stream.bad()) fail("cannot read back {}", source.string());
    file_->append(rows);
  }

  void close() { file_->close(); }

 private:
  OutputFolder& folder_;
  const SweepPoints& sweep_;
  std::string name_;
  std::string header_;
  detail::TemporaryFile* file_ = nullptr;
};

}  // namespace

void write_merged_tables(OutputFolder& folder, const SweepPoints& sweep,
                         const std::map<size_t, std::vector<std::string>>& files, RunLog& log) {
  std::map<std::string, std::vector<size_t>> runs_by_name;
  std::string list = header_for(sweep, "folder");
  for (const auto& [run, names] : files) {
    list += cells_of(sweep.points[run]) + csv_field(sweep.points[run].label) + '\n';
    for (const std::string& name : names) {
      if (extension_of(name) == "csv") runs_by_name[name].push_back(run);
    }
  }
  for (const auto& [name, runs] : runs_by_name) {
    MergedTable table(folder, sweep, name);
    for (const size_t run : runs) table.add(sweep.points[run], log);
    table.close();
  }
  folder.write("sweep.csv", list);
}

}  // namespace weft::formats
