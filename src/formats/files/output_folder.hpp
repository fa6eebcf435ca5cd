#pragma once

#include <set>
#include <weft/formats/job.hpp>

#include "formats/files/text.hpp"
#include "runtime/files.hpp"

namespace weft::formats {

/// The version of the layouts of result files, which those that can hold it carry.
inline constexpr int result_format = 1;

/// Refuses, at `place`, a name that could lead out of a folder, or that a file cannot have.
void require_plain_name(std::string_view name, const std::string& place);

/// `name` with `.partial` before its ending.
std::string partial_name(std::string_view name);

/// `name` with such as `_00012` before its ending.
std::string numbered_name(std::string_view name, size_t number);

/// Files that appear together or not at all. Each is written under a temporary name, and `commit` renames them.
class OutputFolder {
 public:
  /// Throws an `InputError` if `folder` cannot be made or written to. It makes nothing.
  static void check(const Path& folder);

  /// Makes the folder. The files in `inputs` are never replaced.
  explicit OutputFolder(Path folder, std::vector<Path> inputs = {});
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Removes what was not committed.
  ~OutputFolder();

  const Path& path() const { return folder_; }

  /// `name` may start with a folder. Gives the name that the file will have: one that is taken gets a number.
  std::string write(const std::string& name, std::string_view bytes);

  /// The same for a file that grows until the commit.
  detail::TemporaryFile& open(const std::string& name, std::string_view bytes);

  /// The same for a file that keeps its name in a partial commit.
  void write_unmarked(const std::string& name, std::string_view bytes);

  /// The names that `commit` will give to the files so far.
  std::vector<std::string> names(bool is_finished) const;

  Outcome commit(bool is_finished);

 private:
  struct Staged {
    std::unique_ptr<detail::TemporaryFile> temporary;
    std::string name;
    bool takes_mark = true;
  };

  std::string free_name(const std::string& name);

  Path folder_;
  std::vector<Path> inputs_;
  bool is_new_;
  std::set<std::string> taken_;  ///< In lower case, as some file systems see them.
  std::vector<Staged> staged_;
};

}  // namespace weft::formats
