#pragma once

namespace weft::fdtd {

/// How a scene is laid on the grid. A run must end under the rules that it began with, so a checkpoint that the first
/// release wrote may need that release's:
///
/// - Shapes, currents and monitors are cut at periodic faces.
/// - Under `Smoothing::cells`, a background with poles takes the edges that it shares with shapes.
/// - Materials whose Debye poles have one relaxation time do not share a state.
/// - Conductors and wires are staircases, and lossy surfaces are smoothed only along them.
/// - The PML has no real stretch and no loss.
/// - A plane wave knows no layers, and flat faces are smoothed over one cell as curved ones are.
/// - A source that does nothing is accepted, and a port with an amplitude of 0 is disconnected.
/// - Spectra are divided by that of the very first source, and take in the whole run even under sines.
/// - A transmission line ends as gprMax's does, whether or not that is stable.
/// - A far field does not sample the ports, and so has no gain.
enum class Rules { current, first_release };

}  // namespace weft::fdtd
