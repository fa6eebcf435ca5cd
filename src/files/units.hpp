#pragma once

#include <numbers>

#include "files/compound_units.hpp"

namespace weft::formats {

/// A kind of quantity. A bare number is in its first unit.
struct Quantity {
  std::string_view name;  ///< Such as "a length".
  Words symbols;          ///< Ways to write that unit, each of which takes SI prefixes.
  std::string_view examples;
  std::vector<std::pair<std::string_view, double>> others;
};

namespace quantities {

inline const Quantity number{"a number"};
inline const Quantity length{
    "a length", {"m"}, "m, cm, mm, um or nm", {{"cm", 0.01}, {"in", 0.0254}, {"mil", 2.54e-5}}};
inline const Quantity time{"a time", {"s"}, "s, ms, us, ns, ps or fs"};
inline const Quantity frequency{"a frequency", {"Hz"}, "Hz, kHz, MHz, GHz or THz"};
inline const Quantity angle{"an angle", {}, "deg or rad", {{"deg", 1}, {"°", 1}, {"rad", 57.29577951308232}}};
inline const Quantity mass{"a mass", {}, "g, kg or t", {{"mg", 1e-6}, {"g", 1e-3}, {"kg", 1}, {"t", 1e3}}};
inline const Quantity density{"a density", {"kg/m3", "kg/m³"}, "kg/m3 or g/cm3", {{"g/cm3", 1e3}, {"g/cm³", 1e3}}};
inline const Quantity viscosity{"a viscosity", {"Pa s", "Pa·s"}, "Pa s or mPa s"};
inline const Quantity area_density{
    "a mass for each area", {"kg/m2", "kg/m²"}, "kg/m2 or g/m2", {{"g/m2", 1e-3}, {"g/m²", 1e-3}}};
inline const Quantity pressure{"a pressure", {"Pa", "N/m2", "N/m²"}, "Pa, kPa, MPa or GPa"};
inline const Quantity stiffness{"a stiffness", {"N/m"}, "N/m or kN/m", {{"N/mm", 1e3}}};
inline const Quantity damping{"a damping coefficient", {"N s/m"}, "N s/m or kN s/m"};
inline const Quantity angular_stiffness{"an angular stiffness", {"N m/rad"}, "N m/rad or N m/deg"};
inline const Quantity angular_damping{"an angular damping coefficient", {"N m s/rad"}, "N m s/rad"};
inline const Quantity inertia{"a moment of inertia", {}, "kg m2 or g cm2", {{"kg m2", 1}}};
inline const Quantity tension{"a surface tension", {"N/m"}, "N/m or mN/m"};
inline const Quantity rigidity{"a flexural rigidity", {"Nm", "N m", "N·m"}, "Nm or uNm"};
inline const Quantity decay_rate{"a rate of decay", {}, "1/s", {{"1/s", 1}, {"/s", 1}, {"Hz", 1}}};
inline const Quantity speed{"a speed", {"m/s"}, "m/s or km/h", {{"cm/s", 0.01}, {"km/h", 1 / 3.6}}};
inline const Quantity acceleration{"an acceleration", {"m/s2", "m/s²"}, "m/s2"};
inline const Quantity spin{"a rate of turn",
                           {"rad/s"},
                           "rad/s, deg/s or rpm",
                           {{"deg/s", std::numbers::pi / 180}, {"rpm", std::numbers::pi / 30}}};
inline const Quantity force{"a force", {"N"}, "N or kN"};
inline const Quantity torque{"a torque", {"Nm", "N m"}, "Nm or kNm"};
inline const Quantity impulse{"an impulse", {"Ns", "N s"}, "Ns or kNs"};
inline const Quantity conductivity{"a conductivity", {"S/m"}, "S/m, mS/m or MS/m"};
inline const Quantity resistance{"a resistance", {"ohm", "Ohm", "\u03a9", "\u2126"}, "ohm or kohm"};
inline const Quantity inductance{"an inductance", {"H"}, "uH, nH or pH"};
inline const Quantity capacitance{"a capacitance", {"F"}, "nF, pF or fF"};
inline const Quantity chi2{"a second-order susceptibility", {"m/V"}, "m/V or pm/V"};
inline const Quantity chi3{"a third-order susceptibility", {}, "m2/V2", {{"m2/V2", 1}, {"m²/V²", 1}}};
inline const Quantity nonlinear_index{
    "a nonlinear index", {}, "m2/W or cm2/W", {{"m2/W", 1}, {"m²/W", 1}, {"cm2/W", 1e-4}, {"cm²/W", 1e-4}}};
inline const Quantity magnetic_conductivity{
    "a magnetic conductivity", {"ohm/m", "Ohm/m", "\u03a9/m", "\u2126/m"}, "ohm/m"};

}  // namespace quantities

/// What a unit multiplies a number by, if it is one of the quantity's.
std::optional<double> unit_scale(std::string_view unit, const Quantity& quantity);

/// Returns nothing for what `parse_quantity` refuses.
std::optional<double> try_quantity(std::string_view text, const Quantity& quantity);

/// A number with or without a unit, such as "2 mm". Throws an `InputError` at `place`; `what` names the value.
double parse_quantity(std::string_view text, const Quantity& quantity, const std::string& place, std::string_view what);

/// The unit of a bare number. It is empty for a plain number.
std::string_view base_unit(const Quantity& quantity);

Dimension dimension_of(const Quantity& quantity);

/// A regular expression, in ECMAScript's syntax, for a number with a unit that may be one of the quantity's.
std::string quantity_pattern(const Quantity& quantity);

/// The prefix that suits a size, and what it stands for.
std::pair<std::string_view, double> si_prefix(double size);

/// Such as "2.5 GHz".
std::string quantity_text(double value, std::string_view unit, int digits = 4);

}  // namespace weft::formats
