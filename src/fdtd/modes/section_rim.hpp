// What lies at the rim of a plane of modes.
#pragma once

#include "fdtd/modes/mode_solver.hpp"

namespace weft::fdtd {

/// Returns the section on which a run's sources and monitors take a guide's modes. The field of a line with conductors
/// falls off slowly, and its return current spreads far, so its section goes on through each PML that it touches.
CrossSection section_for_run(const Structure& structure, const CrossSection& section);

/// Warns of a mode that its plane's rim holds in, and which so is none of the guide's.
void note_unguided(const Structure& structure, const CrossSection& section, const GuidedMode& mode, size_t number,
                   const Subject& subject, std::vector<Note>& notes);

}  // namespace weft::fdtd
