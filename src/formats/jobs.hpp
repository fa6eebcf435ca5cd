// The kinds of `Job`.
#pragma once

#include <weft/formats/job.hpp>

#include "formats/motion/motion_file.hpp"

namespace weft::formats {

std::unique_ptr<Job> make_fdtd_job(SceneFile& file, const Path& out);
std::unique_ptr<Job> make_motion_job(MotionFile file, const Path& out);
std::unique_ptr<Job> make_gprmax_job(const Path& file, const JobOptions& options);

}  // namespace weft::formats
