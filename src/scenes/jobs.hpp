// The kinds of `Job` and of `Player`.
#pragma once

#include <weft/fdtd/simulation.hpp>
#include <weft/formats/kept_results.hpp>
#include <weft/formats/player.hpp>

#include "files/input_file.hpp"
#include "scenes/description/description.hpp"
#include "scenes/results/manifest.hpp"

namespace weft::formats {

struct MotionFile;

enum class Destination { folder, memory };

/// How a run has ended. Only one whose destination is memory has the second part.
struct JobEnd {
  Outcome outcome;
  std::optional<KeptResults> kept{};
};

/// A job that is one FDTD run, in the parts that an `fdtd::Series` asks for. It has been checked.
class StackableRun {
 public:
  virtual ~StackableRun() = default;

  virtual const fdtd::PreparedScene& scene() = 0;
  /// The first call takes the folder.
  virtual fdtd::RunOptions options() = 0;
  virtual JobEnd finish(fdtd::Results results) = 0;
  /// Returns an error of the solver with its place in the scene.
  virtual InputError located(const InputError& error) const = 0;
};

/// Each of Weft's jobs can also run into memory. It must then be in a `std::shared_ptr`, which its results keep.
class KeepableJob : public Job, public std::enable_shared_from_this<KeepableJob> {
 public:
  /// As `check`, whatever the folder is like.
  virtual void check_run(const Device& device, const Reporter& reporter) = 0;
  virtual KeptResults keep(const Device& device, const Reporter& reporter) = 0;

  /// Returns null unless the job is one FDTD run. That refers to the job, the device and the reporter.
  virtual std::unique_ptr<StackableRun> stackable(const Device& /*device*/, const Reporter& /*reporter*/,
                                                  Destination /*destination*/, double /*cache_bytes*/) {
    return nullptr;
  }

  /// The manifest of its folder holds this with each result. A B-scan has its own.
  std::uint64_t fingerprint = 0;
};

/// It stands for the file of a scene that has none.
inline const Path scene_in_memory = "the scene";

/// Nothing tells one scene in memory from another, so its results only add to those in a folder.
inline Producer producer_of(const Path& file) { return file == scene_in_memory ? Producer::program : Producer::scene; }

/// By its extension.
inline bool is_gltf(const Path& file) { return extension_of(file) == "gltf" || extension_of(file) == "glb"; }
inline bool is_gprmax(const Path& file) { return extension_of(file) == "in"; }

/// Checks a file's name and its options, and turns the duration into an override.
JobOptions checked_options(const Path& file, JobOptions options);

/// Gives a scene that has no end some end, for a use that needs none.
Entry with_an_end(Entry root);

/// Checks a scene of either kind against its key tables. With `may_be_endless`, it needs no end.
Description describe_scene(Entry root, const Path& file);
Description describe_source(const SceneSource& source, bool may_be_endless = false);

std::unique_ptr<KeepableJob> open_job(const SceneSource& source);
std::unique_ptr<KeepableJob> make_scene_job(Description& description, const JobOptions& options);

/// These two check a file that is a scene of bodies and effects, or glTF. The first takes what was read from it.
Description describe_motion(Entry root, const Path& file);
Description describe_gltf(const Path& file, const std::vector<std::string>& overrides);

/// The key tables of a scene of bodies and effects.
namespace keys {
const ValueType& motion_scene();
}

/// The second completes the description with the names of the result files that are written by default.
std::unique_ptr<KeepableJob> make_fdtd_job(const Description& description, const Path& out, const JobOptions& options);
std::unique_ptr<KeepableJob> make_motion_job(Description& description, const Path& out);
std::unique_ptr<KeepableJob> make_gprmax_job(const Path& file, const JobOptions& options);

std::unique_ptr<Player> play_fdtd(const Device& device, fdtd::PreparedScene scene);
std::unique_ptr<Player> play_motion(const Device& device, MotionFile file);

/// `camera`, moved around its target.
render::Camera orbited(const render::Camera& camera, const Orbit& orbit);

}  // namespace weft::formats
