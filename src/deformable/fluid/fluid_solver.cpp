#include "deformable/fluid/fluid_solver.hpp"

#include <numeric>
#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "base/input_checker.hpp"
#include "deformable/fluid/filling.hpp"
#include "deformable/fluid/fluid_step.hpp"
#include "fluid/listing_kernels.weft.hpp"

namespace weft::deformable {
namespace {

class SphSolver final : public FluidSolver {
 public:
  SphSolver(const Device& device, const FluidImage& image) : state_(device, image) {}

  void add(Id id, const FluidDef& fluid, rigid::World& world) override {
    FluidImage image = state_.image();
    add_fluid_to(image, id, fluid, world);
    replace(image);
  }

  void remove(Id id) override {
    FluidImage image = state_.image();
    remove_fluid_from(image, id);
    replace(image);
  }

  void meet(SolidSolver& solids) override { solids_ = &solids; }

  void record_start(const rigid::Step& step) override {
    record_fluid_start(state_, step);
    load_solids();
    copy(step.commands, solids_->surfaces().velocities.first(state_.vertex_starts.size()), state_.vertex_starts);
  }

  void record_loads(const rigid::Step& step, const View<rigid::FieldLoad>& loads) override {
    record_fluid_loads(state_, step, loads);
    load_solids();
  }

  void record_end(const rigid::Step& step) override {
    listed_.reset();
    record_fluid_step(state_, step, solids_->surfaces(), solids_->masses());
  }

  std::vector<Particles> particles() override {
    if (!listed_) listed_ = list();
    return *listed_;
  }

  Vertices read(Id id) override {
    const std::vector<Particles> all = particles();
    const Particles& fluid = *std::ranges::find(all, id, &Particles::id);
    const std::vector<vec4f> positions = fluid.positions.read();
    const std::vector<vec4f> velocities = fluid.velocities.read();
    const std::vector<u32> numbers = fluid.indices.read();
    std::vector<u32> order(numbers.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](u32 i) { return numbers[i]; });
    Vertices vertices;
    for (const u32 i : order) {
      vertices.positions.push_back(positions[i].xyz());
      vertices.velocities.push_back(velocities[i].xyz());
      vertices.indices.push_back(numbers[i]);
      vertices.pressures.push_back(velocities[i].w);
    }
    return vertices;
  }

  std::vector<Id> ids() const override {
    std::vector<Id> all(state_.members.size());
    std::ranges::transform(state_.members, all.begin(), &FluidMember::id);
    return all;
  }

  void check() override {
    if (state_.members.empty()) return;
    const FluidReport report = state_.report.read()[0];
    if (report.bad_material == rigid::none) return;
    fail("particle {} of {} stopped being finite in step {}. Look for a body or a gravity that has run away",
         report.bad_number, InputChecker("fluid", state_.members[report.bad_material].name).description(),
         report.bad_step);
  }

  std::string save() override { return encode_fluids(state_.image()); }

 private:
  /// The loads are by vertex, so they are dropped when a cloth or a soft body comes or goes.
  void load_solids() {
    WEFT_EXPECTS(solids_ != nullptr);
    const Surfaces solids = solids_->surfaces();
    const std::size_t vertices = state_.members.empty() ? 0 : solids.positions.size();
    const std::size_t loads = vertices == 0 ? 0 : vertices + solids.ranges.size();
    if (state_.vertex_loads.size() != loads) {
      // A snapshot may have the vertices' loads alone.
      std::vector<vec4f> kept =
          vertices != 0 && state_.vertex_loads.size() == vertices ? state_.vertex_loads.read() : std::vector<vec4f>();
      kept.resize(loads);
      state_.vertex_loads = Buffer<vec4f>(state_.device, kept, state_.vertex_loads.label());
    }
    if (state_.vertex_starts.size() != vertices)
      state_.vertex_starts = Buffer<vec4f>(state_.device, vertices, state_.vertex_starts.label());
    solids_->take_loads(state_.vertex_loads.first(vertices));
  }

  void replace(const FluidImage& image) {
    state_ = FluidState(state_.device, image);
    listed_.reset();
  }

  std::vector<Particles> list() const {
    const auto fluids = static_cast<u32>(state_.members.size());
    if (fluids == 0) return {};
    const Device& device = state_.device;
    const u32 count = state_.particle_count().read()[0];
    const Buffer<vec4f> positions(device, count, "listed fluid positions");
    const Buffer<vec4f> velocities(device, count, "listed fluid velocities");
    const Buffer<u32> numbers(device, count, "listed fluid indices");
    Commands commands(device);
    const Buffer<u32> keys = commands.scratch<u32>(count);
    const Buffer<u32> order = commands.scratch<u32>(count);
    const Buffer<BucketRange> ranges = commands.scratch<BucketRange>(fluids + 1);
    commands.dispatch_over(key_fluid_particles, {fluids, state_.positions, state_.velocities, keys, order}, keys);
    bucket_sort(commands, keys, order, ranges);
    commands.dispatch_over(list_fluid_particles,
                           {order, state_.positions, state_.velocities, state_.states, positions, velocities, numbers},
                           order);
    const Readback<BucketRange> found = commands.read(ranges);
    commands.submit();
    const std::vector<BucketRange> parts = found.get();
    std::vector<Particles> all;
    for (u32 i = 0; i < fluids; ++i) {
      const FluidMember& fluid = state_.members[i];
      const auto part = [&](const auto& view) { return view.subspan(parts[i].begin, parts[i].end - parts[i].begin); };
      all.push_back({fluid.id, part(positions), part(velocities), fluid.material.spacing, fluid.material.filter,
                     fluid.color, part(numbers)});
    }
    return all;
  }

  FluidState state_;
  SolidSolver* solids_ = nullptr;
  std::optional<std::vector<Particles>> listed_;  ///< Until the next step or change.
};

}  // namespace

std::unique_ptr<FluidSolver> make_fluid_solver(const Device& device) {
  return std::make_unique<SphSolver>(device, FluidImage());
}

std::unique_ptr<FluidSolver> open_fluid_solver(const Device& device, std::string_view bytes, const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& handle_of) {
  return std::make_unique<SphSolver>(device, decode_fluids(device, bytes, place, handle_of));
}

}  // namespace weft::deformable
