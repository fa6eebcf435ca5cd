// Characters and vehicles in snapshots. Each kind that a world has is a part, "weft::characters" or "weft::vehicles".
// A part is its version as a u32, and then the lists of `CharactersData` or `VehiclesData`, each as its length in a u32
// and its elements' bytes. There is one version so far.
#pragma once

#include "rigid/world/engine.hpp"

namespace weft::rigid {

struct AgentsData {
  CharactersData characters;
  VehiclesData vehicles;
};

/// The model must be current.
void add_agent_parts(const Model& model, std::vector<SavedPart>& parts);

/// Takes those parts out of a snapshot's, and gives their handles the serial numbers that `handle_of` does. It throws
/// an `InputError` if any index in them leads nowhere.
AgentsData take_agent_parts(SnapshotData& data, const SnapshotPart::HandleMap& handle_of);

}  // namespace weft::rigid
