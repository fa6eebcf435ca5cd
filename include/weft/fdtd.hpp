// Electromagnetics by finite differences in the time domain. Link `weft::fdtd`; docs/fdtd.md is the manual.
//
// All quantities are in SI units, frequencies in hertz, and phasors go as exp(-iωt).
#pragma once

#include <weft/fdtd/gradients.hpp>
#include <weft/fdtd/material_fit.hpp>
#include <weft/fdtd/material_map.hpp>
#include <weft/fdtd/materials.hpp>
#include <weft/fdtd/simulation.hpp>
