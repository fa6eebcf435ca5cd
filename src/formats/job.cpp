#include <cmath>

#include "formats/files/input_file.hpp"
#include "formats/gltf/import.hpp"
#include "formats/jobs.hpp"

namespace weft::formats {

std::unique_ptr<Job> Job::open(const Path& file, const JobOptions& given) {
  require_file(file, file.string());
  const std::string ending = ending_of(file);
  if (ending != "toml" && ending != "in" && !is_gltf(file))
    refuse_input(
        file.string(),
        "its ending does not say what it is: a scene ends in .toml, a gprMax model in .in, and glTF in .gltf or .glb");
  JobOptions options = given;
  if (options.duration) {
    const double seconds = parse_quantity(*options.duration, quantities::time, "--duration", "the duration");
    if (seconds <= 0 || seconds > 1e30) refuse_input("--duration", "the duration must be above 0, and at most 1e30 s");
    options.settings.push_back(fmt::format("{}={}{}", ending == "in" ? "time_window" : "run.duration", seconds,
                                           seconds == std::floor(seconds) && seconds < 1e16 ? ".0" : ""));
  }
  if (options.traces == 0) refuse_input("-n", "the number of traces must be 1 or more");
  if (ending == "in") return make_gprmax_job(file, options);
  if (options.traces != 1)
    refuse_input("-n", "traces are for a gprMax model with #src_steps or #rx_steps, and this is a scene");
  const Path out = options.out.value_or(file.stem().string() + "_results");
  if (is_gltf(file)) return make_motion_job(read_gltf_run(file, options.settings), out);
  SceneFile scene(file, options.settings);
  scene.root().allow({"format", "run", "output", "fdtd"}, motion_tables);
  return scene.root().has("fdtd") ? make_fdtd_job(scene, out) : make_motion_job(read_motion(scene), out);
}

}  // namespace weft::formats
