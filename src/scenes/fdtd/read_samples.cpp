// A waveform from a file of times and values.
#include "scenes/fdtd/read_samples.hpp"

#include <algorithm>

#include "files/input_file.hpp"
#include "files/tables/cell_numbers.hpp"
#include "scenes/data_keys.hpp"

namespace weft::formats {
namespace {

class SampleReader {
 public:
  explicit SampleReader(const Entry& entry)
      : entry_(entry), path_(entry["file"].file()), table_(path_, table_keys_of(entry)) {
    settle_first_row();
    table_.require_no_further_numbers();
    columns_ = table_.number_columns();
    if (has_row_labels()) columns_.erase(columns_.begin());
    if (columns_.size() < 2)
      refuse_input(table_.place(0),
                   "a waveform needs a column of times and a column of values, with only numbers in them");
    if (table_.rows() < 2) refuse_input(table_.place(0), "a waveform needs two or more rows");
  }

  fdtd::Waveform read(double duration) {
    const size_t time_column = find_time_column();
    std::erase(columns_, time_column);
    std::vector<double> times = read_times(time_column);
    std::vector<double> values = read_values(time_column);
    if (times[1] - times[0] > 100 * duration) {
      refuse_input(
          table_.place(1),
          "this sample is {:g} s after the first, and the whole run lasts {:g} s. Times are in seconds, unless "
          "a header such as time_ns or the key time_unit gives their unit",
          times[1] - times[0], duration);
    }
    const std::optional<double> given_delay = entry_.optional_number("delay");
    const double delay = given_delay.value_or(acts_before_zero(times) ? -times[0] : 0);
    for (double& time : times) time += delay;
    if (!given_delay && delay > 0) require_pulse_within(times, values, duration, delay);
    try {
      return fdtd::Waveform::samples(std::move(times), std::move(values));
    } catch (const InputError& error) {
      throw InputError(entry_.place(), error.problem());
    }
  }

 private:
  /// pandas names the columns of a bare array 0, 1 and so on. It writes all floats with a point or an exponent.
  void settle_first_row() {
    const size_t first = table_.number_columns()[0];
    if (!table_.may_start_with_header() || table_.cell(0, first) != "0" || table_.rows() < 3) return;
    if (table_.number(1, first) <= 0) return table_.take_first_row_as_header();
    for (size_t row = 1; row < table_.rows(); ++row) {
      for (const size_t column : table_.number_columns()) {
        if (table_.cell(row, column).find_first_of(".,eE") == std::string_view::npos) return;
      }
    }
    refuse_input(table_.place(0),
                 "this row may be a sample, or the header that pandas writes; give header = false or header = true");
  }

  /// pandas and R leave the cell above the labels empty.
  bool has_row_labels() const {
    const auto is_time = [&](size_t column) { return table_.label(column).is_time(); };
    return columns_.size() > 2 && table_.header().line != 0 && table_.label(columns_[0]).name.empty() &&
           (counts_up(table_.column_cells(columns_[0])) || std::ranges::any_of(columns_, is_time));
  }

  /// By its name, or by its number in the file, from 1.
  size_t chosen_column(const Entry& choice) const {
    if (!choice.is_text()) return choice.count(1, table_.number_columns().back() + 1) - 1;
    const std::vector<ColumnLabel>& labels = table_.header().labels;
    if (labels.empty()) choice.refuse("is a name, and the file has no header; give the column's number");
    // An oscilloscope may have a row such as `Second,Volt`, which serves as names and as units.
    Words names;
    std::vector<size_t> columns;
    for (const auto part : {&ColumnLabel::name, &ColumnLabel::unit_cell}) {
      for (size_t c = 0; c < labels.size(); ++c) {
        if ((labels[c].*part).empty()) continue;
        names.push_back(labels[c].*part);
        columns.push_back(c);
      }
    }
    // Names may differ in their case alone, as t and T do.
    const auto exact = std::ranges::find(names, choice.text());
    return columns[exact != names.end() ? static_cast<size_t>(exact - names.begin()) : choice.choice(names)];
  }

  size_t find_time_column() const {
    if (const Entry* choice = entry_.find("time_column")) return chosen_column(*choice);
    return std::ranges::min(columns_, {}, [&](size_t column) {
      const ColumnLabel label = table_.label(column);
      return label.first_word() == "time" ? 0 : label.first_word() == "t" ? 1 : label.is_time() ? 2 : 3;
    });
  }

  /// The number below a name in the header.
  std::optional<double> header_number(std::string_view name) const {
    const std::vector<ColumnLabel>& labels = table_.header().labels;
    const auto found = std::ranges::find(labels, name, &ColumnLabel::name);
    return found == labels.end() ? std::nullopt : parse_number(found->unit_cell);
  }

  std::vector<double> read_times(size_t column) const {
    if (const Entry* key = entry_.find("time_unit")) {
      const std::optional<double> named = key->is_text() ? unit_scale(key->text(), quantities::time) : std::nullopt;
      const double unit = named ? *named : key->quantity(quantities::time);
      if (unit <= 0) key->refuse("must be above 0");
      return table_.seconds(column, unit);
    }
    // Rigol's oscilloscopes number the samples, and give their start and their spacing in the header.
    const std::optional<double> start = header_number("Start");
    const std::optional<double> increment = header_number("Increment");
    if (table_.label(column).unit_cell != "Sequence" || !start || !increment) return table_.seconds(column);
    std::vector<double> times = table_.seconds(column, increment);
    for (double& time : times) time += *start;
    return times;
  }

  std::vector<double> read_values(size_t time_column) const {
    const Entry* choice = entry_.find("column");
    if (choice == nullptr && columns_.size() > 1)
      entry_["file"].refuse(
          "has {} columns of numbers; give 'column', the name or the number of the one with the values",
          columns_.size() + 1);
    const size_t column = choice != nullptr ? chosen_column(*choice) : columns_[0];
    if (column == time_column) choice->refuse("is the column of times; give 'time_column' if they are in another");
    const ColumnLabel label = table_.label(column);
    const std::optional<double> scale = entry_.has("scale") ? entry_["scale"].number() : label.value_scale();
    if (!scale)
      refuse_input(
          place_in(path_, table_.header().line),
          "the column of values is {}, and its unit is not plainly V or A with a prefix, in UTF-8; give 'scale', "
          "the factor for its values",
          label.quoted());
    std::vector<double> values = table_.numbers(column);
    for (double& value : values) value *= *scale;
    return values;
  }

  /// All columns count, so that sources from one file keep their timing.
  bool acts_before_zero(const std::vector<double>& times) const {
    for (size_t row = 0; row < times.size() && times[row] < 0; ++row) {
      for (const size_t column : columns_) {
        const std::string_view cell = table_.cell(row, column);
        if (number_in_cell(cell, '.').value_or(number_in_cell(cell, ',').value_or(0)) != 0) return true;
      }
    }
    return false;
  }

  /// A record that starts long before its trigger would fill the run with its noise.
  void require_pulse_within(const std::vector<double>& times, const std::vector<double>& values, double duration,
                            double delay) const {
    const auto size_of = [](double value) { return std::abs(value); };
    const double half_peak = size_of(std::ranges::max(values, {}, size_of)) / 2;
    const auto strong = std::ranges::find_if(values, [&](double value) { return size_of(value) >= half_peak; });
    if (const auto row = static_cast<size_t>(strong - values.begin()); times[row] > duration)
      refuse_input(table_.place(row),
                   "the file starts at {}, so the run starts there too, and ends before this sample of the pulse; make "
                   "the run longer, or give 'delay', which is added to the file's times",
                   quantity_text(-delay, "s"));
  }

  const Entry& entry_;
  Path path_;
  DataTable table_;
  std::vector<size_t> columns_;  ///< Those that may hold the values.
};

}  // namespace

fdtd::Waveform read_samples(const Entry& table, double duration) { return SampleReader(table).read(duration); }

}  // namespace weft::formats
