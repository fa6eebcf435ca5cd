// What a world keeps on its device: a kernel header includes this file to work on it. Units are SI, and vectors are in
// the world's axes unless they say otherwise.
#pragma once

#include <weft/rigid/body.hpp>
#include <weft/rigid/contact.hpp>
#include <weft/rigid/field_load.hpp>
#include <weft/rigid/ray.hpp>
