// Runs whose results stay in memory.
#pragma once

#include <map>
#include <weft/fdtd/results.hpp>
#include <weft/formats/scene_value.hpp>

namespace weft::formats {

/// The columns of a result's CSV file.
struct Records {
  struct Column {
    enum class Kind { number, whole, text };

    std::string name;
    std::string unit{};
    Kind kind = Kind::number;
    /// A cell that is empty in the file is NaN. Text is an index into `labels`.
    std::vector<double> values{};
    std::vector<std::string> labels{};
  };

  std::vector<Column> columns;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }
};

/// Rows from the top, with a byte each for a pixel's red, green and blue in sRGB.
struct RgbPicture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> bytes;
};

using ResultValue = std::variant<std::shared_ptr<const Records>, std::shared_ptr<const fdtd::Frames>,
                                 std::shared_ptr<const fdtd::Phasors>, std::shared_ptr<const RgbPicture>>;

/// FDTD's go by their monitors' names, beside `s_parameters` and `impedance`, and a gprMax model's receivers by `rx1`
/// and so on. Those of bodies and effects go by their keys in `[output]`.
using NamedResults = std::map<std::string, ResultValue>;

struct KeptResults {
  bool is_finished = false;
  std::vector<NamedResults> traces;  ///< A B-scan has one for each trace that ran, and any other run has one.
  std::string summary;               ///< The text of summary.json, with no list of files.
  /// Writes the files that `Job::run` would have written to a folder. It needs no device.
  std::function<Outcome(const std::filesystem::path& folder, const Reporter& reporter)> save;
  bool is_scan = false;
};

/// Runs the scenes in turn, writes nothing, and gives each one's results to `take`. With several, all are checked
/// first, an error starts with a place such as `scenes[2]`, and small FDTD runs step together. After the results of a
/// run that was stopped, it returns.
void run_in_memory(const Device& device, std::span<const SceneSource> scenes, const Reporter& reporter,
                   const std::function<void(KeptResults)>& take);

/// Refuses what `run_in_memory` would before its first step, and says what the run needs.
void check_in_memory(const Device& device, const SceneSource& scene, const Reporter& reporter);

/// Writes the files of a run that were kept elsewhere, by their paths in a folder. Like `KeptResults::save`, it never
/// replaces a file of the user's.
Outcome write_result_files(const std::filesystem::path& folder, const std::map<std::string, std::string>& files,
                           const Reporter& reporter = {});

}  // namespace weft::formats
