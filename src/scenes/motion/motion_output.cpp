#include "scenes/motion/motion_output.hpp"

#include "files/vtk.hpp"

namespace weft::formats {

MotionOutput::Sheet::Sheet(std::vector<Records::Column> columns, detail::TemporaryFile* file)
    : builder_(std::move(columns)), file_(file) {
  if (file_ != nullptr) file_->append(csv_header(builder_.take()));
}

RecordBuilder& MotionOutput::Sheet::row() {
  constexpr size_t rows_in_a_piece = 4096;
  if (file_ != nullptr && builder_.rows() == rows_in_a_piece) file_->append(csv_rows(builder_.take()));
  return builder_;
}

void MotionOutput::Sheet::close() {
  if (file_ != nullptr) return file_->append(csv_rows(builder_.take()));
  *kept_ = builder_.take();
}

size_t MotionOutput::add(std::function<void(OutputFolder&)> file) {
  if (folder_ != nullptr) {
    file(*folder_);
  } else {
    kept_files_.push_back(std::move(file));
  }
  return files_++;
}

size_t MotionOutput::write(const std::string& name, std::string bytes) {
  return add([name, bytes = std::move(bytes)](OutputFolder& folder) { folder.write(name, bytes); });
}

void MotionOutput::write_picture(const std::string& key, const std::string& name, const Image& image) {
  if (folder_ == nullptr) results_[key] = std::make_shared<const RgbPicture>(rgb_picture(image));
  add([name, image](OutputFolder& folder) { folder.write(name, png_bytes(image)); });
}

MotionOutput::Sheet& MotionOutput::open_sheet(const std::string& key, const std::string& name,
                                              std::vector<Records::Column> columns) {
  Sheet& sheet = sheets_.emplace_back(std::move(columns), folder_ != nullptr ? &folder_->open(name, "") : nullptr);
  if (folder_ == nullptr) {
    results_[key] = sheet.kept_;
    kept_files_.emplace_back(
        [name, records = sheet.kept_](OutputFolder& folder) { folder.write(name, csv_text(*records)); });
  }
  ++files_;
  return sheet;
}

void MotionOutput::write_series(const std::string& name, std::vector<std::pair<double, size_t>> frames,
                                bool is_finished) {
  add([name, frames = std::move(frames), is_finished](OutputFolder& folder) {
    std::vector<std::pair<double, std::string>> files;
    for (const auto& [time, file] : frames) files.emplace_back(time, folder.name_of(file, is_finished));
    folder.write(name, vtk_series(files));
  });
}

void MotionOutput::save(OutputFolder& folder) const {
  for (const auto& file : kept_files_) file(folder);
}

RgbPicture rgb_picture(const Image& image) {
  RgbPicture picture{static_cast<size_t>(image.width), static_cast<size_t>(image.height), {}};
  picture.bytes.reserve(3 * image.pixels.size());
  for (const Color& pixel : image.pixels) picture.bytes.insert(picture.bytes.end(), pixel.begin(), pixel.end());
  return picture;
}

}  // namespace weft::formats
