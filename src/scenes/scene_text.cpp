// Scenes that are read or written as a whole, and what they may hold.
#include <weft/formats/scene_text.hpp>

#include "scenes/description/scene_values.hpp"
#include "scenes/description/schema.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/gprmax/model.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

/// A scene that stands for a glTF file must name it.
void import_own_file(Description& description) {
  if (!is_gltf(description.inputs[0])) return;
  Entry& world = description.root.insert("world");
  if (world.has("import")) world["import"].refuse("is a second glTF file, and a scene can import only one");
  world.insert("import").data = description.inputs[0];
}

/// Refuses to replace one of `inputs`, and makes the folder.
void prepare_copy(const Path& copy, const std::vector<Path>& inputs) {
  for (const Path& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, copy, absent))
      refuse_input(copy.string(), "it is an input of the scene, and would lose its comments; choose another name");
  }
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(copy.parent_path(), reported_by_the_write);
}

void write_source(const SceneSource& source, const Path& copy) {
  if (extension_of(copy) != "toml") refuse_input(copy.string(), "the name of a scene must end in .toml");
  Description description = describe_source(source);
  prepare_copy(copy, make_scene_job(description, source.options)->inputs());
  import_own_file(description);
  store_arrays(description.root, copy);
  detail::replace_file(copy, toml_text(description.root, copy.parent_path()));
}

/// The places among a command's words of those that name a file.
std::vector<size_t> file_words(const gprmax::Command& command) {
  if (command.name == "excitation_file") return {0};
  return command.name == "geometry_objects_read" ? std::vector<size_t>{3, 4} : std::vector<size_t>();
}

}  // namespace

void write_scene(const Path& file, const Path& copy, const JobOptions& options) {
  checked_options(file, options);
  if (is_gprmax(file)) refuse_input(file.string(), "a gprMax model cannot be written as a scene");
  write_source({file, options}, copy);
}

void write_scene(const SceneValue& scene, const Path& file) { write_source({scene}, file); }

void write_gprmax_model(const Path& file, const Path& copy, const JobOptions& options) {
  if (!is_gprmax(copy)) refuse_input(copy.string(), "a gprMax model has rules of its own, so its name must end in .in");
  gprmax::Model model(file, checked_options(file, options).overrides);
  prepare_copy(copy, model.commands.inputs);
  std::string text;
  for (const gprmax::Command& command : model.commands.all) {
    std::vector<std::string> words = command.words;
    for (const size_t i : file_words(command)) {
      words[i] = std::filesystem::proximate(model.commands.file(command, words[i]),
                                            std::filesystem::absolute(copy).parent_path());
      if (split_words(words[i]).size() != 1)
        command.refuse("would name {}, and a model's paths cannot have spaces", in_quotes(words[i]));
    }
    text += fmt::format("#{}: {}\n", command.name,
                        words == command.words ? command.rest : fmt::format("{}", fmt::join(words, " ")));
  }
  detail::replace_file(copy, text);
}

SceneValue read_scene(const Path& file, const JobOptions& options) {
  checked_options(file, options);
  if (is_gprmax(file)) refuse_input(file.string(), "a gprMax model cannot be read as a scene");
  Description description = describe_source({file, options});
  make_scene_job(description, options);
  import_own_file(description);
  return value_of(description.root);
}

void check_keys(const SceneValue& scene) { describe_scene(with_an_end(root_of(scene)), scene_in_memory); }

std::string scene_schema() { return json_schema(keys::fdtd_scene(), keys::motion_scene()); }
std::string scene_key_reference() { return key_reference({&keys::fdtd_scene(), &keys::motion_scene()}); }

}  // namespace weft::formats
