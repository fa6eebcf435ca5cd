#include <cmath>
#include <weft/formats/scene_text.hpp>

#include "base/machine.hpp"
#include "files/input_file.hpp"
#include "scenes/description/schema.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

constexpr size_t max_traces = 100'000;

bool is_gprmax(const Path& file) { return extension_of(file) == "in"; }

/// Checks a file's name and its options, and turns the duration into an override.
JobOptions checked_options(const Path& file, JobOptions options) {
  require_file(file, file.string());
  if (extension_of(file) != "toml" && !is_gprmax(file) && !is_gltf(file))
    refuse_input(file.string(),
                 "its extension does not say what it is: a scene ends in .toml, a gprMax model in .in, and glTF in "
                 ".gltf or .glb");
  if (options.duration) {
    const double seconds = parse_quantity(*options.duration, quantities::time, "--duration", "the duration");
    if (seconds <= 0 || seconds > 1e30) refuse_input("--duration", "the duration must be above 0, and at most 1e30 s");
    options.overrides.push_back(fmt::format("{}={}{}", is_gprmax(file) ? "time_window" : "run.duration", seconds,
                                            seconds == std::floor(seconds) && seconds < 1e16 ? ".0" : ""));
  }
  if (options.traces == 0) refuse_input("-n", "the number of traces must be 1 or more");
  if (options.traces > max_traces) refuse_input("-n", "a B-scan can have {} traces at most", max_traces);
  if (!(options.checkpoint_every >= 0)) refuse_input("--checkpoint-every", "the time must be 0 s or more");
  if (options.resume && options.discard_checkpoint)
    refuse_input("--discard-checkpoint", "it cannot stand beside --resume; give one of them");
  return options;
}

Description describe_file(const Path& file, const std::vector<std::string>& overrides) {
  if (is_gltf(file)) return describe_gltf(file, overrides);
  Entry root = read_toml(file, overrides);
  return root.has("fdtd") ? describe_fdtd(std::move(root), file) : describe_motion(std::move(root), file);
}

std::unique_ptr<Job> make_scene_job(Description& description, const JobOptions& options) {
  const Path& file = description.inputs[0];
  const Path out = options.out.value_or(file.stem().string() + "_results");
  if (std::get<Entry::Table>(description.root.data).keys == keys::fdtd_scene().table.get())
    return make_fdtd_job(description, out, options);
  if (options.traces != 1) refuse_input("-n", "traces are for an FDTD scene or a gprMax model, and this is neither");
  if (options.resume || options.discard_checkpoint || options.checkpoint_every != JobOptions().checkpoint_every)
    refuse_input(options.resume               ? "--resume"
                 : options.discard_checkpoint ? "--discard-checkpoint"
                                              : "--checkpoint-every",
                 "only an FDTD run writes checkpoints");
  if (options.team != nullptr && options.team->size() > 1)
    refuse_input(file.string(), "only an FDTD grid can be split over {} ranks; run this on one", options.team->size());
  return make_motion_job(description, out);
}

std::unique_ptr<Job> read_job(const Path& file, const JobOptions& given) {
  const JobOptions options = checked_options(file, given);
  if (is_gprmax(file)) return make_gprmax_job(file, options);
  Description description = describe_file(file, options.overrides);
  return make_scene_job(description, options);
}

/// A scene that is written for a glTF file must name it.
void import_own_file(Description& description) {
  Entry& world = description.root.insert("world");
  if (world.has("import")) world["import"].refuse("is a second glTF file, and a scene can import only one");
  world.insert("import").data = description.inputs[0];
}

}  // namespace

void write_scene(const Path& file, const Path& copy, const JobOptions& given) {
  const JobOptions options = checked_options(file, given);
  if (is_gprmax(file)) refuse_input(file.string(), "a gprMax model cannot be written as a scene");
  if (extension_of(copy) != "toml") refuse_input(copy.string(), "the name of a scene must end in .toml");
  Description description = describe_file(file, options.overrides);
  const std::unique_ptr<Job> job = make_scene_job(description, options);
  for (const Path& input : job->inputs()) {
    if (std::error_code absent; std::filesystem::equivalent(input, copy, absent))
      refuse_input(copy.string(), "it is an input of the scene, and would lose its comments; choose another name");
  }
  if (is_gltf(file)) import_own_file(description);
  const std::string text = toml_text(description.root, copy.parent_path());
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(copy.parent_path(), reported_by_the_write);
  detail::replace_file(copy, text);
}

std::string scene_schema() { return json_schema(keys::fdtd_scene(), keys::motion_scene()); }
std::string scene_key_reference() { return key_reference({&keys::fdtd_scene(), &keys::motion_scene()}); }

std::unique_ptr<Job> Job::open(const Path& file, const JobOptions& options) {
  try {
    return read_job(file, options);
  } catch (const std::bad_alloc&) {
    refuse_input(file.string(), "reading it takes more memory than the {} that this machine has",
                 detail::bytes_text(static_cast<double>(detail::main_memory_bytes())));
  }
}

}  // namespace weft::formats
