#include <nlohmann/json.hpp>
#include <weft/srgb.hpp>

#include "base/contract.hpp"
#include "files/vtk.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

using Kind = OutputRequest::Kind;

/// The particles of all effects, one effect after another.
struct PointCloud {
  explicit PointCloud(effects::System& system) : names(system.names()) {
    for (u32 number = 0; number < names.size(); ++number) {
      const std::vector<effects::Particle> own = system.read(names[number]);
      particles.insert(particles.end(), own.begin(), own.end());
      effect.resize(particles.size(), number);
      Commands commands(system.device());
      const Buffer<effects::Sprite> buffer = commands.scratch<effects::Sprite>(own.size());
      system.write_sprites(commands, names[number], buffer);
      const Readback<effects::Sprite> read = commands.read(buffer);
      commands.submit();
      std::ranges::copy(read.get(), std::back_inserter(sprites));
    }
  }

  std::vector<std::string> names;
  std::vector<effects::Particle> particles;
  std::vector<effects::Sprite> sprites;
  std::vector<u32> effect;
};

void write_particle_table(effects::System& system, const Assignment& task) {
  MotionOutput::Sheet& sheet =
      task.output.open_sheet("particles", task.name,
                             joined_columns({{text_column("effect"), {"id", "", Records::Column::Kind::whole}},
                                             number_columns("x y z", "m"),
                                             number_columns("vx vy vz", "m/s"),
                                             {{"age", "s"}}}));
  for (const std::string& name : system.names()) {
    for (const auto& [at, velocity, age, id, instance] : system.read(name))
      sheet.row().text(name).numbers(
          {static_cast<double>(id), at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, age});
  }
  sheet.close();
}

/// Returns the colour's bytes in sRGB. One that is brighter than white is dimmed to fit.
u32 color_bytes(vec4f color) {
  const vec3f fitted = color.xyz() / max({color.x, color.y, color.z, 1.0F});
  return all(isfinite(color)) ? pack4x8unorm({to_srgb(max(fitted, 0.0F)), color.w}) : 0;
}

std::string ply_bytes(const PointCloud& cloud) {
  struct Vertex {
    packed_vec3f position;
    packed_vec3f velocity;
    f32 age;
    f32 size;
    u32 id;
    u32 effect;
    u32 color;
  };
  std::string header = fmt::format("ply\nformat binary_little_endian 1.0\ncomment weft_format {}\n", result_format);
  for (size_t i = 0; i < cloud.names.size(); ++i) {
    // The name is written as a JSON string, so that it cannot end its line or the header.
    std::string name = nlohmann::json(cloud.names[i]).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    for (size_t at = 0; (at = name.find("end_header")) != std::string::npos;) name.replace(at + 3, 1, "\\u005f");
    header += fmt::format("comment effect {} {}\n", i, name);
  }
  header += fmt::format("element vertex {}\n", cloud.particles.size());
  for (const char* property :
       {"float x", "float y", "float z", "float vx", "float vy", "float vz", "float age", "float size", "uint id",
        "uint effect", "uchar red", "uchar green", "uchar blue", "uchar alpha"})
    header += fmt::format("property {}\n", property);
  std::vector<Vertex> vertices;
  for (const effects::Particle& each : cloud.particles) {
    const size_t i = vertices.size();
    vertices.push_back({each.position, each.velocity, each.age, cloud.sprites[i].size.x, each.id, cloud.effect[i],
                        color_bytes(cloud.sprites[i].color)});
  }
  return header.append("end_header\n").append(bytes_of<Vertex>(vertices));
}

std::string vtp_text(const PointCloud& cloud) {
  std::array<std::vector<f32>, 5> floats;
  auto& [positions, velocities, ages, sizes, colors] = floats;
  std::vector<u32> ids;
  for (const auto& [at, velocity, age, id, instance] : cloud.particles) {
    const effects::Sprite& sprite = cloud.sprites[ids.size()];
    positions.insert(positions.end(), {at.x, at.y, at.z});
    velocities.insert(velocities.end(), {velocity.x, velocity.y, velocity.z});
    ages.push_back(age);
    sizes.push_back(sprite.size.x);
    colors.insert(colors.end(), {sprite.color.x, sprite.color.y, sprite.color.z, sprite.color.w});
    ids.push_back(id);
  }
  return vtk_points(positions, vtk_array<f32>("velocity", velocities, 3) + vtk_array<f32>("age", ages) +
                                   vtk_array<f32>("size", sizes) + vtk_array<f32>("color", colors, 4) +
                                   vtk_array<u32>("id", ids) + vtk_array<u32>("effect", cloud.effect));
}

class ParticleWriter : public Writer {
 public:
  ParticleWriter(const Assignment& task, Kind kind) : task_(task), kind_(kind) {}

  bool wants(std::uint64_t steps) const override {
    return kind_ == Kind::particle_series && is_frame(task_.file, steps);
  }

  void see(Stage& stage) override {
    const std::string name = numbered_name(Path(task_.name).replace_extension("vtp").string(), series_.size());
    series_.emplace_back(stage.time(), task_.output.write(name, vtp_text(PointCloud(stage.system))));
  }

  void finish(Stage& stage) override {
    if (kind_ == Kind::particle_csv) write_particle_table(stage.system, task_);
    if (kind_ == Kind::particle_ply) task_.output.write(task_.name, ply_bytes(PointCloud(stage.system)));
    if (kind_ == Kind::particle_vtp) task_.output.write(task_.name, vtp_text(PointCloud(stage.system)));
    if (kind_ == Kind::particle_series)
      task_.output.write_series(task_.name, series_, stage.steps() == task_.file.scene.steps);
  }

 private:
  Assignment task_;
  Kind kind_;
  std::vector<std::pair<double, size_t>> series_;  ///< Each frame's time, and its file's number in the folder.
};

}  // namespace

std::unique_ptr<Writer> write_particles(const Assignment& task, Kind kind) {
  WEFT_EXPECTS(kind == Kind::particle_csv || kind == Kind::particle_ply || kind == Kind::particle_vtp ||
               kind == Kind::particle_series);
  return std::make_unique<ParticleWriter>(task, kind);
}

}  // namespace weft::formats
