#include <weft/formats/kept_results.hpp>

#include "scenes/results/output_folder.hpp"

namespace weft::formats {

Outcome write_result_files(const Path& path, const std::map<std::string, std::string>& files,
                           const Reporter& reporter) {
  for (const auto& file : files) {
    const Path name = file.first;
    if (name.empty() || name.is_absolute() || std::ranges::count(name, Path("..")) != 0)
      refuse_input(path.string(), "{} is not the name of a file in this folder", in_quotes(file.first));
  }
  OutputFolder folder(path, {.warn = [&](const std::string& place, const std::string& text) {
                        if (reporter.warn) reporter.warn(fmt::format("{}: warning: {}", place, text));
                      }});
  for (const auto& [name, bytes] : files) folder.write(name, bytes);
  return folder.commit(true);
}

}  // namespace weft::formats
