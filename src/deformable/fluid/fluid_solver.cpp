#include "deformable/fluid/fluid_solver.hpp"

#include <weft/deformable/meshing.hpp>

#include "base/archive.hpp"
#include "base/fail.hpp"
#include "fluid/drop_kernels.weft.hpp"

namespace weft::deformable {
namespace {

struct FallingFluidsLayout {
  using Length = u32;
  static constexpr bool copies_structs = true;
};

class FallingFluids final : public FluidSolver {
 public:
  explicit FallingFluids(Device device) : device_(std::move(device)) {}

  void add(Id id, const FluidDef& def, rigid::World& /*world*/) override {
    if (!(def.spacing > 0)) refuse_input("fluid \"" + def.name + "\"", "its spacing must be above 0");
    std::vector<vec4f> x;
    for (const vec3f p : def.shape ? fill_with_points(*def.shape, def.spacing) : std::vector<vec3f>())
      x.emplace_back(def.position + def.rotation * p, 0.0F);
    const std::vector<vec4f> v(x.size(), vec4f(def.velocity, 0.0F));
    fluids_.push_back({id, Buffer<vec4f>(device_, x), Buffer<vec4f>(device_, v), def.spacing, def.filter, def.color});
  }
  std::vector<Particles> particles() override { return fluids_; }
  void record_start(const rigid::Step& /*step*/) override {}
  void record_loads(const rigid::Step& /*step*/, const View<rigid::FieldLoad>& /*loads*/) override {}
  void record_end(const rigid::Step& step) override {
    for (const Particles& f : fluids_)
      step.commands.dispatch_over(fluid_drops, {vec4f(step.gravity, step.seconds), f.positions, f.velocities},
                                  f.positions);
  }
  void remove(Id id) override {
    std::erase_if(fluids_, [&](const Particles& f) { return f.id == id; });
  }
  Vertices read(Id id) override {
    const Particles& f = *std::ranges::find(fluids_, id, &Particles::id);
    Vertices all;
    for (const vec4f p : f.positions.read()) all.positions.push_back(p.xyz());
    for (const vec4f p : f.velocities.read()) all.velocities.push_back(p.xyz());
    for (u32 i = 0; i < all.positions.size(); ++i) all.indices.push_back(i);
    all.pressures.resize(all.positions.size());
    return all;
  }
  std::vector<Id> ids() const override {
    std::vector<Id> all;
    for (const Particles& f : fluids_) all.push_back(f.id);
    return all;
  }
  void check() override {}
  std::string save() override {
    weft::detail::ByteArchive<FallingFluidsLayout> archive;
    for (Particles& f : fluids_) {
      std::vector<vec4f> x = f.positions.read();
      std::vector<vec4f> v = f.velocities.read();
      archive(f.id, f.spacing, f.filter, f.color, x, v);
    }
    return archive.saved;
  }
  void load(std::string_view bytes, const std::string& place) {
    weft::detail::ByteArchive<FallingFluidsLayout> archive(bytes, [&] { refuse_input(place, "it has been altered"); });
    while (!archive.rest().empty()) {
      Id id;
      f32 spacing = 0;
      rigid::Filter filter;
      std::optional<vec3f> color;
      std::vector<vec4f> x;
      std::vector<vec4f> v;
      archive(id, spacing, filter, color, x, v);
      fluids_.push_back({id, Buffer<vec4f>(device_, x), Buffer<vec4f>(device_, v), spacing, filter, color});
    }
  }

 private:
  Device device_;
  std::vector<Particles> fluids_;
};

}  // namespace

std::unique_ptr<FluidSolver> make_fluid_solver(const Device& device) { return std::make_unique<FallingFluids>(device); }

std::unique_ptr<FluidSolver> open_fluid_solver(const Device& device, std::string_view bytes, const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& /*handle_of*/) {
  auto solver = std::make_unique<FallingFluids>(device);
  solver->load(bytes, place);
  return solver;
}

}  // namespace weft::deformable
