// Rigid bodies that live on a device. Link `weft::rigid`; docs/rigid.md is the manual.
#pragma once

#include <weft/rigid/deformable_query_views.hpp>
#include <weft/rigid/memory.hpp>
#include <weft/rigid/world.hpp>
#include <weft/weft.hpp>
