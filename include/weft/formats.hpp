// Scene files in, and result files out: all that the `weft` command does. Link `weft::formats`.
#pragma once

#include <weft/formats/differentiable_scene.hpp>
#include <weft/formats/fdtd_files.hpp>
#include <weft/formats/gds_file.hpp>
#include <weft/formats/job.hpp>
#include <weft/formats/kept_results.hpp>
#include <weft/formats/live_fields.hpp>
#include <weft/formats/live_world.hpp>
#include <weft/formats/mesh_file.hpp>
#include <weft/formats/motion_files.hpp>
#include <weft/formats/player.hpp>
#include <weft/formats/scene_text.hpp>
#include <weft/formats/scene_value.hpp>
#include <weft/formats/sweep.hpp>
#include <weft/formats/texture_file.hpp>
