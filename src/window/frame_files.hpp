#pragma once

#include <weft/window.hpp>

namespace weft::detail {

/// The names of the files that frames are written to.
class FrameFiles {
 public:
  /// Throws an `InputError` now for what would fail only after the last frame.
  explicit FrameFiles(std::filesystem::path pattern);

  bool takes_each_frame() const { return digits_ != 0; }
  std::filesystem::path name(u64 frame) const;

 private:
  std::filesystem::path pattern_;
  std::size_t start_ = 0;  ///< Where the run of `#` is in the file's own name.
  std::size_t digits_ = 0;
};

}  // namespace weft::detail
