// Materials, and the fits of those that are given at one frequency.
#include <numeric>

#include "scenes/fdtd/fitted_materials.hpp"
#include "scenes/fdtd/make_crystals.hpp"
#include "scenes/fdtd/makers.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

/// A loss tangent that is further off than this at an end of its band gets a warning.
constexpr double max_quiet_tangent_error = 0.1;

Pole make_pole(const Entry& pole) {
  const auto number = [&](std::string_view key) { return pole[key].number(); };
  if (pole.type() == "debye") return Debye{number("strength"), number("time")};
  if (pole.type() == "drude") return Drude{number("frequency"), number("damping")};
  if (pole.type() == "lorentz") return Lorentz{number("strength"), number("frequency"), number("damping")};
  pole.unknown_type();
}

/// Widens a band to the spectrum of a monitor, or of another table with its keys.
void cover_spectrum(const Entry& table, std::optional<Band>& band) {
  for (const Entry& member : table.members()) {
    const std::string& key = member.key;
    if (key != "frequencies" && key != "band" && key != "wavelengths") continue;
    for (const Entry& item : member.items()) {
      for (const Entry* end : item.is_table() ? std::vector{&item["from"], &item["to"]} : std::vector{&item}) {
        const double frequency = key == "wavelengths" ? speed_of_light / end->number() : end->number();
        // The table's own check reports a frequency that is wrong.
        if (!(frequency > 0 && frequency < infinity)) continue;
        band =
            band ? Band{std::min(band->low, frequency), std::max(band->high, frequency)} : Band{frequency, frequency};
      }
    }
  }
}

}  // namespace

std::optional<Band> measured_band(const Entry& domain) {
  std::optional<Band> band;
  for (const Entry& monitor : domain.items_at("monitors")) cover_spectrum(monitor, band);
  for (const std::string_view key : {"s_parameters", "bands"}) {
    if (const Entry* table = domain.find(key)) cover_spectrum(*table, band);
  }
  return band;
}

namespace {

class MaterialMaker {
 public:
  MaterialMaker(const Entry& table, const Entry& domain, std::vector<Note>& warnings)
      : table_(table), band_(measured_band(domain)), warnings_(warnings) {
    if (!table.has("band") && !table.has("wavelengths")) return;
    band_ = make_band(table);
    if (band_->low == 0) table["band"].refuse("must start above 0");
  }

  Material make() const {
    Material material = table_.has("surface_resistance") || table_.has("thickness") ? sheet() : bulk();
    add_nonlinearity(table_, material, [&] { return frequency("n2"); });
    material.name = table_.key;
    return material;
  }

 private:
  /// `key` is the one that needs a frequency.
  double frequency(std::string_view key) const {
    if (table_.has("frequency")) return table_["frequency"].number();
    if (table_.has("wavelength")) return speed_of_light / table_["wavelength"].number();
    if (!band_)
      table_[key].refuse(
          "holds at one frequency, and no monitor names any: give the material a 'frequency' or a "
          "'wavelength'");
    return std::midpoint(band_->low, band_->high);
  }

  /// Puts an error of the library's makers at a key.
  template <class Make>
  Material at_key(std::string_view key, const Make& make) const {
    const double at = frequency(key);
    try {
      return make(at);
    } catch (const InputError& error) {
      refuse_input(table_[key].place(), "in the material {}, {}", in_quotes(table_.key), error.problem());
    }
  }

  Material sheet() const {
    if (table_.has("surface_resistance")) return {.surface_resistance = table_["surface_resistance"].number()};
    if (!table_.has("conductivity")) table_["thickness"].refuse("is that of a foil, which needs a 'conductivity' too");
    return at_key("thickness", [&](double at) {
      return metal_foil(table_["conductivity"].number(), table_["thickness"].number(), at);
    });
  }

  Material bulk() const {
    Material material = dielectric();
    material.permeability = table_["permeability"].number();
    // A negative conductivity must not hide behind that of the fit.
    const double conductivity = table_["conductivity"].number();
    material.conductivity = conductivity < 0 ? conductivity : material.conductivity + conductivity;
    material.magnetic_conductivity = table_["magnetic_conductivity"].number();
    for (const Entry& pole : table_.items_at("poles")) material.poles.push_back(make_pole(pole));
    return material;
  }

  Material dielectric() const {
    if (table_.has("permittivity") && table_["permittivity"].is_list()) return make_crystal(table_);
    const Entry* index = table_.find("index");
    if (index != nullptr && index->is_list()) return with_complex_index(*index);
    const double permittivity = index != nullptr ? index->number() * index->number() : table_["permittivity"].number();
    const double tangent = table_["loss_tangent"].number();
    if (tangent == 0) return {.permittivity = permittivity};
    return at_key("loss_tangent", [&](double at) {
      return checked(material_with_loss_tangent(permittivity, tangent, at, band_.value_or(Band())), at);
    });
  }

  Material with_complex_index(const Entry& given) const {
    for (const std::string_view key : {"loss_tangent", "conductivity", "poles"}) {
      if (table_.has(key)) table_[key].refuse("cannot stand beside a complex 'index', which holds all the loss");
    }
    const std::complex index(given.list()[0].number(), given.list()[1].number());
    if (index.real() >= 1 && index.imag() == 0) return {.permittivity = std::norm(index)};
    return at_key("index", [&](double at) {
      const Material material = material_with_index(index, at, band_.value_or(Band()));
      return (index * index).real() >= 1 ? checked(material, at) : material;
    });
  }

  /// Warns if a fit could not keep its loss tangent over the band.
  Material checked(const Material& fit, double at) const {
    const auto tangent = [&](double f) { return std::tan(std::arg(permittivity_at(fit, f))); };
    if (!band_) return fit;
    const auto error = [&](double f) { return std::abs(tangent(f) / tangent(at) - 1); };
    const double worst = std::ranges::max({band_->low, band_->high}, {}, error);
    if (error(worst) <= max_quiet_tangent_error) return fit;
    warnings_.push_back({table_.place(), fmt::format("the material {} has the loss tangent {:.3g} at {}, but {:.3g} at "
                                                     "{}: a causal fit cannot hold it over so wide a band",
                                                     in_quotes(table_.key), tangent(at), quantity_text(at, "Hz"),
                                                     tangent(worst), quantity_text(worst, "Hz"))});
    return fit;
  }

  const Entry& table_;
  std::optional<Band> band_;
  std::vector<Note>& warnings_;
};

}  // namespace

Material make_material(const Entry& table, const Entry& domain, FdtdFile& file) {
  if (is_fitted_material(table)) return make_fitted_material(table, domain, file);
  return MaterialMaker(table, domain, file.warnings).make();
}

}  // namespace weft::formats
