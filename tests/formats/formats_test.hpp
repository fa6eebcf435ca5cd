#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <weft/formats.hpp>

#include "fdtd/fdtd_test.hpp"
#include "files/csv.hpp"
#include "files/hdf5.hpp"
#include "files/input_file.hpp"

namespace weft::formats {

using fdtd::host;
using fdtd::Numbers;
using fdtd::peak;
using fdtd::worst_difference;
using testing::ElementsAre;
using testing::HasSubstr;

/// A test with a folder of its own.
class InFolder : public testing::Test {
 protected:
  InFolder() { std::filesystem::create_directory(folder); }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  Path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    // The fuzzer starts from these. Under their own names they serve the scenes that name them.
    if (const char* kept = std::getenv("WEFT_KEEP_INPUTS"); kept != nullptr && bytes.size() < 8192) {
      for (const std::string& prefix : {std::string(), fmt::format("{:x}-", std::hash<std::string_view>()(bytes))})
        std::ofstream(Path(kept) / (prefix + name), std::ios::binary) << bytes;
    }
    return folder / name;
  }

  Outcome run(const std::string& name, std::string_view text, JobOptions options = {},
              const Reporter& reporter = {}) const {
    options.out = out;
    const Path file = write(name, text);
    Outcome outcome = Job::open(file, options)->run(host(), reporter);
    if (outcome.is_finished && !options.resume && extension_of(file) != "in")
      expect_same_once_written(file, options, outcome);
    return outcome;
  }

  /// Writes a scene with its overrides into another folder, and runs it there.
  void expect_same_once_written(const Path& file, const JobOptions& options, const Outcome& outcome) const {
    const Path other = folder / "written";
    write_scene(file, other / "copy.toml", options);
    const Outcome again = Job::open(other / "copy.toml", {.out = other / "out", .traces = options.traces})->run(host());
    EXPECT_TRUE(contents(again) == contents(outcome)) << read_text(other / "copy.toml");
    std::filesystem::remove_all(other);
  }

  /// A result's name depends on what else is in its folder, so the files that list names are left out.
  static std::multiset<std::string> contents(const Outcome& outcome) {
    std::multiset<std::string> all;
    for (const std::string& name : outcome.files) {
      if (extension_of(name) != "json" && extension_of(name) != "pvd") all.insert(read_bytes(outcome.folder / name));
    }
    return all;
  }

  /// The message with which both `check` and `run` refuse a file, less the folder.
  std::string refusal(const std::string& name, std::string_view text, JobOptions options = {}) const {
    options.out = out;
    std::array<std::string, 2> messages;
    for (const bool is_check : {true, false}) {
      try {
        const auto job = Job::open(write(name, text), options);
        if (is_check) job->check(host());
        if (!is_check) job->run(host());
      } catch (const InputError& error) {
        messages[is_check] = replaced(error.what(), folder.string() + '/', "");
      }
    }
    EXPECT_EQ(messages[0], messages[1]);
    return messages[0];
  }

  static std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
    return text;
  }

  /// The files under the folder for the results, or another, without the manifest.
  std::set<std::string> listing() const { return listing(out); }
  static std::set<std::string> listing(const Path& top) {
    std::set<std::string> names;
    for (const auto& file : std::filesystem::recursive_directory_iterator(top))
      names.insert(file.path().lexically_relative(top).string());
    names.erase(".weft-results");
    return names;
  }

  Table csv(const std::string& name) const { return read_number_file(out / name).table; }
  nlohmann::json json(const std::string& name) const { return nlohmann::json::parse(read_text(out / name)); }

  const Path folder = std::filesystem::temp_directory_path() / fmt::format("weft-test-{:x}", std::random_device()());
  const Path out = folder / "out";
};

/// Its source is at line 9, and its monitor at line 14.
inline const std::string small_toml = R"(format = 1
[run]
duration = "0.3 ns"
[fdtd]
size = ["24 mm", "16 mm"]
cell = "1 mm"
[fdtd.materials.glass]
permittivity = 2
[[fdtd.sources]]
type = "point"
component = "Ez"
position = ["6 mm", "8 mm"]
waveform = { type = "ricker", frequency = "10 GHz" }
[[fdtd.monitors]]
name = "trace"
type = "probe"
component = "Ez"
position = ["20 mm", "9 mm"]
)";

/// The values of a VTK `DataArray`.
template <class T>
std::vector<T> vtk_values(const std::string& file, const std::string& name) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (size_t i = file.find('>', file.find("Name=\"" + name + '"')) + 1; digits.find(file.at(i)) != std::string::npos;
       ++i) {
    bits = bits << 6 | static_cast<unsigned>(digits.find(file[i]));
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  std::vector<T> values((bytes.size() - 8) / sizeof(T));
  std::memcpy(values.data(), &bytes[8], bytes.size() - 8);
  return values;
}

}  // namespace weft::formats
