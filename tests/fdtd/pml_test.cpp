// PMLs with given profiles. tests/formats/gprmax_parity_test.cpp compares them with gprMax's.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

const PmlTerm shifted_term{.alpha = {0, 0.15, 2, true}, .kappa = {1.2, 4, 3}, .sigma = {0.1, 5, 2}};
const PmlTerm plain_term{.sigma = {0, 0.5, 6}};

Numbers trace_with(const std::vector<PmlTerm>& terms, PmlFormulation formulation = PmlFormulation::higher_order) {
  Scene scene = small_scene();
  scene.set_boundary(Boundary::pml, 3);
  scene.pml_shift = 1e9;
  scene.pml_terms = terms;
  scene.pml_formulation = formulation;
  return run(host(), scene).table("probe")["Ez"];
}

void expect_alike(const Numbers& found, const Numbers& expected) {
  EXPECT_LT(worst_difference(found, expected), 5e-6 * peak(expected));
}

TEST(PmlTerms, OneStretchGivesOneResultHoweverItIsSpelt) {
  const Numbers usual = trace_with({});
  expect_alike(trace_with({{.alpha = {0, 2 * pi * vacuum_permittivity * 1e9, 1, true}}}), usual);

  const Numbers one = trace_with({shifted_term});
  EXPECT_GT(worst_difference(one, usual), 1e-3 * peak(usual));
  const PmlTerm unit{.sigma = {0, 0}};
  expect_alike(trace_with({unit, shifted_term}), one);
  expect_alike(trace_with({shifted_term, unit}), one);
  const PmlTerm half{.alpha = shifted_term.alpha, .kappa = {0.6, 2, 3}, .sigma = {0.05, 2.5, 2}};
  expect_alike(trace_with({half, half}, PmlFormulation::multipole), one);

  const Numbers product = trace_with({plain_term, shifted_term});
  EXPECT_GT(worst_difference(product, one), 1e-4 * peak(one));
  expect_alike(trace_with({shifted_term, plain_term}), product);
}

/// The pulse reaches the probe along the PML, where its field is mostly evanescent.
TEST(PmlTerms, ASecondTermAbsorbsAGrazingWaveBetter) {
  const auto trace = [](double height, const std::vector<PmlTerm>& terms) {
    const Scene scene{.size = {100 * mm, height},
                      .cell = {mm, mm},
                      .sources = {Current{"feed", ez, at({5 * mm, height / 2}), 1, Waveform::ricker(6e9)}},
                      .monitors = {Probe{"probe", {ez}, {95 * mm, height / 2}}},
                      .duration = 0.8e-9,
                      .pml_terms = terms};
    return run(host(), scene).table("probe")["Ez"];
  };
  const Numbers free = trace(200 * mm, {});
  const auto echo = [&](const std::vector<PmlTerm>& terms) { return worst_difference(trace(4 * mm, terms), free); };
  EXPECT_LT(echo({plain_term, {.alpha = {0.05}, .kappa = {1, 8, 3}, .sigma = {0, 6, 2}}}), 0.3 * echo({}));
}

TEST(PmlTerms, ProfilesOutOfRangeAreRefused) {
  EXPECT_FAILS(trace_with({plain_term, plain_term, plain_term}), "pml_terms[2]", "two at most");
  EXPECT_FAILS(trace_with({plain_term, {.alpha = {-1}}}), "pml_terms[1]", "the least alpha -1");
  EXPECT_FAILS(trace_with({{.sigma = {0, infinity}}}), "the greatest sigma inf");
  EXPECT_FAILS(trace_with({{.kappa = {1, 0.5, 1}}}), "a kappa of 0.99", "needs 1 or more");
  EXPECT_FAILS(trace_with({{.kappa = {0.4}}, {.kappa = {0.4}}}, PmlFormulation::multipole), "a kappa of 0.8");
}

using SecondOrderPml = test::OnDevice;

TEST_P(SecondOrderPml, AgreesWithTheHostInOneBufferOrSeveral) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), {ey, false}, {ez, true}}) {
    Scene scene = busy_scene(component, is_3d);
    scene.size[is_3d ? 2 : 1] = 12 * mm;
    scene.faces[is_3d ? 2 : 1] = {Face{Boundary::pml, 3}, Face{Boundary::pml, 2}};
    scene.pml_terms = {plain_term, shifted_term};
    scene.pml_formulation = component == ez ? PmlFormulation::higher_order : PmlFormulation::multipole;
    const std::vector<float> expected = run(host(), scene).frames("frames").values;
    const Results whole = run(device, scene);
    EXPECT_LT(worst_difference(whole.frames("frames").values, expected), 2e-6 * peak(expected));
    if (GetParam() == "checked") continue;
    EXPECT_GT(check(device, scene, {.max_buffer_bytes = 100}).slabs, 1);
    expect_same(run(device, scene, {.max_buffer_bytes = 100}), whole);
  }
}

WEFT_TEST_ON(SecondOrderPml, test::device_names());

}  // namespace
}  // namespace weft::fdtd
