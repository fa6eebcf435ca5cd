#include "window/frame_files.hpp"

#include <unistd.h>

#include "base/fail.hpp"

namespace weft::detail {

FrameFiles::FrameFiles(std::filesystem::path pattern) : pattern_(std::move(pattern)) {
  if (pattern_.extension() != ".png" && pattern_.extension() != ".PNG")
    refuse_input(pattern_.string(), "frames are written as PNG, so the name must end in .png");
  const std::filesystem::path folder = std::filesystem::absolute(pattern_).parent_path();
  if (!std::filesystem::is_directory(folder) || access(folder.c_str(), W_OK) != 0)
    refuse_input(pattern_.string(), "its folder does not exist, or cannot be written to");
  const std::string own = pattern_.filename().string();
  start_ = own.find('#');
  if (start_ != std::string::npos) digits_ = own.find_first_not_of('#', start_) - start_;
}

std::filesystem::path FrameFiles::name(u64 frame) const {
  if (!takes_each_frame()) return pattern_;
  return pattern_.parent_path() /
         pattern_.filename().string().replace(start_, digits_, fmt::format("{:0{}}", frame, digits_));
}

}  // namespace weft::detail
