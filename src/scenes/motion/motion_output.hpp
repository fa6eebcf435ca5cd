#pragma once

#include <deque>

#include "files/pictures/image.hpp"
#include "scenes/results/output_folder.hpp"
#include "scenes/results/records.hpp"

namespace weft::formats {

/// Where the writers of a run put their files: into a folder as they come, or into memory until they are saved.
class MotionOutput {
 public:
  /// A table that grows. Its rows go to the disk in pieces, or else all stay until `close`.
  class Sheet {
   public:
    Sheet(std::vector<Records::Column> columns, detail::TemporaryFile* file);

    /// Call this for each row.
    RecordBuilder& row();
    void close();

   private:
    friend class MotionOutput;

    RecordBuilder builder_;
    detail::TemporaryFile* file_;
    std::shared_ptr<Records> kept_ = std::make_shared<Records>();
  };

  /// With no folder, it keeps everything.
  explicit MotionOutput(OutputFolder* folder) : folder_(folder) {}

  /// Returns the file's number.
  size_t write(const std::string& name, std::string bytes);

  /// In memory, these two also give a result under `key`.
  void write_picture(const std::string& key, const std::string& name, const Image& image);
  Sheet& open_sheet(const std::string& key, const std::string& name, std::vector<Records::Column> columns);

  /// A .pvd file, which names the files with these numbers, each for its time.
  void write_series(const std::string& name, std::vector<std::pair<double, size_t>> frames, bool is_finished);

  /// These two are for what was kept.
  const NamedResults& results() const { return results_; }
  void save(OutputFolder& folder) const;

 private:
  size_t add(std::function<void(OutputFolder&)> file);

  OutputFolder* folder_;
  size_t files_ = 0;
  std::deque<Sheet> sheets_;
  std::vector<std::function<void(OutputFolder&)>> kept_files_;
  NamedResults results_;
};

RgbPicture rgb_picture(const Image& image);

}  // namespace weft::formats
