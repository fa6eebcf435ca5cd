#pragma once

#include <set>
#include <weft/formats/job.hpp>

#include "base/files.hpp"
#include "scenes/results/folder_lock.hpp"
#include "scenes/results/manifest.hpp"
#include "scenes/results/result_names.hpp"

namespace weft::formats {

/// The version of the layouts of result files, which those that can hold it carry.
inline constexpr int result_format = 1;

/// Whose results go to a folder.
struct ResultOwner {
  Producer producer = Producer::program;
  std::string source;        ///< As in `ResultEntry`.
  std::vector<Path> inputs;  ///< These are never replaced, moved or removed.
  /// The names that the user gave to results, with or without their extensions.
  std::set<std::string> chosen_names;
  std::uint64_t fingerprint = 0;  ///< As in `ResultEntry`.
  std::function<void(const std::string& place, const std::string& text)> warn;
};

/// The results of one run. Each is written under a temporary name, and `commit` renames them all and removes those of
/// the run before.
///
/// Only a file that the manifest shows to be an unchanged result is ever replaced or removed. If any other file has a
/// result's name, the result gets a number. Where the user chose that name, and so expects the result under it, the
/// other file is renamed instead, unless it is an input, a link or read-only.
class OutputFolder {
 public:
  /// Makes the text of summary.json, given the names of the other files.
  using Summarize = std::function<std::string(const std::vector<std::string>& names)>;

  /// Throws an `InputError` if `folder` cannot be made or written to. It makes nothing.
  static void check(const Path& folder);

  /// Makes the folder, locks it, and removes the temporary files of runs that were killed. Throws an `InputError` if
  /// another run has the folder.
  OutputFolder(Path folder, ResultOwner owner);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Removes what was not committed.
  ~OutputFolder();

  const Path& path() const { return folder_; }

  /// `name` may start with a folder. Gives the file's number for `name_of`.
  size_t write(const std::string& name, std::string_view bytes);

  /// The number of files that are written, and wait for their names.
  size_t staged_files() const { return staged_.size(); }

  /// Opens a file that can grow until the commit.
  detail::TemporaryFile& open(const std::string& name, std::string_view bytes);

  /// The name that `commit` will give to a file that is written.
  const std::string& name_of(size_t file, bool is_finished);

  /// A run that is not finished leaves the results of an earlier one that was.
  Outcome commit(bool is_finished, const Summarize& summarize = {});

  /// Gives the files so far their names at once, as those of a finished trace of a B-scan. The first call removes the
  /// traces of another version of the model, so that the two never mix.
  void commit_trace(size_t trace);

  /// The files of each trace that an earlier run finished, where all are unchanged.
  std::map<size_t, std::vector<std::string>> finished_traces() const;

  /// One of the files that `commit_trace` would remove.
  std::optional<Path> trace_of_other_version() const;

  /// Counts the files of a finished trace among this run's results.
  void keep(const std::vector<std::string>& names);

 private:
  struct Staged {
    std::unique_ptr<detail::TemporaryFile> temporary;
    std::string wanted;
    bool is_summary = false;
    ResultEntry entry{};      ///< Its name is empty until it is settled.
    std::string displaced{};  ///< The new name of the file that is in its way, if that is moved.
  };

  enum class Obstacle { none, movable, fixed };

  void remove_abandoned_files() const;
  bool is_own(const ResultEntry& entry) const;
  bool is_other_version(const ResultEntry& entry) const;
  bool is_chosen(const std::string& name) const;
  bool is_protected(const std::string& name) const;
  Obstacle obstacle_at(const std::string& name, const Staged& file) const;
  void settle(Staged& file, bool is_finished);
  void stage_summary(const std::string& text, bool is_finished);
  void rename_staged(size_t trace);
  void remove_earlier(const std::function<bool(const ResultEntry&)>& is_outdated) const;
  void remove_earlier_run(bool is_finished) const;

  Path folder_;
  ResultOwner owner_;
  std::uint32_t slot_;  ///< This run's slot in the folder's lock. The names of its temporary files contain it.
  bool is_new_ = false;
  bool has_committed_trace_ = false;
  std::optional<FolderLock> lock_;
  Manifest manifest_;
  std::set<std::string> taken_;  ///< The names in use, in lower case because some file systems ignore case.
  std::vector<std::string> committed_;
  std::vector<Staged> staged_;
};

}  // namespace weft::formats
