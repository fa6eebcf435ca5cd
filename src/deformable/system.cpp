#include <ranges>

#include "base/fail.hpp"
#include "deformable/snapshot_format.hpp"

namespace weft::deformable {
namespace {

/// Adds a definition to its solver, and then lists it.
template <class State, class Solver, class Definition>
Id add_member(State& state, Solver& solver, Kind kind, const Definition& definition) {
  state.world.wait();
  const Id id{state.last_serial + 1};
  solver.add(id, definition, state.world);
  state.last_serial = id.serial;
  state.contents.members[id] = {kind, definition.name};
  return id;
}

}  // namespace

System::State::State(rigid::World shared)
    : world(std::move(shared)),
      device(world.device()),
      contents{{}, make_solid_solver(device), make_fluid_solver(device)} {
  contents.fluids->meet(*contents.solids);
}

System::State::~State() {
  try {
    for (const rigid::CallbackId callback : callbacks) world.remove(callback);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the callbacks outlive this, and do nothing
  }
}

const Member& System::State::member(Id id, std::string_view call) const {
  const auto found = contents.members.find(id);
  if (found == contents.members.end())
    refuse_input(std::string(call), "the handle is stale: its cloth, soft body or fluid was removed, or never added");
  return found->second;
}

System::System(rigid::World& world) : state_(std::make_shared<State>(world.share())) {
  const std::weak_ptr<State> weak = state_;
  const auto in_each_solver = [weak](auto record) {
    return [weak, record](const auto&... arguments) {
      const std::shared_ptr<State> own = weak.lock();
      if (!own) return;
      for (Solver* solver : own->contents.solvers()) (solver->*record)(arguments...);
    };
  };
  // The part is removed first, which cannot fail, so it never outlives the state.
  State* const own = state_.get();
  const auto save = [own] {
    own->world.wait();
    return encode_snapshot(own->contents);
  };
  const auto open = [own](std::string_view bytes, const rigid::SnapshotPart::HandleMap& handle_of) {
    return [own, opened = std::make_shared<Contents>(decode_snapshot(own->device, bytes, handle_of))] {
      own->contents = std::move(*opened);
      for (const Id id : std::views::keys(own->contents.members)) own->last_serial = max(own->last_serial, id.serial);
    };
  };
  own->callbacks.push_back(world.add_snapshot_part("weft::deformable", {save, open}));
  own->callbacks.push_back(world.before_step(in_each_solver(&Solver::record_start)));
  own->callbacks.push_back(
      world.add_field(in_each_solver(&Solver::record_loads), "the load of a cloth, a soft body or a fluid"));
  const auto add_geometry = [weak](rigid::detail::DeformableGeometry& geometry, u32 mask, bool is_in_step) {
    if (const std::shared_ptr<State> alive = weak.lock())
      alive->queries.add_geometry(alive->contents, geometry, mask, is_in_step);
  };
  const auto keep_start = [weak](const rigid::Step& step) {
    if (const std::shared_ptr<State> alive = weak.lock()) alive->queries.record_start(alive->contents, step);
  };
  own->callbacks.push_back(world.add_deformables({add_geometry, keep_start, in_each_solver(&Solver::record_end)}));
}

System::System(System&&) noexcept = default;
System& System::operator=(System&&) noexcept = default;
System::~System() = default;

System::State& System::state() const {
  if (!state_) fail("a System was used after it was moved from");
  return *state_;
}

const Device& System::device() const { return state().device; }
bool System::contains(Id id) const { return state().contents.members.contains(id); }
Kind System::kind(Id id) const { return state().member(id, "kind").kind; }
const std::string& System::name(Id id) const { return state().member(id, "name").name; }

std::vector<Id> System::ids() const {
  const auto keys = std::views::keys(state().contents.members);
  return {keys.begin(), keys.end()};
}

Id System::add(const ClothDef& cloth) { return add_member(state(), *state().contents.solids, Kind::cloth, cloth); }

Id System::add(const SoftBodyDef& body) { return add_member(state(), *state().contents.solids, Kind::soft_body, body); }

Id System::add(const FluidDef& fluid) { return add_member(state(), *state().contents.fluids, Kind::fluid, fluid); }

void System::remove(Id id) {
  State& own = state();
  Solver& solver = own.contents.solver_of(own.member(id, "remove").kind);
  own.world.wait();
  solver.remove(id);
  own.contents.members.erase(id);
}

void System::wait() {
  state().world.wait();
  for (Solver* solver : state().contents.solvers()) solver->check();
}

Vertices System::read(Id id) {
  Solver& solver = state().contents.solver_of(state().member(id, "read").kind);
  wait();
  return solver.read(id);
}

Surfaces System::surfaces() {
  wait();
  return state().contents.solids->surfaces();
}

std::vector<Particles> System::fluids() {
  wait();
  return state().contents.fluids->particles();
}

}  // namespace weft::deformable
