// From a file, or from a scene in memory, to its job.
#include <cmath>

#include "base/machine.hpp"
#include "scenes/description/scene_values.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

constexpr size_t max_traces = 100'000;

void check_run_options(const JobOptions& options) {
  if (options.traces == 0) refuse_input("-n", "the number of traces must be 1 or more");
  if (options.traces > max_traces) refuse_input("-n", "a B-scan can have {} traces at most", max_traces);
  if (!(options.checkpoint_every >= 0)) refuse_input("--checkpoint-every", "the time must be 0 s or more");
  if (options.resume && options.discard_checkpoint)
    refuse_input("--discard-checkpoint", "it cannot stand beside --resume; give one of them");
}

std::unique_ptr<KeepableJob> read_job(const SceneSource& source) {
  const auto* file = std::get_if<Path>(&source.scene);
  if (file != nullptr && is_gprmax(*file)) return make_gprmax_job(*file, checked_options(*file, source.options));
  Description description = describe_source(source);
  return make_scene_job(description, source.options);
}

}  // namespace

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
  check_run_options(options);
  return options;
}

Entry with_an_end(Entry root) {
  const bool has_fields = root.has("fdtd");
  Entry& run = root.insert("run");
  if (!run.has("duration") && !(has_fields && run.has("decay")))
    run.insert(has_fields ? "decay" : "duration").data =
        Entry::Number{has_fields ? fdtd::SParameters::default_decay : 1};
  return root;
}

Description describe_scene(Entry root, const Path& file) {
  return root.has("fdtd") ? describe_fdtd(std::move(root), file) : describe_motion(std::move(root), file);
}

Description describe_source(const SceneSource& source, bool may_be_endless) {
  const auto ended = [&](Entry root) { return may_be_endless ? with_an_end(std::move(root)) : std::move(root); };
  if (const auto* value = std::get_if<SceneValue>(&source.scene)) {
    if (source.options.duration || !source.options.overrides.empty())
      fail("overrides and a duration are for a file: change a scene in memory directly");
    check_run_options(source.options);
    return describe_scene(ended(root_of(*value)), scene_in_memory);
  }
  const Path& file = std::get<Path>(source.scene);
  const std::vector<std::string> overrides = checked_options(file, source.options).overrides;
  return is_gltf(file) ? describe_gltf(file, overrides) : describe_scene(ended(read_toml(file, overrides)), file);
}

std::unique_ptr<KeepableJob> make_scene_job(Description& description, const JobOptions& options) {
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

std::unique_ptr<KeepableJob> open_job(const SceneSource& source) {
  try {
    return read_job(source);
  } catch (const std::bad_alloc&) {
    const auto* file = std::get_if<Path>(&source.scene);
    refuse_input((file != nullptr ? *file : scene_in_memory).string(),
                 "reading it takes more memory than the {} that this machine has",
                 detail::bytes_text(static_cast<double>(detail::main_memory_bytes())));
  }
}

std::unique_ptr<Job> Job::open(const Path& file, const JobOptions& options) { return open_job({file, options}); }

}  // namespace weft::formats
