// The heights of a height field, from a picture, an array or a table.
#include "files/input_file.hpp"
#include "files/npy.hpp"
#include "files/pictures/image.hpp"
#include "files/tables/cell_numbers.hpp"
#include "scenes/data_keys.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

/// Every cell of a table is a height, but for a header, labels of the rows, and a last column of remarks.
class HeightTable {
 public:
  HeightTable(const Path& file, const TableKeys& keys) : file_(file), keys_(keys), table_(file, keys) {
    first_ = table_.number_columns()[0];
    for (size_t row = 0; row < table_.rows(); ++row) {
      end_ = std::max(end_, table_.width(row));
      for (size_t c = 0; c < first_; ++c) first_ = table_.cell(row, c).empty() ? first_ : c;
    }
    // pandas writes a column of NaN as a name above empty cells.
    if (table_.header().is_a_row) end_ = std::max(end_, table_.header().labels.size());
    if (end_ > table_.number_columns().back() + 1 && holds_remarks(end_ - 1)) --end_;
  }

  Raster read() {
    if (const std::optional<size_t> line = table_.line_of_empty_cells())
      refuse_input(place_in(file_, *line), "this row has separators and no heights; fill it, or take it out");
    if (table_.may_start_with_header() && table_.rows() > 2 && varies(1, 0))
      refuse_input(table_.place(0),
                   "this row counts up, so it may be heights or a header, as pandas writes one; give header = false or "
                   "header = true");
    if (keys_.has_row_labels ? *keys_.has_row_labels : starts_with_labels()) ++first_;
    Raster heights{end_ - first_};
    for (size_t row = 0; row < table_.rows(); ++row) {
      for (size_t c = first_; c < end_; ++c) heights.values.push_back(table_.number(row, c));
    }
    return heights;
  }

 private:
  /// A column that is empty, or has only marks such as `-`, may be heights that are missing.
  bool holds_remarks(size_t column) const {
    const Words cells = table_.column_cells(column);
    const auto is_number = [](std::string_view cell) { return stands_for_number(cell) || starts_as_number(cell); };
    return std::ranges::none_of(cells, is_number) &&
           std::ranges::any_of(cells, [](std::string_view cell) { return cell.size() > 2; });
  }

  /// Whether any cell differs from the one so many rows and columns before it. If none does, the first row or column
  /// leaves the surface the same, whether it is heights or not.
  bool varies(size_t rows, size_t columns) const {
    for (size_t row = rows; row < table_.rows(); ++row) {
      for (size_t c = first_ + columns; c < end_; ++c) {
        if (table_.cell(row, c) != table_.cell(row - rows, c - columns)) return true;
      }
    }
    return false;
  }

  bool starts_with_labels() const {
    if (table_.header().is_a_row && table_.label(first_).name.empty()) return true;
    const Words cells = table_.column_cells(first_);
    const auto is_word = [](std::string_view cell) { return !cell.empty() && !stands_for_number(cell); };
    if (std::ranges::all_of(cells, is_word))
      refuse_input(table_.place(0), "{} is not a height; if this column labels the rows, give row_labels = true",
                   in_quotes(cells[0]));
    if (counts_up(cells) && cells.size() > 1 && end_ - first_ > 2 && varies(0, 1))
      refuse_input(
          table_.place(0),
          "the first column counts up, so it may be heights or the labels of the rows; give row_labels = false "
          "or row_labels = true");
    return false;
  }

  const Path& file_;
  const TableKeys& keys_;
  DataTable table_;
  size_t first_ = 0;  ///< These two are the range of the columns.
  size_t end_ = 0;
};

/// The first axis runs over the rows, as NumPy prints and saves an array.
Raster heights_in_array(const Path& file) {
  const FloatArray array = read_npy(file);
  if (array.size[2] != 1) refuse_input(file.string(), "the array has three axes, and heights have two");
  std::vector<float> by_rows;
  append_reversed<float>(array.values, array.size, by_rows);
  return {array.size[1], {by_rows.begin(), by_rows.end()}};
}

}  // namespace

void read_heights(const Entry& shape, rigid::HeightField& field) {
  const Path& file = shape["file"].file();
  const std::string extension = extension_of(file);
  for (const std::string_view key : {"header", "row_labels", "decimal"}) {
    if (shape.has(key) && (extension == "png" || extension == "npy")) shape[key].refuse("is only for a file of text");
  }
  TableKeys keys = table_keys_of(shape);
  if (shape.has("row_labels")) keys.has_row_labels = shape["row_labels"].flag();
  const Raster heights = at_place(shape["file"].place(), [&] {
    if (extension == "png") return read_gray_levels(file);
    return extension == "npy" ? heights_in_array(file) : HeightTable(file, keys).read();
  });
  field.columns = static_cast<u32>(heights.columns);
  for (const double height : heights.values) field.heights.push_back(static_cast<f32>(height));
}

}  // namespace weft::formats
