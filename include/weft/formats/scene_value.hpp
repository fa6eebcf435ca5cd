// Scenes as plain data, for programs that make or change them with no file. They have the keys of docs/scene-keys.md.
#pragma once

#include <variant>
#include <weft/formats/job.hpp>

namespace weft::formats {

/// A scene, or any value in one, as its TOML would have it. Text may be a number with a unit, arithmetic, a choice, or
/// the path of a file from the working folder.
struct SceneValue {
  /// The bytes of a .npy file. It stands for a key's array, or for lists of numbers.
  struct Array {
    std::shared_ptr<const std::string> npy;
  };
  struct List {
    std::vector<SceneValue> items;
  };
  struct Table {
    std::vector<SceneValue> members;
    /// `read_scene` gives the table's title in `scene_schema`. It is empty where the user chooses the keys.
    std::string title{};
  };

  std::variant<bool, double, std::string, Array, List, Table> data;
  std::string key{};    ///< Only a member of a table has one.
  std::string place{};  ///< Errors start with it. If it is empty, the value has the place of what holds it.
};

/// A scene in memory, or any file that `Job::open` takes. A scene in memory takes no overrides and no other duration.
struct SceneSource {
  std::variant<SceneValue, std::filesystem::path> scene;
  JobOptions options{};
};

/// Reads a `.toml` scene, or a glTF file as a scene that imports it, and refuses what `Job::open` does. Quantities keep
/// their spelling, and paths become absolute.
SceneValue read_scene(const std::filesystem::path& file, const JobOptions& options = {});

/// Refuses a wrong key, and a value of the wrong kind, unit or range. It reads no data, and takes a scene that has no
/// sources and no end yet.
void check_keys(const SceneValue& scene);

/// Writes a scene that `Job::open` takes, or refuses it. Each array goes to a .npy file beside it, whose name holds a
/// checksum, so that it replaces no other.
void write_scene(const SceneValue& scene, const std::filesystem::path& file);

/// Writes a gprMax model with its includes and its overrides in place, and with the paths of its data files from
/// `copy`.
void write_gprmax_model(const std::filesystem::path& file, const std::filesystem::path& copy,
                        const JobOptions& options = {});

}  // namespace weft::formats
