// Sources and their waveforms.
#include "scenes/fdtd/makers.hpp"
#include "scenes/fdtd/read_samples.hpp"
#include "scenes/results/result_names.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

Waveform listed_samples(const Entry& waveform) {
  std::vector<double> times;
  std::vector<double> values;
  for (const Entry& time : waveform["times"].list()) times.push_back(time.number());
  for (const Entry& value : waveform["values"].list(times.size(), times.size())) values.push_back(value.number());
  return Waveform::samples(std::move(times), std::move(values));
}

Waveform make_waveform(const Entry& waveform, double duration) {
  const std::string_view type = waveform.type();
  const auto frequency = [&] {
    return waveform.has("wavelength") ? speed_of_light / waveform["wavelength"].number()
                                      : waveform["frequency"].number();
  };
  const auto width = [&] { return waveform["width"].number(); };
  const auto delay = [&] { return waveform.optional_number("delay"); };
  try {
    if (type == "sine")
      return Waveform::sine(frequency(), waveform["ramp"].number(),
                            waveform["phase"].number() / *unit_scale("rad", quantities::angle));
    if (type == "gaussian") return Waveform::gaussian(width(), delay());
    if (type == "modulated_gaussian") return Waveform::modulated_gaussian(frequency(), width(), delay());
    if (type == "ricker") return Waveform::ricker(frequency(), delay());
    if (type == "pulse") return Waveform::pulse(make_band(waveform));
    if (type == "samples" && (waveform.has("times") || waveform.has("values"))) return listed_samples(waveform);
    if (type == "samples") return read_samples(waveform, duration);
  } catch (const InputError& error) {
    throw InputError(error.place() == "waveform" ? waveform.place() : error.place(), error.problem());
  }
  waveform.unknown_type();
}

/// `base` is A or V, and `metres` the power of the metre beside it, from -2 to 1.
double amplitude_of(const Entry& source, std::string_view base, int metres) {
  const std::map<int, Words> spellings{{-2, {"/m2", "/m²"}}, {-1, {"/m"}}, {0, {""}}, {1, {" m", "*m", "·m", "m"}}};
  std::vector<std::string> symbols;
  for (const std::string_view each : spellings.at(metres)) symbols.push_back(fmt::format("{}{}", base, each));
  return source["amplitude"].quantity({"an amplitude for this source", {symbols.begin(), symbols.end()}, symbols[0]});
}

Box region_of(const Entry& source, size_t dimensions) {
  if (source.type() == "point") return {make_point(source["position"]), make_point(source["position"])};
  if (source.type() == "line") {
    const Point from = make_point(source["from"]);
    const Point to = make_point(source["to"]);
    Box line;
    for (size_t a = 0; a < 3; ++a) std::tie(line.min[a], line.max[a]) = std::minmax(from[a], to[a]);
    if (flat_axes(line, dimensions) + 1 != dimensions)
      source["to"].refuse("must differ from 'from' on exactly one axis");
    return line;
  }
  const Box box = make_box(source, dimensions);
  if (source.type() == "sheet" && flat_axes(box, dimensions) != 1)
    source.refuse("has a sheet, which must have no extent on exactly one axis, as with x = \"1 mm\"");
  if (source.type() == "volume" && flat_axes(box, dimensions) != 0)
    source.refuse("has a volume, which must have an extent on every axis");
  return box;
}

Current make_current(const Entry& source, size_t dimensions) {
  const Box region = region_of(source, dimensions);
  const auto component = source["component"].as<Component>();
  return {.component = component,
          .region = region,
          .amplitude = amplitude_of(source, is_electric(component) ? "A" : "V",
                                    static_cast<int>(flat_axes(region, dimensions)) - 2)};
}

/// Reads the keys that plane waves and beams share.
template <class Wave>
Wave with_wave_keys(Wave wave, const Entry& source, const Scene& scene) {
  const std::string_view direction = source["direction"].word();
  wave.backward = direction[0] == '-';
  wave.angle = source["angle"].number();
  wave.azimuth = source["azimuth"].number();
  if (source.has("component")) wave.component = source["component"].as<Component>();
  if (source.has("polarization")) wave.polarization = source["polarization"].as<WavePolarization>();
  if (!source.has("component") && !wave.polarization) {
    if (scene.dimensions() == 3) source.refuse("needs the key 'component' or 'polarization'");
    wave.polarization = scene.polarization == Polarization::tmz ? WavePolarization::s : WavePolarization::p;
  }
  if (source.has("component") && wave.polarization) {
    const int third = scene.dimensions() == 3 ? (direction[1] - 'x' + 2) % 3 : 2;
    const bool is_s = (static_cast<int>(wave.component) % 3 == third) == is_electric(wave.component);
    if (wave.azimuth != 0 || is_s != (wave.polarization == WavePolarization::s))
      source["polarization"].refuse("differs from what 'component' says; give one of the two");
    wave.polarization.reset();
  }
  wave.amplitude = amplitude_of(source, is_electric(wave.component) ? "V" : "A", -1);
  return wave;
}

PlaneWave make_plane_wave(const Entry& source, const Scene& scene) {
  return with_wave_keys(
      PlaneWave{.axis = Axis(source["direction"].word()[1] - 'x'),
                .region = has_box(source) ? std::optional(make_box(source, scene.dimensions())) : std::nullopt},
      source, scene);
}

Beam make_beam(const Entry& source, const Scene& scene) {
  return with_wave_keys(Beam{.plane = make_directed_plane(source, scene.dimensions()).first,
                             .focus = make_point(source["focus"]),
                             .waist = source["waist"].number()},
                        source, scene);
}

ModeSource make_mode_source(const Entry& source, size_t dimensions) {
  const auto [plane, is_backward] = make_directed_plane(source, dimensions);
  return {"", plane, is_backward, source["mode"].whole(), source["amplitude"].quantity(quantities::number)};
}

template <class EdgeSource>
EdgeSource make_port(const Entry& source) {
  return {.axis = source["axis"].as<Axis>(),
          .position = make_point(source["position"]),
          .resistance = source["resistance"].number(),
          .amplitude = amplitude_of(source, "V", 0),
          .start = source["start"].number(),
          .stop = source["stop"].number()};
}

Source make_source(const Entry& source, const Scene& scene) {
  const size_t dimensions = scene.dimensions();
  const std::string_view type = source.type();
  if (type == "point" || type == "line" || type == "sheet" || type == "volume") return make_current(source, dimensions);
  if (type == "plane_wave") return make_plane_wave(source, scene);
  if (type == "beam") return make_beam(source, scene);
  if (type == "mode") return make_mode_source(source, dimensions);
  if (type == "voltage") return make_port<VoltageSource>(source);
  if (type == "transmission_line") {
    require_plain_name(source["name"].text(), source["name"].place());
    return make_port<TransmissionLine>(source);
  }
  source.unknown_type();
}

}  // namespace

void make_sources(const Entry& domain, FdtdFile& file) {
  for (const Entry& entry : domain.items_at("sources")) {
    file.origins.set("sources", file.scene.sources.size(), entry.place());
    const auto finish = [&](auto& source) {
      if (entry.has("name")) source.name = valid_utf8(entry["name"].text());
      if (entry.has("waveform"))
        source.waveform = make_waveform(entry["waveform"], file.scene.duration.value_or(infinity));
    };
    std::visit(finish, file.scene.sources.emplace_back(make_source(entry, file.scene)));
  }
}

}  // namespace weft::formats
