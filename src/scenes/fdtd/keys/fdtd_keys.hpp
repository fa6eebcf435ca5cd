// The key tables of an FDTD scene.
#pragma once

#include "scenes/description/key_table.hpp"

namespace weft::formats::keys {

const ValueType& fdtd_scene();

ValueType fdtd_material();
ValueType fdtd_shape();
ValueType fdtd_source();
ValueType fdtd_monitor();
ValueType fdtd_port();
ValueType fdtd_element();
ValueType fdtd_s_parameters();

/// Values that several of those have.
ValueType point();
ValueType component();
ValueType axis();
ValueType signed_axis();
SharedKeys box_keys();
SharedKeys band_keys();
SharedKeys spectrum_keys();

/// One value, a list, or an evenly spaced range.
ValueType series(std::string_view title, const Quantity& quantity);

}  // namespace weft::formats::keys
