// The vertices of cloths and soft bodies, and the particles of fluids, as a table and as VTK files.
#include "base/contract.hpp"
#include "files/vtk.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

u32 number_of_vertex(const deformable::Vertices& read, size_t i) {
  return read.indices.empty() ? static_cast<u32>(i) : read.indices[i];
}

void write_vertex_table(Stage& stage, const Assignment& task) {
  MotionOutput::Sheet& sheet =
      task.output.open_sheet("vertices", task.name,
                             joined_columns({{text_column("name"), {"index", "", Records::Column::Kind::whole}},
                                             number_columns("x y z", "m"),
                                             number_columns("vx vy vz", "m/s")}));
  for (const deformable::Id id : stage.deformable_ids()) {
    const deformable::Vertices read = stage.deformables->read(id);
    for (size_t i = 0; i < read.positions.size(); ++i) {
      const vec3f at = read.positions[i];
      const vec3f velocity = read.velocities[i];
      sheet.row()
          .text(stage.deformables->name(id))
          .numbers(
              {static_cast<double>(number_of_vertex(read, i)), at.x, at.y, at.z, velocity.x, velocity.y, velocity.z});
    }
  }
  sheet.close();
}

/// A .vtu file has a soft body's tetrahedra, and a .vtp file its surface.
std::string vertices_as_vtk(Stage& stage, bool has_volumes) {
  std::vector<f32> positions;
  std::vector<f32> velocities;
  std::vector<f32> pressures;
  std::vector<u32> indices;
  std::vector<u32> parts;
  VtkCells cells;
  u32 part = 0;
  for (const deformable::Id id : stage.deformable_ids()) {
    const deformable::Vertices read = stage.deformables->read(id);
    const auto first = static_cast<u32>(indices.size());
    const auto append = [first](std::vector<u32>& corners, const auto& elements) {
      for (const auto& element : elements)
        for (const u32 corner : element) corners.push_back(first + corner);
    };
    if (has_volumes && !read.tetrahedra.empty())
      append(cells.tetrahedra, read.tetrahedra);
    else
      append(cells.triangles, read.triangles);
    for (u32 i = 0; i < read.positions.size(); ++i) {
      positions.insert(positions.end(), {read.positions[i].x, read.positions[i].y, read.positions[i].z});
      velocities.insert(velocities.end(), {read.velocities[i].x, read.velocities[i].y, read.velocities[i].z});
      pressures.push_back(read.pressures.empty() ? 0 : read.pressures[i]);
      indices.push_back(number_of_vertex(read, i));
      if (stage.deformables->kind(id) == deformable::Kind::fluid) cells.vertices.push_back(first + i);
    }
    parts.resize(indices.size(), part++);
  }
  const std::string arrays = vtk_array<f32>("velocity", velocities, 3) + vtk_array<f32>("pressure", pressures) +
                             vtk_array<u32>("index", indices) + vtk_array<u32>("part", parts);
  return has_volumes ? vtk_unstructured(positions, cells, arrays) : vtk_surface(positions, cells, arrays);
}

class VertexWriter : public Writer {
 public:
  using Kind = OutputRequest::Kind;

  VertexWriter(const Assignment& task, Kind kind) : task_(task), kind_(kind) {}

  bool wants(std::uint64_t steps) const override { return kind_ == Kind::vertex_series && is_frame(task_.file, steps); }

  void see(Stage& stage) override {
    const std::string name = numbered_name(Path(task_.name).replace_extension("vtu").string(), series_.size());
    series_.emplace_back(stage.time(), task_.output.write(name, vertices_as_vtk(stage, true)));
  }

  void finish(Stage& stage) override {
    if (kind_ == Kind::vertex_csv) return write_vertex_table(stage, task_);
    if (kind_ == Kind::vertex_series)
      return task_.output.write_series(task_.name, series_, stage.steps() == task_.file.scene.steps);
    task_.output.write(task_.name, vertices_as_vtk(stage, kind_ == Kind::vertex_vtu));
  }

 private:
  Assignment task_;
  Kind kind_;
  std::vector<std::pair<double, size_t>> series_;  ///< Each frame's time, and its file's number in the folder.
};

}  // namespace

std::unique_ptr<Writer> write_vertices(const Assignment& task, OutputRequest::Kind kind) {
  WEFT_EXPECTS(kind >= OutputRequest::Kind::vertex_csv && kind <= OutputRequest::Kind::vertex_series);
  return std::make_unique<VertexWriter>(task, kind);
}

}  // namespace weft::formats
