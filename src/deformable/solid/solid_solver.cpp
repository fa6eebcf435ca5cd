#include "deformable/solid/solid_solver.hpp"

#include <weft/deformable/meshing.hpp>

#include "base/archive.hpp"
#include "base/fail.hpp"
#include "solid/fall_kernels.weft.hpp"

namespace weft::deformable {
namespace {

struct FirstSolid {
  SurfaceRange range;
  std::vector<vec4f> positions, velocities;
  std::vector<std::array<u32, 3>> triangles;
  std::vector<std::array<u32, 4>> tetrahedra;
};

struct FirstLayout {
  using Length = u32;
  static constexpr bool copies_structs = true;
  static void fields(auto& io, FirstSolid& s) { io(s.range, s.positions, s.velocities, s.triangles, s.tetrahedra); }
};

class FirstSolver final : public SolidSolver {
 public:
  explicit FirstSolver(const Device& d) : device(d), positions(d, 0), velocities(d, 0), triangles(d, 0) {}

  void add(Id id, const ClothDef& def, rigid::World& /*world*/) override {
    std::vector<vec3f> points;
    for (const auto& p : def.mesh.vertices) points.emplace_back(f32(p[0]), f32(p[1]), f32(p[2]));
    insert({{.id = id, .kind = Kind::cloth, .thickness = 0.005F}, {}, {}, def.mesh.triangles, {}}, points, def);
  }
  void add(Id id, const SoftBodyDef& def, rigid::World& /*world*/) override {
    const TetrahedralMesh mesh = fill_with_tetrahedra(def.shape, def.cell ? *def.cell : default_cell(def.shape));
    insert({{.id = id, .kind = Kind::soft_body}, {}, {}, mesh.surface, mesh.tetrahedra}, mesh.vertices, def);
  }
  void insert(FirstSolid solid, const std::vector<vec3f>& points, const auto& def) {
    download();
    solid.range.filter = def.filter;
    solid.range.color = def.color;
    for (const vec3f point : points) {
      const vec3f p = def.position + def.rotation * point;
      bool is_free = true;
      for (const Pin& pin : def.pins) is_free = is_free && !all(less_or_equal(pin.low, p) & less_or_equal(p, pin.high));
      solid.positions.emplace_back(p, is_free ? 1.0F : 0.0F);
      solid.velocities.emplace_back(is_free ? def.velocity : vec3f(), 0.0F);
    }
    solids.push_back(solid);
    upload();
  }
  void download() {
    for (FirstSolid& s : solids) {
      s.positions = positions.subspan(s.range.first_vertex, s.range.vertices).read();
      s.velocities = velocities.subspan(s.range.first_vertex, s.range.vertices).read();
    }
  }
  void upload() {
    std::vector<vec4f> x;
    std::vector<vec4f> v;
    std::vector<vec4u> t;
    for (u32 index = 0; FirstSolid & s : solids) {
      const auto first = s.range.first_vertex = u32(x.size());
      s.range.vertices = u32(s.positions.size());
      s.range.first_triangle = u32(t.size());
      s.range.triangles = u32(s.triangles.size());
      x.insert(x.end(), s.positions.begin(), s.positions.end());
      v.insert(v.end(), s.velocities.begin(), s.velocities.end());
      for (const auto& [a, b, c] : s.triangles) t.emplace_back(a + first, b + first, c + first, index);
      ++index;
    }
    positions = Buffer<vec4f>(device, x);
    velocities = Buffer<vec4f>(device, v);
    triangles = Buffer<vec4u>(device, t);
  }
  Surfaces surfaces() const override {
    Surfaces all{positions, velocities, triangles, {}};
    for (const FirstSolid& s : solids) all.ranges.push_back(s.range);
    return all;
  }
  void record_start(const rigid::Step& /*step*/) override {}
  void record_loads(const rigid::Step& /*step*/, const View<rigid::FieldLoad>& /*loads*/) override {}
  void record_end(const rigid::Step& step) override {
    step.commands.dispatch_over(solid_falls, {vec4f(step.gravity, step.seconds), positions, velocities}, positions);
  }
  void remove(Id id) override {
    download();
    std::erase_if(solids, [&](const FirstSolid& s) { return s.range.id == id; });
    upload();
  }
  Vertices read(Id id) override {
    download();
    const FirstSolid& s = *std::ranges::find(solids, id, [](const FirstSolid& each) { return each.range.id; });
    Vertices all{{}, {}, s.triangles, s.tetrahedra, {}, {}};
    for (const vec4f p : s.positions) all.positions.push_back(p.xyz());
    for (const vec4f p : s.velocities) all.velocities.push_back(p.xyz());
    return all;
  }
  std::vector<Id> ids() const override {
    std::vector<Id> all;
    for (const FirstSolid& s : solids) all.push_back(s.range.id);
    return all;
  }
  void check() override {}
  std::string save() override {
    download();
    weft::detail::ByteArchive<FirstLayout> archive;
    archive(solids);
    return archive.saved;
  }

  Device device;
  std::vector<FirstSolid> solids;
  Buffer<vec4f> positions, velocities;
  Buffer<vec4u> triangles;
};

}  // namespace

std::unique_ptr<SolidSolver> make_solid_solver(const Device& device) { return std::make_unique<FirstSolver>(device); }

std::unique_ptr<SolidSolver> open_solid_solver(const Device& device, std::string_view bytes, const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& /*handle_of*/) {
  auto solver = std::make_unique<FirstSolver>(device);
  weft::detail::ByteArchive<FirstLayout> archive(bytes, [&] { refuse_input(place, "it has been altered"); });
  archive(solver->solids);
  solver->upload();
  return solver;
}

}  // namespace weft::deformable
