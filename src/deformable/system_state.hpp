#pragma once

#include <map>

#include "deformable/fluid/fluid_solver.hpp"
#include "deformable/query/query_source.hpp"
#include "deformable/solid/solid_solver.hpp"

namespace weft::deformable {

struct Member {
  Kind kind = Kind::cloth;
  std::string name;
};

/// What a snapshot replaces.
struct Contents {
  std::map<Id, Member> members;
  std::unique_ptr<SolidSolver> solids;
  std::unique_ptr<FluidSolver> fluids;

  std::array<Solver*, 2> solvers() const { return {solids.get(), fluids.get()}; }
  Solver& solver_of(Kind kind) const { return *solvers()[kind == Kind::fluid ? 1 : 0]; }
};

struct System::State {
  explicit State(rigid::World shared);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  /// Throws for a stale handle. `call` is for the message.
  const Member& member(Id id, std::string_view call) const;

  rigid::World world;
  Device device;
  Contents contents;
  QuerySource queries;
  u32 last_serial = 0;  ///< The highest handle so far, which a snapshot does not take back.
  std::vector<rigid::CallbackId> callbacks;
};

}  // namespace weft::deformable
