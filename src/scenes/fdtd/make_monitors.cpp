#include "scenes/fdtd/makers.hpp"
#include "scenes/results/result_names.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

class MonitorMaker {
 public:
  MonitorMaker(const Entry& monitor, size_t dimensions) : monitor_(monitor), dimensions_(dimensions) {}

  Monitor make() const {
    const std::string_view type = monitor_.type();
    const std::string& name = monitor_["name"].text();
    require_plain_name(name, monitor_["name"].place());
    if (type == "probe") return Probe{name, components(), make_point(monitor_["position"])};
    if (type == "resonances")
      return Resonances{name, monitor_["component"].as<Component>(), make_point(monitor_["position"]),
                        make_band(monitor_)};
    if (type == "snapshots")
      return Snapshots{name, components(), region(), series_at(monitor_, "times"),
                       monitor_.optional_number("every").value_or(0)};
    if (type == "frequency_fields")
      return FrequencyFields{name, components(), region(), frequencies(), monitor_["start"].number()};
    if (type == "flux") return Flux{name, box(monitor_), frequencies()};
    if (type == "transmission")
      return Transmission{name, box(monitor_["input"]), box(monitor_["output"]), frequencies()};
    if (type == "scattering") return Scattering{name, box(monitor_), frequencies()};
    if (type == "far_field")
      return FarField{name, box(monitor_), frequencies(),
                      monitor_.has("phi") ? series_at(monitor_, "phi") : FarField::all_phi(dimensions_),
                      monitor_.has("theta") ? series_at(monitor_, "theta") : FarField::all_theta()};
    if (type == "modes") return Modes{name, box(monitor_), frequencies(), monitor_["count"].whole()};
    if (type == "mode_fields") return ModeFields{name, box(monitor_), frequencies(), monitor_["mode"].whole()};
    if (type == "mode_amplitudes") return ModeAmplitudes{name, box(monitor_), frequencies(), monitor_["count"].whole()};
    if (type != "diffraction") monitor_.unknown_type();
    const auto [plane, is_backward] = make_directed_plane(monitor_, dimensions_);
    return Diffraction{name, plane, is_backward, frequencies()};
  }

 private:
  Box box(const Entry& part) const { return make_box(part, dimensions_); }

  std::vector<Component> components() const {
    std::vector<Component> all;
    for (const Entry& each : monitor_[monitor_.has("components") ? "components" : "component"].items())
      all.push_back(each.as<Component>());
    return all;
  }

  std::vector<double> frequencies() const { return make_frequencies(monitor_); }

  Region region() const { return make_region(monitor_, dimensions_); }

  const Entry& monitor_;
  size_t dimensions_;
};

}  // namespace

Region make_region(const Entry& part, size_t dimensions) {
  Region region{make_box(part, dimensions)};
  const Entry& stride = part["stride"];
  for (size_t a = 0; a < dimensions; ++a) region.stride[a] = (stride.is_list() ? stride.list()[a] : stride).whole();
  return region;
}

std::vector<double> series_at(const Entry& part, std::string_view key) {
  std::vector<double> values;
  if (const Entry* range = part.find(key); range != nullptr && range->is_table()) {
    const double from = (*range)["from"].number();
    const double to = (*range)["to"].number();
    const size_t count = (*range)["count"].whole();
    for (size_t i = 0; i < count; ++i)
      values.push_back(i == 0 ? from : std::lerp(from, to, static_cast<double>(i) / static_cast<double>(count - 1)));
  } else {
    for (const Entry& each : part.items_at(key)) values.push_back(each.number());
  }
  return values;
}

std::vector<double> make_frequencies(const Entry& part) {
  if (part.has("frequencies")) return series_at(part, "frequencies");
  if (!part.has("wavelengths")) part.refuse("needs the key 'frequencies'");
  std::vector<double> values = series_at(part, "wavelengths");
  for (double& value : values) value = speed_of_light / value;
  return values;
}

void make_monitors(const Entry& domain, FdtdFile& file) {
  for (const Entry& entry : domain.items_at("monitors")) {
    file.origins.set("monitors", file.scene.monitors.size(), entry.place());
    const Monitor& monitor = file.scene.monitors.emplace_back(MonitorMaker(entry, file.scene.dimensions()).make());
    for (const Entry& format : entry.items_at("formats")) {
      Words& chosen = file.formats[name_of(monitor)];
      if (std::ranges::count(chosen, format.word()) == 0) chosen.push_back(format.word());
    }
  }
}

}  // namespace weft::formats
