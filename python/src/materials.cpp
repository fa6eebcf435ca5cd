#include "scenes.hpp"

namespace weft::python {
namespace {

nb::dict plain_pole(const fdtd::Pole& pole) {
  nb::dict keys;
  if (const auto* debye = std::get_if<fdtd::Debye>(&pole)) {
    keys["type"] = "debye";
    keys["strength"] = debye->strength;
    keys["time"] = debye->time;
  } else if (const auto* drude = std::get_if<fdtd::Drude>(&pole)) {
    keys["type"] = "drude";
    keys["frequency"] = drude->frequency;
    keys["damping"] = drude->damping;
  } else {
    const auto& lorentz = std::get<fdtd::Lorentz>(pole);
    keys["type"] = "lorentz";
    keys["strength"] = lorentz.strength;
    keys["frequency"] = lorentz.frequency;
    keys["damping"] = lorentz.damping;
  }
  return keys;
}

/// Returns the name, ε∞, the conductivity, the poles, the table's columns, the three errors and the warnings.
nb::tuple fit_plain_material(nb::handle material) {
  const formats::SceneValue value = scene_value_of(material);
  const auto [fit, notes] = without_gil([&] { return formats::fit_material(value); });
  nb::list poles;
  for (const fdtd::Pole& pole : fit.material.poles) poles.append(plain_pole(pole));
  nb::dict columns;
  for (const Table::Column& column : fit.comparison.columns) columns[text_of(column.name)] = array_of(column.values);
  nb::list warnings;
  for (const fdtd::Note& note : notes) warnings.append(text_of(note.place + ": warning: " + note.text));
  return nb::make_tuple(text_of(fit.material.name), fit.material.permittivity, fit.material.conductivity, poles,
                        columns, nb::make_tuple(fit.rms_error, fit.max_error, fit.loss_error), warnings);
}

}  // namespace

void bind_materials(nb::module_& module) { module.def("fit_material", &fit_plain_material); }

}  // namespace weft::python
