#include "deformable/solid/solid_solver.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "deformable/solid/solid_format.hpp"
#include "deformable/solid/stepper.hpp"
#include "solid/bodies/follower_kernels.weft.hpp"

namespace weft::deformable {
namespace solid {
namespace {

/// Returns the bytes of the largest array that a solid adds to, with a few contacts for each triangle.
u64 bound_bytes(const Solid& solid) {
  return std::max({2 * solid.triangles.size() * sizeof(Contact), solid.elements.links.size() * sizeof(Link)});
}

/// The solids go to the device when they are first needed there, so adding many takes no longer than each alone.
class Solids final : public SolidSolver {
 public:
  explicit Solids(const Device& device) : device_(device), starts_(device, 0), loads_(device, 0) {}

  Solids(const Device& device, SavedSolids saved, const std::string& place)
      : device_(device), starts_(device, 0), loads_(device, saved.loads) {
    for (Solid& solid : saved.solids) insert(std::move(solid));
    if (!uploaded().restore(saved.memories)) refuse_altered_solids(place);
  }

  void add(Id id, const ClothDef& cloth, rigid::World& world) override { insert(make_solid(id, cloth, world)); }
  void add(Id id, const SoftBodyDef& body, rigid::World& world) override { insert(make_solid(id, body, world)); }

  void remove(Id id) override {
    take_back();
    const auto found = find(id);
    bytes_ -= bound_bytes(*found);
    solids_.erase(found);
  }

  Surfaces surfaces() const override {
    const DeviceSolids& all = uploaded();
    return {all.positions, all.velocities, all.triangles, all.ranges};
  }

  View<f32> masses() const override { return uploaded().masses; }

  Vertices read(Id id) override {
    const auto solid = find(id);
    if (on_device_) on_device_->download(*solid, static_cast<std::size_t>(solid - solids_.begin()));
    Vertices vertices;
    vertices.positions = solid->positions;
    vertices.velocities = solid->velocities;
    vertices.tetrahedra = solid->tetrahedra;
    for (u32 t = 0; t < solid->triangles.size(); ++t)
      if (!std::ranges::binary_search(solid->torn, t)) vertices.triangles.push_back(solid->triangles[t]);
    return vertices;
  }

  std::vector<Id> ids() const override {
    std::vector<Id> all;
    for (const Solid& solid : solids_) all.push_back(solid.id);
    return all;
  }

  void take_loads(const View<vec4f>& loads) override { vertex_loads_ = loads; }

  void record_start(const rigid::Step& step) override {
    if (solids_.empty()) return;
    uploaded();
    fit_bodies(step.bodies.size());
    copy(step.commands, step.bodies, starts_.first(step.bodies.size()));
  }

  void record_loads(const rigid::Step& step, const View<rigid::FieldLoad>& loads) override {
    if (loads_.empty()) return;
    step.commands.dispatch_over(add_steady_loads, {step.seconds, solids_.empty() ? 1U : 0U, step.bodies, loads_, loads},
                                loads);
  }

  void record_end(const rigid::Step& step) override {
    if (!solids_.empty()) {
      record_step(step, uploaded(), starts_.first(step.bodies.size()), loads_.first(step.bodies.size()), vertex_loads_);
    } else if (!loads_.empty()) {
      zero(step.commands, loads_);
    }
  }

  void check() override {
    if (!on_device_ || solids_.empty()) return;
    const std::vector<u32> words = on_device_->faults.as<u32>().read();
    const u32 bad_step = ~words[0];
    const u32 bad_vertex = ~words[1];
    const u32 crowded_step = ~words[2];
    for (std::size_t member = 0; member < solids_.size() && bad_step != none; ++member) {
      const SurfaceRange& range = on_device_->ranges[member];
      if (bad_vertex - range.first_vertex < range.vertices)
        fail(
            "vertex {} of {} is no longer finite in step {}. Look for a speed, a wind or a gravity that is far too "
            "great",
            bad_vertex - range.first_vertex, solids_[member].checker().description(), u64{bad_step} + 1);
    }
    if (crowded_step != none)
      fail(
          "the cloths and soft bodies had more than {} contacts in step {}, which is all that there is room for. Look "
          "for some that overlap at the start",
          on_device_->contacts.size(), u64{crowded_step} + 1);
  }

  std::string save() override {
    if (on_device_) on_device_->download(solids_);
    std::vector<SteadyLoad> loads = loads_.read();
    while (!loads.empty() && loads.back().serial == 0) loads.pop_back();
    return encode_solids({solids_, on_device_ ? on_device_->saved_memories() : std::vector<OwnedMemory>(), loads});
  }

 private:
  std::vector<Solid>::iterator find(Id id) {
    const auto found = std::ranges::lower_bound(solids_, id, {}, &Solid::id);
    WEFT_EXPECTS(found != solids_.end() && found->id == id);
    return found;
  }

  void insert(Solid solid) {
    const u64 bytes = bytes_ + bound_bytes(solid);
    const u64 most = device_.info().limits.binding_bytes;
    if (bytes > most)
      solid.checker().refuse(
          "with it, the cloths and soft bodies need a buffer of {} MiB, and the device binds at most {}", bytes >> 20,
          most >> 20);
    take_back();
    solids_.push_back(std::move(solid));
    bytes_ = bytes;
  }

  /// The contacts' memories go, as their indices will change.
  void take_back() {
    if (on_device_) on_device_->download(solids_);
    on_device_.reset();
  }

  const DeviceSolids& uploaded() const {
    if (!on_device_) on_device_.emplace(device_, PackedSolids(solids_));
    return *on_device_;
  }

  /// The number of bodies changes only while no step is queued.
  void fit_bodies(std::size_t bodies) {
    if (starts_.size() < bodies) starts_ = Buffer<rigid::Body>(device_, 2 * bodies);
    if (loads_.size() >= bodies) return;
    Buffer<SteadyLoad> larger(device_, 2 * bodies);
    Commands commands(device_);
    copy(commands, loads_, larger.first(loads_.size()));
    commands.submit();
    loads_ = std::move(larger);
  }

  Device device_;
  std::vector<Solid> solids_;  ///< By rising handle.
  u64 bytes_ = 0;              ///< The sum of their `bound_bytes`.
  mutable std::optional<DeviceSolids> on_device_;
  Buffer<rigid::Body> starts_;
  Buffer<SteadyLoad> loads_;
  View<vec4f> vertex_loads_ = Buffer<vec4f>(device_, 0);
};

}  // namespace
}  // namespace solid

std::unique_ptr<SolidSolver> make_solid_solver(const Device& device) { return std::make_unique<solid::Solids>(device); }

std::unique_ptr<SolidSolver> open_solid_solver(const Device& device, std::string_view bytes, u32 version,
                                               const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& handle_of) {
  // No body has this serial number, so a pin or a load whose body had been removed stays without one.
  constexpr u32 no_serial = 0;
  const auto serial_now = [&](rigid::BodyId body) {
    const rigid::BodyId now = handle_of(body);
    return now ? now.serial : no_serial;
  };
  solid::SavedSolids saved = solid::decode_solids(bytes, version, place);
  for (solid::Solid& solid : saved.solids)
    for (solid::BodyPin& pin : solid.pins)
      if (pin.body) pin.body.serial = serial_now(pin.body);
  for (u32 index = 0; solid::SteadyLoad & load : saved.loads) load.serial = serial_now({index++, load.serial});
  return std::make_unique<solid::Solids>(device, std::move(saved), place);
}

}  // namespace weft::deformable
