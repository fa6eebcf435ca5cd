// The step of cloths and soft bodies.
//
// An implicit method such as vertex block descent (Chen and others, 2024) carries a force across one element in each
// iteration. So it needs about as many iterations as an explicit method needs substeps, each of which costs more, and
// with fewer it is too soft and too damped by an amount that depends on the step. Here each iteration is a substep of
// its own, as Macklin and others advise in "Small Steps in Physics Simulation" (2019). It is so short that the elastic
// forces need no solve at all. Only the contacts, which are stiffer, are implicit. A step has three levels:
//
//   A round finds the contacts.
//   A tick, of which a round has one or more, works out the soft forces: those of bending and of the air.
//   A substep, of which a tick has one or more, has the stiff forces, the contacts and the motion.
//
// Their lengths come from the solids alone, so results do not depend on the world's step.
#include "deformable/solid/stepper.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "deformable/solid/contacts/solid_search.hpp"
#include "solid/bodies/follower_kernels.weft.hpp"
#include "solid/bodies/tie_kernels.weft.hpp"
#include "solid/contacts/body_contact_kernels.weft.hpp"
#include "solid/contacts/contact_kernels.weft.hpp"
#include "solid/contacts/inversion_kernels.weft.hpp"
#include "solid/contacts/solid_contact_kernels.weft.hpp"
#include "solid/contacts/surface_kernels.weft.hpp"
#include "solid/elements/cloth_kernels.weft.hpp"
#include "solid/elements/soft_kernels.weft.hpp"

namespace weft::deformable::solid {
namespace {

template <class Layout>
using ViewsOf = weft::detail::Arguments<Layout>;

struct Schedule {
  u32 rounds = 0;
  u32 substeps = 0;           ///< In a round.
  u32 substeps_per_tick = 0;  ///< A round's last tick may have fewer.
  Clock clock;

  Schedule(const rigid::Step& step, const Rates& rates) {
    // A step is recorded whole, and each substep takes about 2 kB of the list.
    constexpr f32 most_substeps = 1 << 19;
    if (step.seconds * rates.substeps > most_substeps)
      fail("a step of {} s is too long for the world's cloths and soft bodies: the most is {:.3g} s", step.seconds,
           most_substeps / rates.substeps);
    const auto divide = [](f32 seconds, f32 rate, u32& count) {
      count = static_cast<u32>(max(ceil(seconds * rate - 1e-3F), 1.0F));
      return seconds / static_cast<f32>(count);
    };
    clock.gravity = step.gravity;
    clock.step = step.seconds;
    clock.round = divide(clock.step, rates.rounds, rounds);
    clock.substep = divide(clock.round, max(rates.substeps, rates.ticks), substeps);
    substeps_per_tick =
        static_cast<u32>(clamp(1.001F / (rates.ticks * clock.substep), 1.0F, static_cast<f32>(substeps)));
    clock.tick = static_cast<f32>(substeps_per_tick) * clock.substep;
  }
};

class StepRecorder {
 public:
  /// The step's bodies are those of `lade_body`.
  StepRecorder(const rigid::Step& step, const DeviceSolids& solids)
      : step_(step),
        commands_(step.commands),
        solids_(solids),
        schedule_(step, solids.rates),
        clock_(schedule_.clock) {}

  void record(const View<rigid::Body>& starts, const View<rigid::Body>& ends, const View<SteadyLoad>& loads,
              const View<vec4f>& vertex_loads) const {
    commands_.dispatch_over(find_outer_forces,
                            {clock_, solids_.rest, solids_.materials, solids_.masses, vertex_loads, solids_.shifts,
                             inverse_masses_, outer_forces_},
                            outer_forces_);
    const Buffer<BodyHold> holds = commands_.scratch<BodyHold>(bodies_);
    zero(commands_, holds);
    for (u32 footing = most_support_depth + 1; footing-- > 0;)
      commands_.dispatch_over(hold_by_contacts, {clock_, footing, step_.bodies, step_.contacts, holds}, step_.contacts);
    const ViewsOf<WorldContacts> world{starts, step_.bodies, step_.contacts, step_.points};
    commands_.dispatch_over(begin_followers, {clock_, world, loads, holds, freedoms_.first, followers_, supports_},
                            followers_);
    zero(commands_, tie_count_);
    zero(commands_, tie_counts_);
    const ViewsOf<TieList> list{followers_, tie_count_, tie_counts_, ties_};
    commands_.dispatch_over(list_all_contact_ties, {clock_, world, holds, list}, step_.contacts);
    commands_.dispatch_over(list_joint_ties, {freedoms_.second, list}, freedoms_.second);
    for (u32 round = 0; round < schedule_.rounds; ++round) record_round(static_cast<f32>(round) * clock_.round);
    commands_.dispatch_over(end_followers, {clock_, followers_, holds, ends, loads}, followers_);
  }

 private:
  ViewsOf<Motions> motions() const { return {solids_.positions, solids_.shifts, solids_.velocities}; }
  ViewsOf<Movers> movers() const { return {clock_, solids_.shifts, solids_.velocities, body_motions_}; }
  ViewsOf<VertexCorners> corners() const { return {solids_.corner_offsets, solids_.corners}; }
  ViewsOf<PushSums> sums() const { return {solids_.pushes.as<i32>(), solids_.surpluses, body_pushes_}; }
  ViewsOf<Accelerator> accelerator() const {
    return {clock_, inverse_masses_, solids_.pushes, solids_.surpluses, solids_.shifts, solids_.velocities};
  }
  ViewsOf<Features> features() const {
    return {clock_,        motions(),         solids_.rest,           solids_.materials,
            solids_.edges, solids_.triangles, solids_.triangle_edges, solids_.normals};
  }
  ViewsOf<ContactPool> pool(u32 first_owner, std::size_t owners) const {
    return {step_number_,
            first_owner,
            {solids_.memory_heads.subspan(first_owner, owners), solids_.memory_links, solids_.memories},
            contact_count_,
            solids_.contacts,
            sources_,
            solids_.faults,
            sums()};
  }

  void record_round(f32 elapsed) const {
    find_contacts(elapsed);
    for (u32 done = 0; done < schedule_.substeps; ++done) {
      if (done % schedule_.substeps_per_tick == 0) record_tick();
      const f32 before = static_cast<f32>(done) * clock_.substep;
      record_substep({elapsed + before, before + clock_.substep, done % 2});
    }
    zero(commands_, solids_.memory_heads);
    commands_.dispatch_over(
        remember_contacts,
        {movers(), contacts_, sources_, body_pushes_, solids_.memory_heads, solids_.memory_links, solids_.memories},
        contacts_);
    commands_.dispatch_over(commit_shifts,
                            {step_number_, solids_.positions, solids_.shifts, solids_.pushes, solids_.surpluses,
                             solids_.last_paths, solids_.faults},
                            solids_.positions);
  }

  void find_contacts(f32 elapsed) const {
    const Buffer<rigid::Body> placed = commands_.scratch<rigid::Body>(bodies_);
    commands_.dispatch_over(
        place_followers, {clock_, elapsed, step_.bodies, tie_counts_, followers_, body_motions_, body_pushes_, placed},
        placed);
    zero(commands_, contact_count_);
    commands_.dispatch_over(
        make_pin_contacts,
        {solids_.positions, solids_.pins, placed, followers_, pool(solids_.owners.pins, solids_.pins.size())},
        solids_.pins);
    if (!solids_.nodes.empty()) {
      record_stresses();
      commands_.dispatch_over(
          find_normals,
          {solids_.cloth_vertices, corners(), solids_.positions, solids_.triangles, volume_ratios_, solids_.normals},
          solids_.nodes);
    }
    const Owners& owners = solids_.owners;
    commands_.dispatch_threads(find_body_contacts,
                               {features(), step_.collision_query(placed, clock_.round), placed, followers_,
                                solids_.pinned_to, runs_, pool(0, owners.of_solids)},
                               owners.of_solids);
    const ViewsOf<ContactPool> among_solids = pool(owners.of_solids, owners.pins - owners.of_solids);
    commands_.dispatch_over(guard_tetrahedra, {features(), solids_.tetrahedra, among_solids}, solids_.tetrahedra);
    if (!search_) return;
    const SolidSearch::Found found = search_->record(features(), step_number_);
    commands_.dispatch_over(find_solid_contacts,
                            {features(), {solids_.last_paths, found.creases}, found.pairs, among_solids}, found.pairs);
  }

  void record_tick() const {
    if (solids_.plates.empty()) return;
    commands_.dispatch_over(bend_triangles,
                            {clock_, motions(), solids_.materials, solids_.plates, solids_.triangles, bend_forces_},
                            solids_.plates);
    commands_.dispatch_over(hold_forces, {corners(), outer_forces_, bend_forces_, held_}, held_);
  }

  void record_stresses() const {
    commands_.dispatch_over(
        stress_nodes,
        {solids_.cloth_vertices, motions(), solids_.materials, solids_.nodes, solids_.links, stresses_, volume_ratios_},
        solids_.nodes);
  }

  void record_substep(SubstepTime time) const {
    if (!solids_.membranes.empty()) {
      commands_.dispatch_over(stretch_triangles,
                              {motions(), solids_.materials, solids_.membranes, solids_.triangles, stretch_forces_},
                              solids_.membranes);
      commands_.dispatch_over(accelerate_cloth_vertices, {corners(), stretch_forces_, held_, accelerator()}, held_);
    }
    if (!solids_.nodes.empty()) {
      record_stresses();
      commands_.dispatch_over(accelerate_nodes,
                              {solids_.cloth_vertices, solids_.positions, solids_.materials, solids_.nodes,
                               solids_.links, stresses_, outer_forces_, accelerator()},
                              solids_.nodes);
    }
    commands_.dispatch_over(solve_contacts, {time, movers(), contacts_, sources_, sums()}, contacts_);
    if (bodies_ > 1 || !freedoms_.second.empty()) {
      const View<Tie> ties = ties_.first(tie_count_);
      commands_.dispatch_over(solve_ties, {clock_, body_motions_, tie_counts_, ties, body_pushes_}, ties);
    }
    commands_.dispatch_threads(advance_all,
                               {clock_,
                                time,
                                solids_.shifts,
                                solids_.velocities,
                                solids_.pushes,
                                runs_,
                                solids_.contacts,
                                {followers_, body_motions_, body_pushes_, supports_}},
                               solids_.positions.size() + bodies_);
  }

  const rigid::Step& step_;
  Commands& commands_;
  const DeviceSolids& solids_;
  const Schedule schedule_;
  const Clock clock_;
  const u32 step_number_ = static_cast<u32>(step_.index);
  const std::size_t bodies_ = step_.bodies.size();

  const std::pair<View<rigid::BodyFreedom>, View<rigid::JointRow>> freedoms_ = step_.freedoms();
  const Buffer<Tie> ties_ = commands_.scratch<Tie>(4 * step_.contacts.size() + freedoms_.second.size());
  const Buffer<u32> tie_count_ = commands_.scratch<u32>(1);
  const Buffer<u32> tie_counts_ = commands_.scratch<u32>(bodies_);
  const Buffer<Follower> followers_ = commands_.scratch<Follower>(bodies_);
  const Buffer<BodyMotion> body_motions_ = commands_.scratch<BodyMotion>(bodies_);
  const Buffer<BodyPush> body_pushes_ = commands_.scratch<BodyPush>(bodies_);
  const Buffer<Support> supports_ = commands_.scratch<Support>(most_supports * bodies_);
  const Buffer<StretchForces> stretch_forces_ = commands_.scratch<StretchForces>(solids_.membranes.size());
  const Buffer<vec4f> bend_forces_ = commands_.scratch<vec4f>(6 * solids_.plates.size());
  const Buffer<vec4f> outer_forces_ = commands_.scratch<vec4f>(solids_.rest.size());
  const Buffer<vec4f> held_ = commands_.scratch<vec4f>(solids_.cloth_vertices);
  const Buffer<NodeStress> stresses_ = commands_.scratch<NodeStress>(solids_.nodes.size());
  const Buffer<f32> volume_ratios_ = commands_.scratch<f32>(solids_.nodes.size());
  const Buffer<f32> inverse_masses_ = commands_.scratch<f32>(solids_.rest.size());
  const Buffer<vec2u> runs_ = commands_.scratch<vec2u>(solids_.rest.size());
  const Buffer<ContactSource> sources_ = commands_.scratch<ContactSource>(solids_.contacts.size());
  const std::optional<SolidSearch> search_ =
      solids_.solids_may_touch ? std::optional(SolidSearch(commands_, solids_)) : std::nullopt;
  const Buffer<u32> contact_count_ = commands_.scratch<u32>(1);
  const View<Contact> contacts_ = solids_.contacts.first(contact_count_);
};

}  // namespace

void record_step(const rigid::Step& step, const DeviceSolids& solids, const View<rigid::Body>& starts,
                 const View<SteadyLoad>& loads, const View<vec4f>& vertex_loads) {
  WEFT_EXPECTS(starts.size() == step.bodies.size() && loads.size() == step.bodies.size());
  rigid::Step laden = step;
  laden.bodies = step.commands.scratch<rigid::Body>(step.bodies.size());
  step.commands.dispatch_over(lade_bodies, {step.seconds, step.bodies, loads, laden.bodies}, loads);
  StepRecorder(laden, solids).record(starts, step.bodies, loads, vertex_loads);
}

}  // namespace weft::deformable::solid
