#include <weft/fdtd/material_fit.hpp>
#include <weft/formats/gds_file.hpp>

#include "scenes/data_keys.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"

namespace weft::formats::keys {

namespace {

// clang-format off
ValueType material_table() {
  const fdtd::Material material;
  const ValueType frequency = number(quantities::frequency);
  const ValueType pole = typed({"Pole", "Each pole adds a term to the permittivity at the frequency f"}, {
    {"debye", "Adds strength / (1 - i 2πf time)", {
      required("strength", number(), "What it adds at zero frequency"),
      required("time", number(quantities::time), "The relaxation time"),
    }},
    {"drude", "Adds -frequency² / (f² + i f damping)", {
      required("frequency", frequency, "The plasma frequency"),
      required("damping", frequency, "The collision rate over 2π"),
    }},
    {"lorentz", "Adds strength frequency² / (frequency² - f² - i f damping)", {
      required("strength", number(), "What it adds at zero frequency"),
      required("frequency", frequency, "The frequency of the resonance"),
      required("damping", frequency, "The width of the resonance"),
    }},
  });
  const auto and_not_bulk = [](Words keys) {
    keys.insert(keys.end(), {"permittivity", "permeability", "index", "loss_tangent", "magnetic_conductivity"});
    keys.insert(keys.end(), {"poles", "chi2", "chi3", "n2"});
    return keys;
  };
  const Words given_directly{"permittivity", "permeability", "index", "loss_tangent", "frequency", "wavelength",
                             "conductivity", "magnetic_conductivity", "poles", "surface_resistance", "thickness"};
  const auto and_not_direct = [&](Words keys) {
    keys.insert(keys.end(), given_directly.begin(), given_directly.end());
    return keys;
  };
  Words library;
  for (const fdtd::LibraryMaterial& each : fdtd::material_library()) library.push_back(each.name);
  return table({"Material", "A table `[fdtd.materials.NAME]` defines a material, and so does one in place of a name", {
    optional("permittivity", either({number(), list(either({number(), list(number(), 3, 3)}), 3, 3)}),
             material.permittivity,
             "The relative permittivity, or a crystal's diagonal or 3 × 3 matrix. With poles, it is that at infinite "
             "frequency").excluding({"index"}),
    optional("permeability", number(), material.permeability, "The relative permeability").excluding({"index"}),
    optional("index", either({number().positive(), list(number(), 2, 2)}),
             "The refractive index, whose square is the permittivity. `[n, k]` is the complex n + ik at `frequency`"),
    optional("loss_tangent", number(), 0, "The dielectric's tan δ. It and the permittivity hold at `frequency`")
        .excluding({"poles"}),
    optional("frequency", frequency.positive(),
             "Where a loss tangent, a complex index or a foil is exact. By default it is the middle of the band")
        .excluding({"wavelength"}),
    optional("wavelength", number(quantities::length).positive(), "The same, as a wavelength in vacuum"),
    optional("band", list(frequency, 2, 2),
             "Where a fit is to hold, or a loss tangent to stay constant. By default it spans the scene's frequencies")
        .excluding({"wavelengths"}),
    optional("wavelengths", list(number(quantities::length), 2, 2), "The same, as two wavelengths in vacuum"),
    optional("conductivity", number(quantities::conductivity).or_endless(), material.conductivity,
             "The electric conductivity. `inf` makes a perfect conductor"),
    optional("magnetic_conductivity", number(quantities::magnetic_conductivity), material.magnetic_conductivity,
             "The magnetic conductivity"),
    optional("poles", list(pole), "They make the material dispersive"),
    optional("chi2", number(quantities::chi2), "It adds ε₀ chi2 Eᵢ² to each component of D"),
    optional("chi3", number(quantities::chi3), "It adds ε₀ chi3 E² Eᵢ to each component of D, for the magnitude E"),
    optional("n2", number(quantities::nonlinear_index),
             "It sets `chi3` so that the index rises by n2 times the intensity").excluding({"chi3"}),
    optional("surface_resistance", number(quantities::resistance),
             "It makes a conducting film for sheets and flat polygons, with this resistance for each square")
        .excluding(and_not_bulk({"conductivity", "thickness"})),
    optional("thickness", number(quantities::length).positive(),
             "With `conductivity`, it makes such a film of a metal foil, with its skin effect at `frequency`")
        .excluding(and_not_bulk({})),
    optional("file", file(),
             "A [table of wavelength, n and k](fdtd-materials.md) to fit: CSV, or refractiveindex.info's YAML")
        .excluding(and_not_direct({"table", "library"})),
    optional("table", array(), "The same as an array, whose rows hold a wavelength, n and perhaps k")
        .excluding(and_not_direct({"library"})),
    optional("library", choice(library), "A material of the library to fit").excluding(given_directly),
    optional("wavelength_unit", text(), "The unit of a table's first column, such as `um`, `nm`, `eV`, `THz` or `1/cm`")
        .excluding(and_not_direct({"library"})),
    optional("tolerance", number().positive(), fdtd::FitOptions().tolerance,
             "The relative error that a fit's permittivity may have. Loss raises it, by up to a hundred times")
        .excluding(given_directly),
    optional("max_poles", whole(0, 12), fdtd::FitOptions().max_poles, "The most poles that a fit may take")
        .excluding(given_directly),
  }, {text_table_keys()}});
}

}  // namespace

ValueType fdtd_material() {
  static const ValueType material = material_table();
  return material;
}

ValueType fdtd_shape() {
  using namespace fdtd;
  const Shape shape{Box()};
  const ValueType length = number(quantities::length);
  const ValueType one_material = either({text(), fdtd_material()});
  const Key material = required("material", either({text(), fdtd_material(), list(one_material, 3, 3)}),
                                "A material or its name, or the three that the x, y and z components see");
  return typed({"FDTD shape", "Each entry of `[[fdtd.shapes]]` fills a region with a material", {
    optional("name", text(), "It names the shape in messages"),
    optional("smooth", flag(), shape.smooth, "Whether its surface is smoothed, or for a conductor conformal"),
    optional("wrap", flag(), shape.wrap, "Whether it repeats on a periodic axis, rather than end at the faces"),
  }}, {
    {"box", "A box", {material}, {box_keys()}},
    {"sheet", "A box with no thickness on one axis", {material}, {box_keys()}},
    {"sphere", "A sphere, or in 2D a disc", {
      material,
      required("center", point(), "The centre"),
      required("radius", length, "The radius"),
    }},
    {"cylinder", "A rod or a tube, or in 2D a disc or a ring", {
      material,
      required("center", point(), "The centre").only_in(2),
      required("from", point(), "The centre of one end").only_in(3),
      required("to", point(), "The centre of the other end").only_in(3),
      required("radius", length, "The outer radius"),
      optional("inner_radius", length, Cylinder().inner_radius, "The radius of the hole"),
    }},
    {"polygon", "An outline, which in 3D is extruded along an axis", {
      material,
      required("vertices", list(list(length, 2, 2), 3), "The other two coordinates of each, in the order x, y, z"),
      optional("axis", axis(), Polygon().axis, "The axis of the extrusion").only_in(3),
      optional("from", length.or_endless(), Polygon().from, "Where the extrusion starts").only_in(3),
      optional("to", length.or_endless(), Polygon().to, "Where it ends").only_in(3),
    }},
    {"wire", "A straight line, on the grid's edges nearest to it", {
      material,
      required("from", point(), "One end"),
      required("to", point(), "The other end"),
      optional("radius", length, Wire().radius,
               "For a conductor, up to half a cell. With 0 it acts as about a fifth of a cell"),
    }},
    {"mesh", "The inside of a closed surface", {
      material,
      optional("scale", length.positive(), "The length of the mesh's unit. A `file` needs it, and arrays have 1 m"),
      optional("position", list(length, 2, 3), "Where the mesh's origin goes. By default it stays at the origin"),
    }, {mesh_keys()}},
    {"gds", "One layer of a [GDSII layout](fdtd-layouts.md), which in 3D is extruded along z", {
      material,
      required("file", file(), "A GDSII file"),
      optional("cell_name", text(), "The cell to take. By default it is the file's one top cell"),
      optional("layer", list(whole(0, 65535), 2, 2), {GdsLayer().number, GdsLayer().datatype},
               "The layer and its datatype"),
      optional("position", list(length, 2, 3),
               "Where the cell's origin goes. A third coordinate is added to `from` and `to`. By default it stays at the origin"),
      optional("from", length.or_endless(), Prism().from, "The z of the bottom, where the outlines hold").only_in(3),
      optional("to", length.or_endless(), Prism().to, "The z of the top").only_in(3),
      optional("sidewall_angle", number(quantities::angle), Prism().sidewall_angle,
               "The walls' angle from the vertical. A positive one narrows the shapes toward the top").only_in(3),
    }},
    {"mask", "The dark pixels of a picture that is stretched over a box, by default the domain", {
      material,
      required("file", file(), "A PNG file"),
      optional("invert", flag(), false, "Whether the light pixels are taken instead"),
      optional("axis", axis(), Axis::z, "The axis along which the picture is extruded").only_in(3),
    }, {box_keys()}},
    {"map", "Arrays of material properties that are stretched over a box, by default the domain", {
      optional("material", material.type, "vacuum", "It supplies the properties that have no array"),
      optional("permittivity", array(), "The values, as `a[x, y]` or `a[x, y, z]`"),
      optional("permeability", array(), "An array of the same shape"),
      optional("conductivity", array(), "An array of the same shape, in S/m"),
    }, {box_keys()}},
    {"design", "Densities that blend two materials over a box, by default the domain, for [gradients](fdtd-design.md)", {
      required("materials", list(one_material, 2, 2), "The materials at the densities 0 and 1, or their names"),
      optional("density", array(), "Values from 0 to 1, as `a[x, y]` or `a[x, y, z]`. By default all are 0.5"),
    }, {box_keys()}},
    {"voxels", "An array of materials that is stretched over a box, by default the domain", {
      required("file", array(), "Indices into `materials`. Earlier shapes show where one is negative"),
      required("materials", list(one_material, 1), "The materials, or their names"),
    }, {box_keys()}},
  });
}
// clang-format on

}  // namespace weft::formats::keys
