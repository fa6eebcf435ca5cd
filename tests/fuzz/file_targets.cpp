#include <unistd.h>

#include <fstream>
#include <weft/formats.hpp>

#include "files/arithmetic.hpp"
#include "files/csv.hpp"
#include "files/meshes/mesh_formats.hpp"
#include "files/npy.hpp"
#include "files/units.hpp"
#include "fuzz/targets.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/gprmax/cell_array.hpp"
#include "scenes/gprmax/outputs.hpp"
#include "scenes/results/manifest.hpp"
#include "scenes/sweep/sweep_points.hpp"

namespace weft::fuzz {
namespace {

using formats::Path;

/// Larger grids are read, but not set up.
constexpr double most_cells = 20'000;

/// In the working folder, beside the files that scenes name.
Path file_of(std::string_view bytes, std::string_view extension) {
  Path file = fmt::format("input{}.{}", getpid(), extension);
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

void step_grid(fdtd::Scene scene) {
  const auto cells = [&] {
    double count = 1;
    for (std::size_t a = 0; a < scene.dimensions(); ++a)
      count *= scene.size[a] / scene.cell[a] +
               static_cast<double>(scene.faces[a][0].pml_cells + scene.faces[a][1].pml_cells);
    return count;
  };
  if (cells() > most_cells) scene.set_boundary(fdtd::Boundary::pml, 2);
  if (cells() > most_cells && cells() < 1e7) return;
  fdtd::Simulation simulation(host(), scene);
  allow_blowing_up([&] { simulation.take_steps(1); });
}

void step_motion(const Path& file) {
  const formats::MotionScene scene = formats::read_motion_scene(file);
  if (scene.bodies.size() > 100) return;
  rigid::World world(host(), scene.world);
  effects::System system(world);
  formats::add_to(world, scene);
  formats::add_to(system, scene);
  const auto is_slow = [](const formats::SceneEffect& each) {
    return each.effect.prewarm > 0.1 || each.effect.capacity > 10'000;
  };
  if (scene.world.substeps <= 16 && std::ranges::none_of(scene.effects, is_slow))
    allow_blowing_up([&] { world.step(); });
}

void read_scene(std::string_view bytes) {
  const Path file = file_of(bytes, "toml");
  formats::Job::open(file);
  const Path copy = "copy-" + file.string();
  formats::write_scene(file, copy);
  try {
    formats::Job::open(copy);
  } catch (const InputError& error) {
    throw Error(std::string("the scene is refused once it is written: ") + error.what());
  }
  if (formats::read_toml(file, {}).has("fdtd")) return step_grid(formats::read_fdtd_scene(file));
  step_motion(file);
}

void read_gprmax(std::string_view bytes) {
  const Path file = file_of(bytes, "in");
  // A fractal box takes time and memory for each cell as it is read.
  const formats::gprmax::Commands commands(file, {});
  const double cells = formats::gprmax::CellBox{{}, formats::gprmax::ModelGrid(commands).size}.volume();
  if (cells > 50 * most_cells && commands.find("fractal_box") != nullptr) return;
  formats::gprmax::Model model(file, {});
  for (const formats::gprmax::View& view : model.geometry_objects) {
    if (cells <= most_cells) formats::gprmax::geometry_objects_files(model, view);
  }
  model.set_trace(0);
  step_grid(model.scene);
}

void read_gltf(std::string_view bytes) { step_motion(file_of(bytes, "gltf")); }

void read_array(std::string_view bytes) {
  const formats::FloatArray array = formats::read_npy(file_of(bytes, "npy"), 4);
  if (array.values.size() != array.size[0] * array.size[1] * array.size[2] * array.components)
    throw Error("the array's size is wrong");
}

/// One file serves as a gprMax model's waveforms, as a scene's waveform and as heights. Each may refuse it.
void read_csv(std::string_view bytes) {
  const Path file = file_of(bytes, "csv");
  const auto scene_with = [&](std::string parts) {
    return file_of("format = 1\nrun.duration = 1\n" + parts.replace(parts.find("FILE"), 4, file.string()), "toml");
  };
  const std::array<std::function<void()>, 3> readers{
      [&] { formats::read_number_file(file); },
      [&] {
        formats::read_fdtd_scene(scene_with(R"(fdtd = { size = [1, 1], cell = 1, sources = [
          { type = "point", component = "Ez", position = [0, 0], waveform = { type = "samples", file = "FILE" } }] })"));
      },
      [&] {
        const formats::MotionScene scene = formats::read_motion_scene(
            scene_with(R"(bodies = [{ shape = { type = "height_field", size = [1, 1], file = "FILE" } }])"));
        const auto& field = std::get<rigid::HeightField>(scene.bodies[0].colliders[0].shape.form());
        if (field.columns != 0 && field.heights.size() % field.columns != 0) throw Error("the rows differ in length");
      }};
  for (const std::function<void()>& read : readers) {
    try {
      read();
    } catch (const InputError& error) {
      if (error.place().empty()) throw;
    }
  }
}

template <Mesh (*Parse)(std::string_view, const Path&)>
void read_mesh_bytes(std::string_view bytes) {
  const Mesh mesh = Parse(bytes, "mesh");
  for (const auto& triangle : mesh.triangles) {
    if (std::ranges::max(triangle) >= mesh.vertices.size()) throw Error("a triangle names no vertex");
  }
  for (const auto& [x, y, z] : mesh.vertices) {
    if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) throw Error("a vertex is not finite");
  }
}

/// The bytes serve both as a folder's manifest and as its summary.
void read_manifest(std::string_view bytes) {
  const Path folder = fmt::format("results{}", getpid());
  std::filesystem::create_directory(folder);
  for (const char* name : {".weft-results", "summary.json"}) std::ofstream(folder / name, std::ios::binary) << bytes;
  formats::Manifest manifest(folder, ".weft-");
  manifest.load();
  for (const auto& [name, entry] : manifest.entries()) {
    if (Path(name).is_absolute() || *Path(name).lexically_normal().begin() == "..")
      throw Error("a result lies outside its folder");
  }
  manifest.save();
}

std::vector<std::string> manifests() {
  return {"weft-results 1\n1 \"m\" 7 1 0 12 34 \"m_snaps1/a.vti\"\n",
          "{\n  \"format\": 1,\n  \"device\": \"host\",\n  \"files\": [\n    \"m.out\"\n  ],\n  \"warnings\": []\n}\n"};
}

/// The first byte chooses the quantity.
void read_quantity(std::string_view bytes) {
  using namespace formats::quantities;
  static const std::array all{&number,
                              &formats::quantities::length,
                              &formats::quantities::time,
                              &frequency,
                              &angle,
                              &mass,
                              &density,
                              &speed,
                              &acceleration,
                              &spin,
                              &force,
                              &torque,
                              &conductivity,
                              &resistance,
                              &magnetic_conductivity};
  if (bytes.empty()) return;
  const formats::Quantity& quantity = *all[static_cast<unsigned char>(bytes[0]) % all.size()];
  const double value = formats::parse_quantity(bytes.substr(1), quantity, "here", "it");
  if (!std::isfinite(value)) throw Error("a quantity is not finite");
  formats::quantity_text(value, "m");
}

void read_arithmetic(std::string_view bytes) {
  const formats::ArithmeticScope scope{{"gap", "n"}, [](std::string_view name, std::size_t /*depth*/) {
                                         return name == "n" ? formats::Amount{3} : formats::Amount{1e-7, {1}, true};
                                       }};
  formats::arithmetic_words(bytes, scope);
  if (!std::isfinite(formats::evaluate(bytes, scope, "here", "it").value)) throw Error("an amount is not finite");
  formats::evaluate_as(formats::quantities::length, bytes, scope, "here", "it");
}

std::vector<std::string> arithmetic_texts() {
  return {"2 * gap + 12.5 nm", "c0 / (n * 1 THz)", "sqrt((3 mm)^2 + max(gap, 0)**2) * cos(30 deg - pi * 1 rad)"};
}

/// Each line is one `--sweep`.
void read_sweeps(std::string_view bytes) {
  const Words lines = formats::split_lines(bytes);
  for (const formats::SweepPoint& point : formats::sweep_points({lines.begin(), lines.end()}).points) {
    if (point.label.find_first_of(std::string_view("/\0", 2)) != std::string::npos || point.label.size() > 255)
      throw Error("a label is no name of a folder");
  }
}

}  // namespace

std::vector<Target> file_targets() {
  const auto quantities = [] { return std::vector<std::string>{"\1 2.5 mm", "\3 1e3GHz", "\4 -90°", "\6 1 g/cm³"}; };
  return {{"scene", read_scene},
          {"gprmax", read_gprmax},
          {"gltf", read_gltf},
          {"glb", read_gltf},
          {"stl", read_mesh_bytes<formats::parse_stl>},
          {"obj", read_mesh_bytes<formats::parse_obj>},
          {"ply", read_mesh_bytes<formats::parse_ply>},
          {"npy", read_array},
          {"csv", read_csv},
          {"units", read_quantity, quantities},
          {"arithmetic", read_arithmetic, arithmetic_texts},
          {"sweep", read_sweeps, [] { return std::vector<std::string>{"gap=1nm,2 nm\na.b[0]=[1, 2],'x,y',max(1,2)"}; }},
          {"manifest", read_manifest, manifests}};
}

}  // namespace weft::fuzz
