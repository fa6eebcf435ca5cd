#include "deformable/fluid/fluid_step.hpp"

#include <weft/primitives.hpp>
#include <weft/rigid/deformable_query_views.hpp>

#include "deformable/fluid/nozzle.hpp"
#include "deformable/neighbours/sorted_points.hpp"
#include "fluid/birth_kernels.weft.hpp"
#include "fluid/body_kernels.weft.hpp"
#include "fluid/cohesion_kernels.weft.hpp"
#include "fluid/crossing_kernels.weft.hpp"
#include "fluid/plan_kernels.weft.hpp"
#include "fluid/pressure_kernels.weft.hpp"
#include "fluid/search_kernels.weft.hpp"
#include "fluid/solid_load_kernels.weft.hpp"
#include "fluid/wall_kernels.weft.hpp"
#include "runtime/staged.hpp"

namespace weft::deformable {
namespace {

using weft::detail::Arguments;

/// Once the last fluid is removed, the bodies still have its loads to give back.
bool has_fluid_work(const FluidState& state) { return !state.members.empty() || !state.wettings.empty(); }

/// Records the rounds of one step. The particles begin and end each round in the state's own arrays.
class FluidStep {
 public:
  FluidStep(FluidState& state, const rigid::Step& step, const FluidParams& params, u32 room, const Births& births,
            const Surfaces& solids, const View<f32>& masses)
      : state_(state),
        commands_(step.commands),
        bodies_(step.bodies),
        params_(params),
        room_(room),
        solids_(solids),
        masses_(masses),
        births_(staged(commands_, births.particles)),
        birth_times_(staged(commands_, births.times)),
        world_(couple(step)),
        tree_(step.deformable_query()) {}

  /// Drops the new particles that lie in soft bodies.
  void record_burial() {
    if (tree_.empty()) return;
    const View<vec4f> positions = state_.positions.first(state_.particle_count());
    commands_.dispatch_over(bury_in_solids, {state_.materials, solid_walls(), state_.velocities, positions}, positions);
  }

  void record_solid_debts() {
    if (!has_solids()) return;
    commands_.dispatch_over(weigh_solid_vertices,
                            {params_, wet_solids_, masses_, solids_.positions, state_.vertex_starts, solids_.velocities,
                             vertex_loads(), solid_sums_},
                            vertex_loads());
    commands_.dispatch_over(find_solid_debts, {params_, solids_.positions, solid_brakes(), solid_sums_, wet_solids_},
                            wet_solids_);
  }

  void record_round(u32 rounds_left, bool is_first) {
    record_plan(rounds_left, is_first);
    if (room_ != 0) record_search();
    commands_.dispatch_over(weigh_wet_bodies, {params_, 0U, round_, bodies_, sums_, coupled_, motions_, peaks_, stray_},
                            bodies_);
    for (u32 substep = 0; substep < fluid_substeps; ++substep) record_substep(substep);
    const View<vec4f> starts = active(sorted_positions_);
    commands_.dispatch_over(end_fluid_rounds,
                            {params_,
                             round_,
                             state_.materials,
                             state_.drains,
                             {world_, motions_, stray_},
                             solid_walls(),
                             wall_counts_,
                             starts,
                             sorted_states_,
                             state_.positions,
                             velocities_[1],
                             state_.velocities,
                             state_.states,
                             pushed_bodies(),
                             peaks_},
                            starts);
  }

  void record_end() {
    record_plan(0, false);
    commands_.dispatch_over(release_wet_bodies, {params_, coupled_, motions_, sums_, state_.wettings, bodies_},
                            bodies_);
    if (has_solids()) record_solid_loads();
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

  Arguments<SolidWalls> solid_walls() const { return {!tree_.empty(), tree_, solids_.triangles, masks_}; }

  std::vector<u32> solid_masks() const {
    std::vector<u32> masks(solids_.ranges.size());
    std::ranges::transform(solids_.ranges, masks.begin(), [](const SurfaceRange& range) { return range.filter.mask; });
    return masks;
  }

  std::vector<WetSolid> list_wet_solids() const {
    std::vector<WetSolid> solids(solids_.ranges.size());
    std::ranges::transform(solids_.ranges, solids.begin(), [](const SurfaceRange& range) {
      return WetSolid{.first_vertex = range.first_vertex, .is_soft = range.kind != Kind::cloth};
    });
    return solids;
  }

  bool has_solids() const { return !state_.vertex_loads.empty(); }
  View<vec4f> vertex_loads() const { return state_.vertex_loads.first(state_.vertex_starts.size()); }
  View<vec4f> solid_brakes() const { return state_.vertex_loads.subspan(state_.vertex_starts.size()); }

  Arguments<PushedBodies> pushed_bodies() const {
    return {params_, motions_, solids_.triangles, wet_solids_, sums_, triangle_sums_, solid_sums_};
  }

  void record_solid_kicks() {
    const Arguments<NearSolidsLayout> near{
        params_,        state_.materials,  {FluidPart::walled, wall_counts_, walled()},
        walls_,         solids_.triangles, wet_solids_,
        velocities_[0], solid_sums_};
    commands_.dispatch_over(count_near_solids, near, walled());
    commands_.dispatch_over(find_solid_kicks, {params_, round_, solid_sums_, wet_solids_}, wet_solids_);
    commands_.dispatch_over(kick_near_solids, near, walled());
  }

  void record_solid_loads() {
    const View<vec4u> triangles = solids_.triangles;
    const Buffer<SkinSums> vertex_sums = zeroed<SkinSums>(vertex_loads().size());
    commands_.dispatch_over(total_wet_areas, {params_, tree_, triangles, triangle_sums_, solid_sums_}, triangles);
    commands_.dispatch_over(spread_triangle_loads,
                            {params_, triangles, wet_solids_, triangle_sums_, solid_sums_, vertex_sums}, triangles);
    commands_.dispatch_over(
        load_wet_vertices,
        {params_, wet_solids_, masses_, solids_.velocities, vertex_sums, solid_sums_, vertex_loads()}, vertex_loads());
    commands_.dispatch_over(keep_solid_brakes, {params_, solid_sums_, solid_brakes()}, solid_brakes());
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

  View<u32> walled() const { return walled_.first(walled_count_); }

  /// Calls `record(part, items)` for the dispatches that together take all particles.
  template <class Record>
  void in_parts(const Record& record) const {
    // Parts save an H200 a quarter of its time at a million particles. Here, their dispatches cost about as much.
    constexpr u32 least_for_parts = 100000;
    const View<u32> all = active(wall_counts_);
    if (room_ < least_for_parts) return record({FluidPart::all, all, walled()}, all);
    record({FluidPart::open, all, walled()}, all);
    record({FluidPart::walled, all, walled()}, walled());
  }

  Arguments<FluidPass> pass(const Arguments<ParticlePart>& part) const {
    return {is_mixed_,
            params_.is_viscous(),
            params_,
            round_,
            state_.materials,
            part,
            {most_neighbours_, counts_, groups_, mirrors_}};
  }

  SortedPoints record_sort() {
    const View<vec4f> unsorted = state_.positions.first(room_).first(sorted_);
    commands_.dispatch_over(predict_fluid_particles, {round_, unsorted, state_.velocities, middles_}, unsorted);
    SortedPoints grid = sort_points(commands_, middles_, support_spacings * widest_spacing_, sorted_);
    commands_.dispatch_groups(
        count_fluid, {round_, grid.starts.subspan(grid.starts.size() - 1), state_.report, active_, walled_count_}, 1);
    commands_.dispatch_over(reorder_fluid_particles,
                            {round_, active(grid.order), state_.positions, state_.velocities, state_.states,
                             sorted_positions_, velocities_[0], sorted_states_, middles_},
                            active(grid.order));
    return grid;
  }

  void record_mirrors(u32 substeps, const View<vec4f>& positions) {
    commands_.dispatch_over(
        place_fluid_mirrors,
        {substeps, round_, {FluidPart::walled, wall_counts_, walled()}, {motions_, walls_}, positions, mirrors_},
        walled());
  }

  void record_cohesion(const SortedPoints& grid) {
    const View<vec4f> middles = active(middles_);
    const Buffer<SymmetricStress> stresses = commands_.scratch<SymmetricStress>(room_);
    commands_.dispatch_over(attract_fluid_particles,
                            {widest_spacing_,
                             state_.materials,
                             {grid.shape, grid.starts},
                             middles,
                             velocities_[0],
                             sorted_states_,
                             wall_counts_,
                             stresses,
                             cohesions_},
                            middles);
    commands_.dispatch_over(add_stress_forces,
                            {{most_neighbours_, counts_, groups_, mirrors_}, middles, stresses, cohesions_}, middles);
  }

  void record_search() {
    const SortedPoints grid = record_sort();
    const View<vec4f> positions = active(sorted_positions_);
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
                             wall_counts_,
                             walled_,
                             walled_count_,
                             mirrors_,
                             surveys,
                             sums_},
                            positions);
    record_mirrors(0, positions);
    if (has_solids()) record_solid_kicks();
    in_parts([&](const Arguments<ParticlePart>& part, const View<u32>& items) {
      commands_.dispatch_over(list_fluid_neighbours,
                              {is_mixed_,
                               widest_spacing_,
                               most_neighbours_,
                               part,
                               state_.materials,
                               {grid.shape, grid.starts},
                               {motions_, walls_},
                               middles_,
                               positions,
                               velocities_[0],
                               counts_,
                               groups_},
                              items);
      commands_.dispatch_over(begin_fluid_rounds,
                              {pass(part),
                               {motions_, walls_},
                               positions,
                               velocities_[0],
                               sorted_states_,
                               pressed_,
                               velocities_[1],
                               air_shares_,
                               surveys},
                              items);
    });
    if (has_tension_) record_cohesion(grid);
    reduce(commands_, active(surveys), survey_, fluid_survey_merge);
  }

  void record_substep(u32 substep) {
    static_assert(fluid_substeps % 2 == 0, "a round's velocities end in the array where they began");
    in_parts([&](const Arguments<ParticlePart>& part, const View<u32>& items) {
      commands_.dispatch_over(move_fluid_particles,
                              {pass(part),
                               has_tension_,
                               substep,
                               {motions_, walls_},
                               cohesions_,
                               pressed_,
                               velocities_[1 - substep % 2],
                               sorted_states_,
                               state_.positions,
                               velocities_[substep % 2],
                               pushed_bodies()},
                              items);
    });
    commands_.dispatch_over(move_wet_bodies,
                            {params_, substep, round_, bodies_, sums_, coupled_, motions_, peaks_, stray_}, bodies_);
    record_mirrors(substep + 1, state_.positions);
    in_parts([&](const Arguments<ParticlePart>& part, const View<u32>& items) {
      commands_.dispatch_over(find_fluid_pressures,
                              {pass(part), state_.positions, air_shares_, sorted_states_, pressed_}, items);
    });
  }

  FluidState& state_;
  Commands& commands_;
  View<rigid::Body> bodies_;
  FluidParams params_;
  u32 room_;  ///< The most particles that there can be in this step.
  Surfaces solids_;
  View<f32> masses_;  ///< Of their vertices.
  bool is_mixed_ = state_.members.size() > 1;
  bool has_tension_ = std::ranges::any_of(state_.members, [](const auto& f) { return f.material.surface_tension > 0; });
  f32 widest_spacing_ = widest_spacing(state_.members);
  u32 most_neighbours_ = most_neighbours(state_.members);

  Buffer<FluidRound> round_ = commands_.scratch<FluidRound>(1);
  Buffer<FluidPeaks> peaks_ = zeroed<FluidPeaks>(1);
  Buffer<FluidSurvey> survey_ = zeroed<FluidSurvey>(1);
  Buffer<u32> stray_ = zeroed<u32>(1);
  Buffer<u32> sorted_ = commands_.scratch<u32>(1);  ///< These two count the particles before and after a round's sort.
  Buffer<u32> active_ = zeroed<u32>(1);
  Buffer<u32> walled_count_ = zeroed<u32>(1);

  Buffer<vec4f> sorted_positions_ = commands_.scratch<vec4f>(room_);
  Buffer<vec4f> pressed_ = commands_.scratch<vec4f>(room_);
  std::array<Buffer<vec4f>, 2> velocities_{commands_.scratch<vec4f>(room_), commands_.scratch<vec4f>(room_)};
  Buffer<ParticleState> sorted_states_ = commands_.scratch<ParticleState>(room_);
  Buffer<vec4f> middles_ = commands_.scratch<vec4f>(room_);
  Buffer<vec4f> cohesions_ = commands_.scratch<vec4f>(has_tension_ ? room_ : 0);
  Buffer<f32> air_shares_ = commands_.scratch<f32>(room_);
  Buffer<u32> counts_ = commands_.scratch<u32>(room_);
  Buffer<vec4u> groups_ = commands_.scratch<vec4u>(std::size_t{most_neighbours_} / 4 * (room_ + neighbour_stride));
  Buffer<u32> wall_counts_ = commands_.scratch<u32>(room_);
  Buffer<u32> walled_ = commands_.scratch<u32>(room_);
  Buffer<Mirrors> mirrors_ = commands_.scratch<Mirrors>(room_);
  Buffer<Wall> walls_ = commands_.scratch<Wall>(std::size_t{most_walls} * room_);

  Buffer<BodySums> sums_ = zeroed<BodySums>(bodies_.size());
  Buffer<CoupledBody> coupled_ = commands_.scratch<CoupledBody>(bodies_.size());
  Buffer<BodyMotion> motions_ = commands_.scratch<BodyMotion>(bodies_.size());
  Buffer<SkinSums> triangle_sums_ = zeroed<SkinSums>(solids_.triangles.size());
  Buffer<SolidSums> solid_sums_ = zeroed<SolidSums>(solids_.ranges.size());
  Buffer<WetSolid> wet_solids_ = staged(commands_, list_wet_solids());
  Buffer<u32> masks_ = staged(commands_, solid_masks());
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

void record_fluid_step(FluidState& state, const rigid::Step& step, const Surfaces& solids, const View<f32>& masses) {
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
  FluidStep recorder(state, step, params, static_cast<u32>(room), births, solids, masses);
  if (needs.has_new_fluid) recorder.record_burial();
  recorder.record_solid_debts();
  for (u32 round = 0; round < rounds; ++round) recorder.record_round(rounds - round, round == 0);
  recorder.record_end();
  if (!step.is_rehearsal)
    state.forecast.end(step, static_cast<u32>(births.particles.size()), step.commands.read(state.report));
}

}  // namespace weft::deformable
