// The fluids' part of a snapshot. A change to any of these fields makes a new version in snapshot_format.cpp.
#include "base/archive.hpp"
#include "base/fail.hpp"
#include "deformable/fluid/fluid_image.hpp"

namespace weft::deformable {
namespace {

struct FluidFields {
  using Length = u32;
  static constexpr bool copies_structs = false;

  static void fields(auto& io, vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, vec4f& v) { io(v.x, v.y, v.z, v.w); }
  static void fields(auto& io, Emitter& e) { io(e.position, e.velocity, e.radius, e.start, e.stop); }
  static void fields(auto& io, Drain& d) { io(d.low, d.high); }
  static void fields(auto& io, FluidMember& f) {
    FluidMaterial& m = f.material;
    io(f.id.serial, f.name, m.spacing, m.density, m.viscosity, m.surface_tension, m.filter.groups, m.filter.mask,
       f.emitters, f.drains, f.color, f.added_at, f.filled);
  }
  static void fields(auto& io, ParticleState& s) {
    io(s.carry.x, s.carry.y, s.carry.z, s.offset, s.pressure, s.mean_pressure, s.number, s.true_pressure);
  }
  static void fields(auto& io, WetBody& b) {
    Wetting& w = b.wetting;
    io(b.index, w.serial, w.force, w.torque, w.added_inertia, w.added_mass);
  }
  static void fields(auto& io, FluidImage& image) {
    FluidReport& r = image.report;
    io(image.members, image.positions, image.velocities, image.states, image.wet_bodies, image.vertex_loads);
    io(r.sound_speed, r.stiffness, r.lightness, r.bad_material, r.bad_number, r.bad_step);
    io(image.forecast.time, image.forecast.has_new_fluid);
    for (StepOutcome& outcome : image.forecast.outcomes) io(outcome.particles, outcome.births, outcome.rate);
  }
};

bool is_finite_size(f32 value) { return std::isfinite(value) && value >= 0; }

bool fluid_particles_fit(const FluidImage& image) {
  if (image.velocities.size() != image.positions.size() || image.states.size() != image.positions.size()) return false;
  for (std::size_t i = 0; i < image.positions.size(); ++i) {
    const vec4f velocity = image.velocities[i];
    const ParticleState& state = image.states[i];
    if (!all(isfinite(image.positions[i]) & isfinite(velocity) & isfinite(vec4f(vec3f(state.carry), state.offset))) ||
        !all(isfinite(vec3f(state.pressure, state.mean_pressure, state.true_pressure))) || velocity.w < 0 ||
        velocity.w >= static_cast<f32>(image.members.size()) ||
        abs(image.positions[i].w) != image.members[material_of(velocity)].material.spacing)
      return false;
  }
  return true;
}

/// Each step must be planned with room for the particles that there are.
bool fluid_forecast_fits(const FluidImage& image, u32 most) {
  u64 births = 0;
  for (std::size_t i = report_lag; i-- > 0;) {
    const StepOutcome& outcome = image.forecast.outcomes[i];
    const u64 room = outcome.particles + births;
    if (room < image.positions.size() || room > most || !is_finite_size(outcome.rate)) return false;
    births += outcome.births;
  }
  const double time = image.forecast.time;
  return time >= 0 && time < 1e10 &&
         std::ranges::all_of(
             image.members, [&](const FluidMember& f) { return f.added_at >= 0 && f.added_at <= time; });
}

bool fluid_loads_fit(const FluidImage& image) {
  const FluidReport& report = image.report;
  const auto is_sound = [](const WetBody& body) {
    const Wetting& w = body.wetting;
    return all(isfinite(w.force) & isfinite(w.torque) & isfinite(w.added_inertia) &
               greater_or_equal(w.added_inertia, vec3f())) &&
           is_finite_size(w.added_mass);
  };
  return is_finite_size(report.sound_speed) && is_finite_size(report.stiffness) && is_finite_size(report.lightness) &&
         (report.bad_material == rigid::none || report.bad_material < image.members.size()) &&
         std::ranges::all_of(image.wet_bodies, is_sound) &&
         std::ranges::all_of(image.vertex_loads, [](vec4f load) { return all(isfinite(load)) && load.w >= 0; });
}

}  // namespace

std::string encode_fluids(FluidImage image) {
  weft::detail::ByteArchive<FluidFields> archive;
  archive(image);
  return std::move(archive.saved);
}

FluidImage decode_fluids(const Device& device, std::string_view bytes, const std::string& place,
                         const rigid::SnapshotPart::HandleMap& handle_of) {
  const auto refuse = [&place] { refuse_input(place, "it has been altered: its fluids do not fit together"); };
  weft::detail::ByteArchive<FluidFields> archive(bytes, refuse);
  FluidImage image;
  archive(image);
  try {
    for (std::size_t i = 0; i < image.members.size(); ++i) {
      check_fluid(image.members[i], std::span(image.members).first(i));
      if (i > 0 && image.members[i - 1].id >= image.members[i].id) refuse();
    }
  } catch (const InputError&) {
    refuse();
  }
  if (!archive.rest().empty() || !fluid_particles_fit(image) || !fluid_loads_fit(image)) refuse();
  const u32 most = most_particles(device, image.members);
  if (image.positions.size() > most)
    refuse_input(place, "its fluids have {} particles, and this device holds at most {}", image.positions.size(), most);
  if (!fluid_forecast_fits(image, most)) refuse();

  for (WetBody& body : image.wet_bodies) {
    const rigid::BodyId id = handle_of({body.index, body.wetting.serial});
    body.index = id.index;
    body.wetting.serial = id.serial;
  }
  std::erase_if(image.wet_bodies, [](const WetBody& body) { return body.index == rigid::none; });
  return image;
}

}  // namespace weft::deformable
