#include <weft/fdtd/scene.hpp>

#include "scenes/description/description.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"

namespace weft::formats::keys {
namespace {

/// One value for all faces of the domain, or a table of them.
ValueType by_face(std::string_view title, const ValueType& value) {
  return either({value, table({title,
                               "A face has the value of its own key, or else that of its axis, or else the default",
                               {
                                   optional("x", value, "Both faces across x"),
                                   optional("y", value, "Both faces across y"),
                                   optional("z", value, "Both faces across z").only_in(3),
                                   optional("x_min", value, "The face at x = 0"),
                                   optional("x_max", value, "The opposite face"),
                                   optional("y_min", value, "The face at y = 0"),
                                   optional("y_max", value, "The opposite face"),
                                   optional("z_min", value, "The face at z = 0").only_in(3),
                                   optional("z_max", value, "The opposite face").only_in(3),
                               }})});
}

ValueType pml_profile(std::string_view title, const Quantity& quantity, const fdtd::PmlProfile& profile,
                      std::string_view meaning_of_max) {
  return table(
      {title,
       "It is min + (max - min) × depth^order, where the depth runs from 0 at the inner edge to 1",
       {
           optional("min", number(quantity), profile.min, "The value at the inner edge"),
           optional("max", number(quantity), meaning_of_max),
           optional("order", number(), profile.order, "The power of the depth. With 0, the value is `max` throughout"),
           optional("reverse", flag(), profile.reverse,
                    "Whether `max` is at the inner edge, and `min` at the outer wall"),
       }});
}

ValueType pml_term() {
  const fdtd::PmlTerm term;
  const std::string_view as_min = "The value at the outer wall. By default it is `min`";
  const std::string_view optimum = "The value at the outer wall. By default it is the optimum for each face";
  return table({"PML term",
                "A [term](fdtd.md#tuning-the-pml) stretches the PML by κ + σ / (α - iωε₀)",
                {
                    optional("alpha", pml_profile("Profile of alpha", quantities::conductivity, term.alpha, as_min),
                             "The frequency shift α"),
                    optional("kappa", pml_profile("Profile of kappa", quantities::number, term.kappa, as_min),
                             "The real stretch κ"),
                    optional("sigma", pml_profile("Profile of sigma", quantities::conductivity, term.sigma, optimum),
                             "The conductivity σ"),
                }});
}

ValueType domain() {
  using namespace fdtd;
  const Scene scene;
  const ValueType length = number(quantities::length);
  const ValueType boundary = choice<Boundary>(
      {{"pml", Boundary::pml}, {"pec", Boundary::pec}, {"pmc", Boundary::pmc}, {"periodic", Boundary::periodic}});
  const ValueType smoothing =
      choice<Smoothing>({{"subpixel", Smoothing::subpixel}, {"none", Smoothing::none}, {"cells", Smoothing::cells}});
  const ValueType polarization = choice<Polarization>({{"TMz", Polarization::tmz}, {"TEz", Polarization::tez}});
  const ValueType formulation = choice<PmlFormulation>(
      {{"higher_order", PmlFormulation::higher_order}, {"multipole", PmlFormulation::multipole}});
  const ValueType mirror = choice<Mirror>({{"none", Mirror::none}, {"pec", Mirror::pec}, {"pmc", Mirror::pmc}});
  // clang-format off
  return table({"FDTD domain", "The table `[fdtd]` holds the grid and all that is on it", {
    required("size", point(), "The domain extends from the origin to this point. Two lengths make a 2D scene"),
    required("cell", either({length, list(length, 2, 3)}),
             "The size of a cell, for all axes or for each, and on a graded grid the largest. In 2D, a third length "
             "is the depth that ports and elements have"),
    optional("refine", list(table({"Refinement", "Each entry of `[[fdtd.refine]]` is a box with smaller cells", {
      required("cell", either({length, per_axis(length)}),
               "The largest cell in the box. One length is for each axis on which the box has an end, and in a list "
               "0 leaves an axis alone"),
    }, {box_keys()}, "FDTD"})), "With any of these, the grid is graded"),
    optional("polarization", polarization, scene.polarization, "TMz has Ez, Hx and Hy, and TEz has Hz, Ex and Ey")
        .only_in(2),
    optional("boundary", by_face("Boundaries by face", boundary), Face().type,
             "An absorbing layer, an electric or a magnetic wall, or a periodic face"),
    optional("pml_cells", by_face("PML cells by face", whole(1, 1000)), Face().pml_cells, "The thickness of the PML"),
    optional("pml_inside", flag(), scene.pml_inside, "Whether the PML takes up the domain's own outermost cells"),
    optional("pml_shift", number(quantities::frequency),
             "Below this frequency the PML's inner edge absorbs less, which keeps static fields from drifting. By "
             "default it is a tenth of the sources' lowest frequency"),
    optional("pml_terms", list(pml_term(), 1, 2), "They replace the PML's default profiles").excluding({"pml_shift"}),
    optional("pml_formulation", formulation, scene.pml_formulation, "Whether two terms are multiplied or added"),
    optional("symmetry", table({"Symmetry", "E crosses a `pec` mirror at right angles, and runs along a `pmc` one", {
      optional("x", mirror, scene.symmetry[0], "The mirror across x"),
      optional("y", mirror, scene.symmetry[1], "The mirror across y"),
      optional("z", mirror, scene.symmetry[2], "The mirror across z").only_in(3),
    }}), "[Mirrors](fdtd-radiation.md#symmetry) through the domain's middle, each of which halves the work"),
    optional("bloch", per_axis(number()),
             "The turns by which the [phase](fdtd-periodic.md) advances across the domain, on each periodic axis")
        .excluding({"bands"}),
    optional("bands", table({"Bands", "The table `[fdtd.bands]` makes a run for each wave vector of a path", {
      required("path", list(list(number(), 2, 3), 1), "The corners of the path, each as for `bloch`"),
      optional("points", whole(2, 10'000), Bands().points, "The wave vectors on each leg, its ends included"),
    }, {band_keys()}, "FDTD"}), "It gives a [band diagram](fdtd-periodic.md#band-diagrams), in place of monitors"),
    optional("courant", number(),
             "c × time step / smallest cell. By default it is 98% of the stability limit, or less with curved "
             "conductors or wires"),
    optional("smoothing", either({smoothing, flag()}), scene.smoothing,
             "How materials are averaged where they meet. `true` means `subpixel`, and `false` means `none`"),
    optional("background", either({text(), fdtd_material()}), "vacuum", "The material outside all shapes, or its name"),
    optional("materials", named(fdtd_material()), "The materials beside `vacuum` and `pec`, which are built in"),
    optional("shapes", list(fdtd_shape()), "Later shapes cover earlier ones"),
    optional("reference_shapes", list(fdtd_shape()),
             "What the normalising run of a `transmission` monitor has in place of `shapes`"),
    optional("sources", list(fdtd_source()), "What drives the fields. A scene needs one, unless it has `s_parameters`, `bands` or only modes"),
    optional("ports", list(fdtd_port()), "Where waves enter and leave a circuit"),
    optional("elements", list(fdtd_element()), "Lumped resistors, inductors and capacitors"),
    optional("s_parameters", fdtd_s_parameters(), "It excites the ports in turn"),
    optional("monitors", list(fdtd_monitor()), "What is recorded"),
    optional("src_steps", point(), "How far the sources move from one trace of a [B-scan](fdtd.md#b-scans) to the next"),
    optional("rx_steps", point(), "The same for the monitors that have a `position`"),
  }, {}, "FDTD"});
  // clang-format on
}

}  // namespace

// clang-format off
const ValueType& fdtd_scene() {
  static const ValueType scene = table({"FDTD scene", "A scene with the table `[fdtd]` is an electromagnetic one", {
    format_key(),
    parameters_key(),
    optional("run", table({"FDTD run", "The table `[run]` needs one or both of its keys", {
      optional("duration", number(quantities::time), "The run ends after this time"),
      optional("decay", number(),
               "The run ends when the sources have ended and the fields have fallen to this fraction of their peak"),
    }}), "When the run ends. A scene with `bands` or only modes needs none, and one with `s_parameters` has a `decay` of 1e-4 by default"),
    required("fdtd", domain(), "The domain, and what is in it"),
    optional("output", table({"FDTD output", "The table `[output]` names files beside those of the monitors", {
      optional("geometry", one_or_list(text()),
               "A `.png`, `.vti`, `.vtr` or `.npy` file of the permittivity on the grid"),
      optional("grid", text(), "A `.png` file of the grid's lines over the geometry. A 3D scene gets three cuts"),
    }, {}, "FDTD"}), "Further result files"),
  }});
  return scene;
}

SharedKeys box_keys() {
  const ValueType coordinate = number(quantities::length).or_endless();
  const ValueType range = either({coordinate, list(coordinate, 2, 2)});
  static const SharedKeys keys = shared({"Box", "A box is given in one of three ways. What is left out is unbounded", {
    optional("min", per_axis(coordinate), "The lowest corner").excluding({"center", "size", "x", "y", "z"}),
    optional("max", per_axis(coordinate), "The highest corner").excluding({"center", "size", "x", "y", "z"}),
    optional("center", point(), "The centre").excluding({"x", "y", "z"}),
    optional("size", per_axis(coordinate), "The lengths of the edges").excluding({"x", "y", "z"}),
    optional("x", range, "A range on this axis, or a single coordinate"),
    optional("y", range, "A range on this axis, or a single coordinate"),
    optional("z", range, "A range on this axis, or a single coordinate").only_in(3),
  }});
  return keys;
}

SharedKeys band_keys() {
  static const SharedKeys keys = shared({"Band", "A band needs one of these keys", {
    optional("band", list(number(quantities::frequency), 2, 2), "The lowest and the highest frequency")
        .excluding({"wavelengths"}),
    optional("wavelengths", list(number(quantities::length), 2, 2), "The wavelengths in vacuum at its two ends"),
  }});
  return keys;
}
// clang-format on

ValueType point() { return per_axis(number(quantities::length)); }

ValueType component() {
  using enum fdtd::Component;
  return choice<fdtd::Component>({{"Ex", ex}, {"Ey", ey}, {"Ez", ez}, {"Hx", hx}, {"Hy", hy}, {"Hz", hz}})
      .called("component", "`Ex`, `Ey`, `Ez`, `Hx`, `Hy` or `Hz`");
}

ValueType signed_axis() { return choice({"+x", "+y", "+z", "-x", "-y", "-z"}); }

ValueType axis() { return choice<fdtd::Axis>({{"x", fdtd::Axis::x}, {"y", fdtd::Axis::y}, {"z", fdtd::Axis::z}}); }

}  // namespace weft::formats::keys
