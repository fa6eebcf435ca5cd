// Particle effects that live on a device. Link `weft::effects`; docs/effects.md is the manual.
#pragma once

#include <weft/effects/force_field.hpp>
#include <weft/effects/system.hpp>
#include <weft/effects/terms.hpp>
#include <weft/effects/time_function.hpp>
#include <weft/rigid.hpp>
