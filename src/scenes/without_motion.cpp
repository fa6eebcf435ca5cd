// Takes the place of the jobs and players that need rigid bodies, effects or the renderer, where WEFT_WITH_MOTION is
// off.
#include "scenes/jobs.hpp"

#ifndef WEFT_HAS_MOTION
namespace weft::formats {

namespace {

[[noreturn]] void refuse_motion(const std::string& place) {
  refuse_input(place, "this build has only FDTD scenes and gprMax models. `./run build` makes all of Weft");
}

}  // namespace

Description describe_motion(Entry /*root*/, const Path& file) { refuse_motion(file.string()); }  // NOLINT(perf*)

Description describe_gltf(const Path& file, const std::vector<std::string>& /*overrides*/) {
  refuse_motion(file.string());
}

const ValueType& keys::motion_scene() { refuse_motion("the schema"); }

std::unique_ptr<KeepableJob> make_motion_job(Description& description, const Path& /*out*/) {
  refuse_motion(description.inputs[0].string());
}

// NOLINTNEXTLINE(performance-*)
std::unique_ptr<Player> play_fdtd(const Device& /*device*/, fdtd::PreparedScene /*scene*/) {
  fail("this build has no viewer. `./run build` makes all of Weft");
}

}  // namespace weft::formats
#endif
