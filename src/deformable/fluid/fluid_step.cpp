#include "deformable/fluid/fluid_step.hpp"

#include <weft/primitives.hpp>
#include <weft/rigid/deformable_query_views.hpp>

#include "deformable/fluid/nozzle.hpp"
#include "deformable/neighbours/sorted_points.hpp"
#include "fluid/birth_kernels.weft.hpp"
#include "fluid/body_kernels.weft.hpp"
#include "fluid/cohesion_kernels.weft.hpp"
#include "fluid/plan_kernels.weft.hpp"
#include "fluid/pressure_kernels.weft.hpp"
#include "fluid/search_kernels.weft.hpp"
#include "fluid/solid_load_kernels.weft.hpp"
#include "fluid/wall_kernels.weft.hpp"

namespace weft::deformable {
namespace {

/// Once the last fluid is removed, the bodies still have its loads to give back.
bool has_fluid_work(const FluidState& state) { return !state.members.empty() || !state.wettings.empty(); }

/// Records the rounds of one step. The particles begin and end each round in the state's own arrays.
class FluidStep {
 public:
  FluidStep(FluidState& state, const rigid::Step& step, const FluidParams& params, u32 room, const Births& births,
            const Surfaces& solids)
      : state_(state),
        commands_(step.commands),
        bodies_(step.bodies),
        params_(params),
        room_(room),
        solids_(solids),
        births_(staged(births.particles)),
        birth_times_(staged(births.times)),
        world_(couple(step)),
        tree_(step.deformable_query()) {}

  /// Drops the new particles that lie in soft bodies.
  void record_burial() {
    if (tree_.empty()) return;
    const View<vec4f> positions = state_.positions.first(state_.particle_count());
    commands_.dispatch_over(bury_in_solids, {state_.materials, solid_walls(), state_.velocities, positions}, positions);
  }

  void record_round(u32 rounds_left, bool is_first) {
    record_plan(rounds_left, is_first);
    if (room_ != 0) record_search();
    commands_.dispatch_over(weigh_wet_bodies, {params_, 0U, round_, bodies_, sums_, coupled_, motions_, peaks_, stray_},
                            bodies_);
    for (u32 substep = 0; substep < fluid_substeps; ++substep) {
      record_substep(substep);
      commands_.dispatch_over(move_wet_bodies,
                              {params_, substep, round_, bodies_, sums_, coupled_, motions_, peaks_, stray_}, bodies_);
    }
    const View<vec4f> starts = active(sorted_positions_);
    commands_.dispatch_over(end_fluid_rounds,
                            {params_,
                             round_,
                             state_.materials,
                             state_.drains,
                             {world_, motions_, stray_},
                             solid_walls(),
                             starts,
                             sorted_states_,
                             state_.positions,
                             velocities_[0],
                             state_.velocities,
                             state_.states,
                             sums_,
                             triangle_sums_,
                             peaks_},
                            starts);
  }

  void record_end() {
    record_plan(0, false);
    commands_.dispatch_over(release_wet_bodies, {params_, coupled_, motions_, sums_, state_.wettings, bodies_},
                            bodies_);
    if (!state_.vertex_loads.empty()) record_solid_loads();
    const View<vec4f> positions = state_.positions.first(room_).first(state_.particle_count());
    const Buffer<FluidOutlook> outlooks = commands_.scratch<FluidOutlook>(room_);
    const Buffer<FluidOutlook> outlook = commands_.scratch<FluidOutlook>(1);
    commands_.dispatch_over(look_ahead_of_particles,
                            {params_, state_.report, state_.materials, world_, positions, state_.velocities, outlooks},
                            positions);
    reduce(commands_, outlooks.first(state_.particle_count()), outlook, fluid_outlook_merge);
    commands_.dispatch_over(look_ahead_of_bodies, {params_, outlook, bodies_, peaks_}, bodies_);
    commands_.dispatch_groups(end_fluid_steps, {params_, outlook, peaks_, state_.report}, 1);
  }

 private:
  template <class T>
  Buffer<T> staged(const std::vector<T>& values) {
    Buffer<T> buffer = commands_.scratch<T>(values.size());
    commands_.write(buffer, values);
    return buffer;
  }

  template <class T>
  Buffer<T> zeroed(std::size_t count) {
    Buffer<T> buffer = commands_.scratch<T>(count);
    zero(commands_, buffer.template as<u32>());
    return buffer;
  }

  template <class T>
  View<T> active(const View<T>& particles) const {
    return particles.first(active_);
  }

  rigid::CollisionQueryViews couple(const rigid::Step& step) {
    const Buffer<rigid::Body> rewound = commands_.scratch<rigid::Body>(bodies_.size());
    commands_.dispatch_over(couple_bodies,
                            {params_, state_.starts, bodies_, state_.wettings, coupled_, motions_, rewound, stray_},
                            bodies_);
    return step.collision_query(rewound, step.seconds);
  }

  weft::detail::Arguments<SolidWalls> solid_walls() const { return {!tree_.empty(), tree_, solids_.triangles, masks_}; }

  std::vector<u32> solid_masks() const {
    std::vector<u32> masks(solids_.ranges.size());
    std::ranges::transform(solids_.ranges, masks.begin(), [](const SurfaceRange& range) { return range.filter.mask; });
    return masks;
  }

  void record_solid_loads() {
    const Buffer<SolidSums> totals = zeroed<SolidSums>(solids_.ranges.size());
    const Buffer<SolidSums> vertex_sums = zeroed<SolidSums>(state_.vertex_loads.size());
    commands_.dispatch_over(total_wet_areas, {solids_.triangles, triangle_sums_, totals}, solids_.triangles);
    commands_.dispatch_over(spread_triangle_loads,
                            {params_, tree_, solids_.triangles, triangle_sums_, totals, vertex_sums},
                            solids_.triangles);
    commands_.dispatch_over(load_wet_vertices, {params_, solids_.velocities, vertex_sums, state_.vertex_loads},
                            state_.vertex_loads);
  }

  void record_plan(u32 rounds_left, bool is_first) {
    commands_.dispatch_groups(plan_fluid_rounds,
                              {params_, rounds_left, bool32(is_first), survey_, birth_times_, state_.velocities,
                               state_.states, peaks_, state_.report, round_, sorted_},
                              1);
    commands_.dispatch_over(emit_fluid_particles,
                            {params_, round_, state_.materials, world_, births_, birth_times_, state_.positions,
                             state_.velocities, state_.states},
                            births_);
  }

  void record_search() {
    const f32 widest = widest_spacing(state_.members);
    const SortedPoints grid = sort_points(commands_, state_.positions.first(room_), listed_spacings * widest, sorted_);
    commands_.dispatch_groups(count_fluid, {round_, grid.ranges.subspan(grid.shape.buckets), state_.report, active_},
                              1);
    const View<vec4f> positions = active(sorted_positions_);
    commands_.dispatch_over(reorder_fluid_particles,
                            {round_, active(grid.order), state_.positions, state_.velocities, state_.states,
                             sorted_positions_, velocities_[0], sorted_states_},
                            positions);
    const Buffer<u32> wall_counts = commands_.scratch<u32>(room_);
    const Buffer<FluidSurvey> surveys = commands_.scratch<FluidSurvey>(room_);
    commands_.dispatch_over(find_fluid_walls,
                            {params_,
                             round_,
                             state_.materials,
                             {world_, motions_, stray_},
                             solid_walls(),
                             positions,
                             velocities_[0],
                             walls_,
                             wall_counts,
                             surveys,
                             sums_},
                            positions);
    commands_.dispatch_over(list_fluid_neighbours,
                            {is_mixed_,
                             widest,
                             most_neighbours_,
                             round_,
                             state_.materials,
                             {grid.shape, grid.ranges},
                             {motions_, walls_},
                             wall_counts,
                             positions,
                             velocities_[0],
                             sorted_states_,
                             counts_,
                             slots_,
                             stresses_,
                             surveys},
                            positions);
    commands_.dispatch_over(find_stress_forces,
                            {{most_neighbours_, counts_, slots_}, positions, stresses_, round_forces_}, positions);
    if (std::ranges::any_of(state_.members, [](const FluidMember& f) { return f.material.surface_tension > 0; }))
      commands_.dispatch_over(
          attract_fluid_particles,
          {widest, round_, state_.materials, {grid.shape, grid.ranges}, positions, velocities_[0], round_forces_},
          positions);
    reduce(commands_, active(surveys), survey_, fluid_survey_merge);
  }

  void record_substep(u32 substep) {
    static_assert(fluid_substeps % 2 == 0, "a round's velocities end in the array where they began");
    const View<vec4f> positions = active(substep == 0 ? sorted_positions_ : state_.positions.first(room_));
    commands_.dispatch_over(find_fluid_pressures,
                            {is_mixed_,
                             substep,
                             round_,
                             {most_neighbours_, counts_, slots_},
                             {motions_, walls_},
                             round_forces_,
                             positions,
                             sorted_states_,
                             pressed_},
                            positions);
    commands_.dispatch_over(move_fluid_particles,
                            {is_mixed_,
                             params_,
                             substep,
                             round_,
                             state_.materials,
                             {most_neighbours_, counts_, slots_},
                             {motions_, walls_},
                             round_forces_,
                             active(pressed_),
                             velocities_[substep % 2],
                             sorted_states_,
                             state_.positions,
                             velocities_[1 - substep % 2],
                             sums_,
                             triangle_sums_},
                            active(pressed_));
  }

  FluidState& state_;
  Commands& commands_;
  View<rigid::Body> bodies_;
  FluidParams params_;
  u32 room_;  ///< The most particles that there can be in this step.
  Surfaces solids_;
  bool is_mixed_ = state_.members.size() > 1;
  u32 most_neighbours_ = most_neighbours(state_.members);

  Buffer<FluidRound> round_ = commands_.scratch<FluidRound>(1);
  Buffer<FluidPeaks> peaks_ = zeroed<FluidPeaks>(1);
  Buffer<FluidSurvey> survey_ = zeroed<FluidSurvey>(1);
  Buffer<u32> stray_ = zeroed<u32>(1);
  Buffer<u32> sorted_ = commands_.scratch<u32>(1);  ///< These two count the particles before and after a round's sort.
  Buffer<u32> active_ = commands_.scratch<u32>(1);

  Buffer<vec4f> sorted_positions_ = commands_.scratch<vec4f>(room_);
  Buffer<vec4f> pressed_ = commands_.scratch<vec4f>(room_);
  std::array<Buffer<vec4f>, 2> velocities_{commands_.scratch<vec4f>(room_), commands_.scratch<vec4f>(room_)};
  Buffer<ParticleState> sorted_states_ = commands_.scratch<ParticleState>(room_);
  Buffer<SymmetricStress> stresses_ = commands_.scratch<SymmetricStress>(room_);
  Buffer<vec4f> round_forces_ = commands_.scratch<vec4f>(room_);
  Buffer<Surroundings> counts_ = commands_.scratch<Surroundings>(room_);
  Buffer<u32> slots_ = commands_.scratch<u32>(std::size_t{most_neighbours_} * (room_ + neighbour_stride));
  Buffer<Wall> walls_ = commands_.scratch<Wall>(std::size_t{most_walls} * room_);

  Buffer<BodySums> sums_ = zeroed<BodySums>(bodies_.size());
  Buffer<CoupledBody> coupled_ = commands_.scratch<CoupledBody>(bodies_.size());
  Buffer<BodyMotion> motions_ = commands_.scratch<BodyMotion>(bodies_.size());
  Buffer<SolidSums> triangle_sums_ = zeroed<SolidSums>(solids_.triangles.size());
  Buffer<u32> masks_ = staged(solid_masks());
  Buffer<Birth> births_;
  Buffer<f32> birth_times_;
  rigid::CollisionQueryViews world_;
  rigid::DeformableQueryViews tree_;
};

}  // namespace

void record_fluid_start(FluidState& state, const rigid::Step& step) {
  if (!has_fluid_work(state)) return;
  state.make_room_for_bodies(step.bodies.size());
  copy(step.commands, step.bodies, state.starts.first(step.bodies.size()));
  // Bodies may have been added after the fluid.
  if (!state.forecast.begin(step, state.report).has_new_fluid) return;
  const View<vec4f> positions = state.positions.first(state.particle_count());
  step.commands.dispatch_over(bury_fluid_particles,
                              {state.materials, step.collision_query(), state.velocities, positions}, positions);
}

void record_fluid_loads(FluidState& state, const rigid::Step& step, const View<rigid::FieldLoad>& loads) {
  if (has_fluid_work(state)) step.commands.dispatch_over(add_wet_loads, {step.bodies, state.wettings, loads}, loads);
}

void record_fluid_step(FluidState& state, const rigid::Step& step, const Surfaces& solids) {
  if (!has_fluid_work(state)) return;
  const FluidForecast::Needs needs = state.forecast.begin(step, state.report);
  FluidParams params = fluid_params(state.members, step.gravity, needs.time, step.seconds);
  params.step = static_cast<u32>(step.index);
  double room = needs.particles;
  for (const FluidMember& fluid : state.members) {
    check_substeps(fluid, params);
    room += emitted_by(fluid, needs.time + step.seconds) - emitted_by(fluid, needs.time);
    check_particle_count(state.device, state.members, fluid, room);
  }
  const Births births = list_births(state.members, needs.time, step.seconds);
  state.make_room_for_particles(static_cast<u32>(room));

  const f32 rate = max(needs.rate, params.substep_rate(params.least_sound_speed));
  const f32 substeps = min(spare_rounds * rate * step.seconds, most_fluid_substeps);
  const u32 rounds = room == 0 || step.is_rehearsal ? 1 : static_cast<u32>(substeps / fluid_substeps) + 1;
  FluidStep recorder(state, step, params, static_cast<u32>(room), births, solids);
  if (needs.has_new_fluid) recorder.record_burial();
  for (u32 round = 0; round < rounds; ++round) recorder.record_round(rounds - round, round == 0);
  recorder.record_end();
  if (!step.is_rehearsal)
    state.forecast.end(step, static_cast<u32>(births.particles.size()), step.commands.read(state.report));
}

}  // namespace weft::deformable
