#include "scenes/fdtd/make_crystals.hpp"

#include <weft/fdtd/materials.hpp>

namespace weft::formats {

fdtd::Material make_crystal(const Entry& table) {
  if (table["loss_tangent"].number() != 0)
    table["loss_tangent"].refuse("needs a permittivity that is one number. A crystal can have a 'conductivity'");
  const Entry& given = table["permittivity"];
  fdtd::Tensor tensor{};
  for (size_t row = 0; row < 3; ++row) {
    const Entry& item = given.list()[row];
    if (item.is_list() != given.list()[0].is_list()) given.refuse("must be three numbers, or three rows of three");
    if (!item.is_list()) tensor[row][row] = item.number();
    for (size_t column = 0; item.is_list() && column < 3; ++column) tensor[row][column] = item.list()[column].number();
  }
  return {.permittivity_tensor = tensor};
}

void add_nonlinearity(const Entry& table, fdtd::Material& material, const std::function<double()>& frequency) {
  if (const Entry* chi2 = table.find("chi2")) material.chi2 = chi2->number();
  if (const Entry* chi3 = table.find("chi3")) material.chi3 = chi3->number();
  const Entry* n2 = table.find("n2");
  if (n2 == nullptr) return;
  if (material.permittivity_tensor) n2->refuse("needs one refractive index, which a crystal lacks. Give 'chi3'");
  const double permittivity =
      material.poles.empty() ? material.permittivity : fdtd::permittivity_at(material, frequency()).real();
  if (!(permittivity > 0)) n2->refuse("needs a material that carries a wave. Give 'chi3'");
  // A wave of amplitude A adds ¾ χ₃ A² to the permittivity, and has the intensity A² / 2η.
  material.chi3 = 4 * permittivity * n2->number() / (3 * material.permeability * fdtd::vacuum_impedance);
}

}  // namespace weft::formats
