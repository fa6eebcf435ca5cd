// Rigid bodies that live on a device. docs/rigid.md is the manual.
#pragma once

#include <weft/rigid/world.hpp>
#include <weft/weft.hpp>
