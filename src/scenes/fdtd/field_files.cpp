// Results that are fields on a lattice.
#include <numbers>

#include "base/contract.hpp"
#include "files/csv.hpp"
#include "files/hdf5.hpp"
#include "files/npy.hpp"
#include "files/pictures/gif.hpp"
#include "files/units.hpp"
#include "files/vtk.hpp"
#include "scenes/fdtd/field_picture.hpp"
#include "scenes/fdtd/lattice_files.hpp"
#include "scenes/fdtd/result_files.hpp"

namespace weft::formats {
namespace {

/// With more frames than this, the default picture is one GIF.
constexpr size_t max_default_pictures = 8;
constexpr size_t frames_in_period = 20;

template <class T>
class FieldWriter {
 public:
  FieldWriter(const ResultTarget& target, const fdtd::FieldSeries<T>& series)
      : target_(target),
        series_(series),
        lattice_(series.lattice),
        slice_(target.prepared, lattice_),
        frames_(series.at.size()) {}

  void write() const {
    Words formats = target_.formats.empty() ? default_formats() : target_.formats;
    if (lattice_.is_graded() && std::ranges::count(formats, "vtr") != 0) std::erase(formats, "vti");
    for (const std::string_view format : formats) write_as(format);
  }

 private:
  static constexpr bool is_complex = !std::same_as<T, float>;
  static constexpr const char* at_name = is_complex ? "frequency_hz" : "time_s";

  void write_as(std::string_view format) const {
    if (format == "csv") return write_csv();
    if (format == "h5") return write_hdf5();
    if (format == "vti" || format == "vtr") return write_vtk(vtk_extension(lattice_, format));
    if (format == "npy") write_coordinates(target_.folder, target_.name, lattice_, target_.scene().dimensions());
    for (size_t c = 0; c < series_.components.size(); ++c) {
      if (format == "npy") {
        target_.folder.write(stem(c) + ".npy", npy_bytes(numpy_order(c), shape()));
      } else if (format == "png") {
        write_pictures(c);
      } else if (format == "gif") {
        write_animation(c);
      } else {
        internal_error("fields have no format '{}'", format);
      }
    }
  }

  Words default_formats() const {
    const auto axes = std::ranges::count_if(lattice_.size, [](size_t size) { return size > 1; });
    if (axes < 2) return {"csv"};
    if (axes == 3) return {"npy", "vti"};
    return {"npy", is_complex || frames_ <= max_default_pictures ? "png" : "gif"};
  }

  std::string component(size_t c) const { return std::string(to_string(series_.components[c])); }
  std::string stem(size_t c) const {
    return series_.components.size() == 1 ? target_.name : target_.name + '_' + component(c);
  }
  std::string number(size_t frame) const {
    return frames_ == 1 && target_.is_finished ? "" : fmt::format("_{:04}", frame);
  }

  Sizes shape() const {
    Sizes sizes{frames_};
    sizes.insert(sizes.end(), lattice_.size.begin(), lattice_.size.begin() + target_.scene().dimensions());
    return sizes;
  }

  std::vector<T> numpy_order(size_t c) const {
    std::vector<T> values;
    for (size_t frame = 0; frame < frames_; ++frame) append_reversed(series_.field(frame, c), lattice_.size, values);
    return values;
  }

  /// Returns a component as named arrays of real numbers: one for snapshots, and two for phasors.
  std::vector<std::pair<std::string, std::vector<float>>> parts(size_t c, size_t frame) const {
    std::vector<std::pair<std::string, std::vector<float>>> all{{component(c) + (is_complex ? "_re" : ""), {}}};
    if (is_complex) all.push_back({component(c) + "_im", {}});
    for (const T& value : series_.field(frame, c)) {
      all[0].second.push_back(std::real(value));
      if (is_complex) all[1].second.push_back(std::imag(value));
    }
    return all;
  }

  Table table() const {
    Table table;
    for (size_t frame = 0; frame < frames_; ++frame) {
      size_t next = 0;
      const auto column = [&](const std::string& name) -> std::vector<double>& {
        if (frame == 0) table.columns.push_back({name});
        return table.columns[next++].values;
      };
      column(at_name).resize((frame + 1) * lattice_.count(), series_.at[frame]);
      for (size_t a = 0; a < target_.scene().dimensions(); ++a) {
        std::vector<double>& coordinates = column(fmt::format("{}_m", "xyz"[a]));
        for (size_t i = 0; i < lattice_.count(); ++i) coordinates.push_back(lattice_.point(lattice_.index(i))[a]);
      }
      for (size_t c = 0; c < series_.components.size(); ++c) {
        for (const auto& [name, values] : parts(c, frame)) std::ranges::copy(values, std::back_inserter(column(name)));
      }
    }
    return table;
  }

  void write_csv() const { target_.folder.write(target_.name + ".csv", csv_text(table())); }

  void write_hdf5() const {
    Hdf5Writer file;
    mark_result(file, target_);
    file.add(at_name, series_.at);
    for (size_t a = 0; a < target_.scene().dimensions(); ++a) {
      file.add(fmt::format("{}_m", "xyz"[a]), coordinates_of(lattice_, a));
      if (lattice_.is_graded()) file.add(fmt::format("{}_planes_m", "xyz"[a]), planes_of(lattice_, a));
    }
    for (size_t c = 0; c < series_.components.size(); ++c) file.add(component(c), numpy_order(c), shape());
    target_.folder.write(target_.name + ".h5", file.bytes());
  }

  void write_vtk(std::string_view extension) const {
    std::vector<std::pair<double, std::string>> files;
    for (size_t frame = 0; frame < frames_; ++frame) {
      std::string arrays;
      for (size_t c = 0; c < series_.components.size(); ++c) {
        for (const auto& [name, values] : parts(c, frame)) arrays += vtk_array<float>(name, values);
      }
      const size_t file = target_.folder.write(fmt::format("{}{}.{}", target_.name, number(frame), extension),
                                               vtk_cells(lattice_, extension, arrays));
      files.emplace_back(series_.at[frame], target_.folder.name_of(file, target_.is_finished));
    }
    if (frames_ > 1) target_.folder.write(target_.name + ".pvd", vtk_series(files));
  }

  template <class Convert>
  std::vector<float> plane(size_t c, size_t frame, const Convert& convert) const {
    std::vector<float> values;
    for (const T& value : slice_.cut(series_.field(frame, c))) values.push_back(convert(value));
    return values;
  }

  std::vector<float> sizes(size_t c, size_t frame) const {
    return plane(c, frame, [](const T& value) { return std::abs(value); });
  }

  /// All frames share a scale, so that they can be compared.
  HeatMap heat_map(size_t c, bool is_signed, double contrast) const {
    double level = 0;
    for (size_t frame = 0; frame < frames_; ++frame) level = std::max(level, bright_level(sizes(c, frame)) / contrast);
    if (level == 0) level = 1;
    const PlotAxis bar{is_signed ? component(c) : '|' + component(c) + '|',
                       is_electric(series_.components[c]) ? "V/m" : "A/m", is_signed ? -level : 0, level};
    return slice_.heat_map(bar, is_signed ? Colormap::diverging : Colormap::sequential);
  }

  std::string title(size_t frame) const {
    return fmt::format("{}{} at {}{}", target_.name, target_.is_finished ? "" : " (partial)",
                       quantity_text(series_.at[frame], is_complex ? "Hz" : "s"), slice_.depth_text());
  }

  void write_pictures(size_t c) const {
    const HeatMap map = heat_map(c, !is_complex, 1);
    for (size_t frame = 0; frame < frames_; ++frame) {
      const std::vector<float> values =
          plane(c, frame, [](const T& value) { return is_complex ? std::abs(value) : std::real(value); });
      target_.folder.write(stem(c) + number(frame) + ".png",
                           png_bytes(map.draw(values, slice_.columns(), title(frame))));
    }
  }

  /// Snapshots make one animation. Phasors make one for each frequency, which shows a period.
  void write_animation(size_t c) const {
    // A pulse spreads, so it is brightest in its first frames.
    const HeatMap map = heat_map(c, true, is_complex ? 1 : 2);
    for (size_t film = 0; film < (is_complex ? frames_ : 1); ++film) {
      const auto picture = [&](size_t n) {
        const size_t frame = is_complex ? film : n;
        const auto turn = std::polar(
            1.0F, is_complex ? -2 * std::numbers::pi_v<float> * static_cast<float>(n) / frames_in_period : 0);
        return map.draw(plane(c, frame, [&](const T& value) { return std::real(value * turn); }), slice_.columns(),
                        title(frame));
      };
      target_.folder.write(stem(c) + (is_complex ? number(film) : "") + ".gif",
                           gif_bytes(is_complex ? frames_in_period : frames_, picture));
    }
  }

  const ResultTarget& target_;
  const fdtd::FieldSeries<T>& series_;
  const fdtd::Lattice& lattice_;
  Slice slice_;
  size_t frames_;
};

}  // namespace

void write_result(const ResultTarget& target, const fdtd::Frames& frames) {
  if (!frames.at.empty()) FieldWriter(target, frames).write();
}

void write_result(const ResultTarget& target, const fdtd::Phasors& phasors) { FieldWriter(target, phasors).write(); }

}  // namespace weft::formats
