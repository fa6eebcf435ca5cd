// Adjoint gradients, against exact answers and against differences of runs.
#include <numeric>

#include "fdtd/photonics.hpp"

namespace weft::fdtd {
namespace {

Shape design_in(const Box& box, Array<float> density, const Material& low, const Material& high) {
  return {.geometry = Design{box, std::move(density), {low, high}}, .name = "design"};
}

Array<float> random_density(const Index& size) {
  std::mt19937 random(7);
  Array<float> density{size, std::vector<float>(size[0] * size[1] * size[2])};
  for (float& value : density.values) value = 0.2F + 0.6F * static_cast<float>(random() % 1000) / 1000;
  return density;
}

/// Returns the objective that is linear in the results, with these coefficients.
double linear_objective(const Results& results, const Sensitivities& by) {
  double sum = 0;
  for (const auto& [name, table] : by.tables) {
    for (const Table::Column& column : table.columns) {
      for (size_t row = 0; row < column.values.size(); ++row)
        sum += column.values[row] * results.table(name)[column.name][row];
    }
  }
  for (const auto& [name, values] : by.phasors) {
    for (size_t i = 0; i < values.size(); ++i)
      sum += (std::conj(values[i]) * std::complex<double>(results.phasors(name).values[i])).real();
  }
  for (size_t i = 0; i < by.s_parameters.size(); ++i)
    sum += (std::conj(by.s_parameters[i]) * results.s_parameters.value().values[i]).real();
  return sum;
}

/// Returns the relative error of the gradient, along its own direction. The scene's last shape is the design.
double gradient_error(const Device& device, Scene scene, const std::function<Sensitivities(const Results&)>& make) {
  DifferentiableRun forward(device, scene);
  const Sensitivities by = make(forward.results());
  const Numbers gradient = forward.gradient(by).at("design").values;
  std::vector<float>& density = std::get<Design>(scene.shapes.back().geometry).density.values;
  const std::vector<float> start = density;
  const double step = 0.01 / peak(gradient);
  double change = 0;
  for (const double side : {-1, 1}) {
    for (size_t i = 0; i < start.size(); ++i) density[i] = start[i] + static_cast<float>(side * step * gradient[i]);
    change += side * linear_objective(run(device, scene), by);
  }
  return std::abs(change / (2 * step) / std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0) -
                  1);
}

/// Weighs the rows of some columns unevenly.
auto of_columns(const std::string& name, const std::vector<std::string>& columns) {
  return [=](const Results& results) {
    Sensitivities by;
    for (const std::string& column : columns) {
      Numbers& values = by.tables[name].columns.emplace_back(Table::Column{column}).values;
      for (size_t row = 0; row < results.table(name).rows(); ++row)
        values.push_back(std::cos(2.4 * static_cast<double>(row) + static_cast<double>(column.size())) /
                         peak(results.table(name)[column]));
    }
    return by;
  };
}

Sensitivities of_s_parameters(const Results& results) {
  Sensitivities by;
  for (size_t i = 0; i < results.s_parameters.value().values.size(); ++i)
    by.s_parameters.push_back(std::polar(1.0, 2.4 * static_cast<double>(i)));
  return by;
}

const Numbers three_frequencies{frequency_of(1.6), frequency_of(1.55), frequency_of(1.4)};

Scene guide_with_design(Polarization polarization) {
  Scene scene = slab_guide(polarization, 50 * nm);
  scene.shapes.push_back(design_in(square({1.5 * um, 1.5 * um}, 0.42 * um), random_density({11, 13, 1}),
                                   with_index(1.444), with_index(2.85)));
  scene.decay = 1e-5;
  return scene;
}

using Gradients = test::OnDevice;
WEFT_TEST_ON(Gradients, fast_device_names());

TEST_P(Gradients, OfFourLayers) {
  Scene scene = line_scene(2 * um, 10 * nm);
  scene.shapes = {
      design_in(between_x(0.6 * um, 1.4 * um), {{4, 1, 1}, {0.375, 0.125, 0.625, 0.25}}, {}, {.permittivity = 9})};
  scene.sources = {PlaneWave{}};
  scene.monitors = {Transmission{"t", plane_x(0.3 * um), plane_x(1.7 * um), {frequency_of(1.55)}}};
  scene.decay = 1e-5;
  DifferentiableRun forward(device, scene);
  EXPECT_NEAR(forward.results().table("t")["transmission"][0], 0.683666, 0.002);
  const Numbers gradient = forward.gradient({{{"t", {{{"transmission", {1}}}}}}}).at("design").values;
  expect_error("Gradient of four layers",
               worst_difference(Numbers{-0.106543, 0.139989, -0.040959, 0.136545}, gradient, 1.0 / 8) / 0.139989, 0.02);
}

TEST_P(Gradients, OfACylinder) {
  constexpr size_t pixels = 216;
  const auto disc = [](double radius) {
    Array<float> density{{pixels, pixels, 1}, {}};
    for (size_t i = 0; i < pixels * pixels; ++i) {
      const size_t row = i / pixels;
      const double r =
          std::hypot(static_cast<double>(i % pixels) - 107.5, static_cast<double>(row) - 107.5) * 3.75 * nm;
      density.values.push_back(static_cast<float>(0.75 * std::clamp(0.5 + (radius - r) / (3.75 * nm), 0.0, 1.0)));
    }
    return density;
  };
  for (const auto& [polarization, exact] : {std::pair(Polarization::tmz, Point{2.70282, 0.77578, 13.4196}),
                                            {Polarization::tez, {1.45351, 0.53185, 12.2141}}}) {
    Scene scene{.size = {1.5 * um, 1.5 * um}, .cell = {15 * nm, 15 * nm}, .polarization = polarization, .decay = 1e-4};
    scene.shapes = {design_in(square({0.75 * um, 0.75 * um}, 0.405 * um), disc(0.3 * um), {}, {.permittivity = 5})};
    scene.sources = {PlaneWave{.component = polarization == Polarization::tmz ? ez : ey}};
    scene.monitors = {Scattering{"w", square({0.75 * um, 0.75 * um}, 0.6 * um), {frequency_of(1.55)}}};
    DifferentiableRun forward(device, scene);
    const Numbers gradient = forward.gradient({{{"w", {{{"scattering_m", {1 / um}}}}}}}).at("design").values;
    const auto along = [&](const Array<float>& change) {
      return std::inner_product(gradient.begin(), gradient.end(), change.values.begin(), 0.0);
    };
    expect_error("A cylinder as a design",
                 std::abs(forward.results().table("w")["scattering_m"][0] / um / exact[0] - 1), 0.01);
    expect_error("Its gradient by the permittivity", std::abs(along(disc(0.3 * um)) / 3 / exact[1] - 1), 0.02);
    expect_error("Its gradient by the radius",
                 std::abs((along(disc(0.301 * um)) - along(disc(0.299 * um))) / 0.002 / exact[2] - 1), 0.05);
  }
}

TEST_P(Gradients, OfSParametersAndAmplitudes) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene = guide_with_design(polarization);
    scene.ports = {ModePort{"a", plane_x(0.4 * um)}, ModePort{"b", plane_x(2.6 * um), true}};
    scene.s_parameters = {three_frequencies};
    scene.monitors = {ModeAmplitudes{"modes", plane_x(2.4 * um), three_frequencies}};
    EXPECT_LT(gradient_error(device, scene, of_s_parameters), 0.01);
    EXPECT_LT(gradient_error(device, scene, of_columns("modes_a", {"forward_im", "forward_w_per_m"})), 0.01);
  }
}

TEST_P(Gradients, OfFieldsFluxAndFarFieldsWithLoss) {
  Scene scene = guide_with_design(Polarization::tez);
  scene.shapes.erase(scene.shapes.begin());
  std::get<Design>(scene.shapes[0].geometry).materials[1] = {
      .permittivity = 4, .conductivity = 2e3, .poles = {Lorentz{2, 4e14, 5e13}}};
  scene.refine = {{square({1.5 * um, 1.5 * um}, 0.3 * um), {35 * nm, 30 * nm}}};
  scene.sources = {Current{"", ey, at({0.9 * um, 1.3 * um})}};
  scene.monitors = {Flux{"flux", plane_x(2.5 * um), three_frequencies},
                    FrequencyFields{"fields", {ex, hz}, {square({2.2 * um, 1.9 * um}, 0.05 * um)}, three_frequencies},
                    FarField{"far", square({1.5 * um, 1.5 * um}, um), three_frequencies, {10, 100}}};
  EXPECT_LT(gradient_error(device, scene, of_columns("flux", {"power_w_per_m"})), 0.01);
  EXPECT_LT(gradient_error(device, scene, of_columns("far", {"directivity_dbi", "e_phi_re"})), 0.01);
  const auto of_fields = [](const Results& results) {
    Sensitivities by;
    for (const std::complex<float> value : results.phasors("fields").values)
      by.phasors["fields"].push_back(std::complex<double>(1, 2) / std::complex<double>(value));
    return by;
  };
  EXPECT_LT(gradient_error(device, scene, of_fields), 0.01);
}

TEST_P(Gradients, OfAGratingAtAnAngle) {
  Scene scene = lit_cell({1.5 * um, um}, 50 * nm, Polarization::tez, 30);
  scene.shapes = {design_in({{0.6 * um, 0}, {um, um}}, random_density({2, 9, 1}), {}, with_index(1.5))};
  const Numbers two{frequency_of(1.3), frequency_of(1.25)};
  scene.monitors = {Diffraction{"orders", plane_x(1.3 * um), false, two},
                    Transmission{"shares", plane_x(0.3 * um), plane_x(1.3 * um), two}};
  EXPECT_LT(gradient_error(device, scene, of_columns("orders", {"efficiency"})), 0.01);
  EXPECT_LT(gradient_error(device, scene, of_columns("shares", {"reflection"})), 0.01);
}

TEST_P(Gradients, In3DUnderAMirror) {
  Scene scene{
      .size = {2 * um, 1.6 * um, 1.2 * um}, .cell = {50 * nm, 50 * nm, 50 * nm}, .background = with_index(1.444)};
  scene.symmetry[2] = Mirror::pmc;
  scene.shapes = {{Box{{-um, 0.55 * um, 0.49 * um}, {3 * um, 1.05 * um, 0.71 * um}}, with_index(3.476)},
                  design_in({{0.7 * um, 0.4 * um, 0.49 * um}, {1.3 * um, 1.2 * um, 0.71 * um}},
                            random_density({9, 12, 1}), with_index(1.444), with_index(3.476))};
  scene.ports = {ModePort{"a", plane_x(0.3 * um)}, ModePort{"b", plane_x(1.7 * um), true}};
  scene.s_parameters = {three_frequencies, {"a"}};
  expect_error("Gradient in 3D, against differences", gradient_error(device, scene, of_s_parameters), 0.01);
}

TEST(Gradient, IsTheSameOverRanksAndRefusesWhatHasNone) {
  Scene scene = guide_with_design(Polarization::tmz);
  scene.sources = {ModeSource{"", plane_x(0.3 * um)}};
  scene.monitors = {Flux{"flux", plane_x(2.5 * um), {frequency_of(1.55)}}, Probe{"probe", {ez}, {um, um}}};
  const Sensitivities by{{{"flux", {{{"power_w_per_m", {1}}}}}}};
  DifferentiableRun alone(host(), scene);
  const Gradient shared = on_two_ranks(
      [&](const RunOptions& options) { return DifferentiableRun(Device::open("host"), scene, options).gradient(by); });
  EXPECT_EQ(shared.at("design").values, alone.gradient(by).at("design").values);
  EXPECT_EQ(peak(alone.gradient({}).at("design").values), 0);
  EXPECT_THROW(alone.gradient({{{"probe", alone.results().table("probe")}}}), InputError);
  EXPECT_THROW(alone.gradient({{{"flux", {{{"power_w_per_m", {1, 2}}}}}}}), InputError);
  std::get<Design>(scene.shapes[1].geometry).density.values[3] = 1.5;
  EXPECT_FAILS(check(host(), scene), "the density 1.5");
}

}  // namespace
}  // namespace weft::fdtd
