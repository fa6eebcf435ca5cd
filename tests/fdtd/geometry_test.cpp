// Shapes, walls and symmetry.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

const Material glass{.name = "glass", .permittivity = 5};

Numbers trace_with(Scene scene, std::vector<Shape> shapes) {
  scene.shapes = std::move(shapes);
  return run(host(), scene).table("probe").columns.back().values;
}

/// The glass that the edges along z hold, in cells.
double glass_cells(std::size_t dimensions, const Geometry& geometry) {
  Scene scene = small_scene(dimensions);
  scene.shapes = {{geometry, glass}};
  double sum = 0;
  for (const float permittivity : map_edges(scene, everywhere, Axis::z).permittivity) sum += (permittivity - 1) / 4;
  return sum;
}

TEST(Geometry, SmoothingKeepsEachShapesArea) {
  const Point center{20.3 * mm, 19.6 * mm};
  EXPECT_NEAR(glass_cells(2, Box{{3.3 * mm, 4.1 * mm}, {10.5 * mm, 4.3 * mm}}), 7.2 * 0.2, 5e-7);
  EXPECT_NEAR(glass_cells(2, Sphere{center, 7.3 * mm}), pi * 7.3 * 7.3, 5e-4);
  EXPECT_NEAR(glass_cells(2, Cylinder{center, center, 7.3 * mm, 6.9 * mm}), pi * (7.3 * 7.3 - 6.9 * 6.9), 2e-3);
  EXPECT_NEAR(glass_cells(2, Polygon{{{5 * mm, 5 * mm}, {30 * mm, 8 * mm}, {12 * mm, 12 * mm}, {9 * mm, 31 * mm}}}),
              154, 2.5e-3);
  // A cut through a leaning cylinder is an ellipse.
  EXPECT_NEAR(glass_cells(2, Cylinder{{0, 20 * mm, -20 * mm}, {40 * mm, 20 * mm, 20 * mm}, 5 * mm}),
              pi * 25 * std::sqrt(2), 6e-4);
  EXPECT_NEAR(glass_cells(2, mesh_of({{5 * mm, 5 * mm, -mm}, {15.5 * mm, 9.25 * mm, mm}})), 10.5 * 4.25, 1e-6);
  EXPECT_NEAR(glass_cells(2, mesh_of({{5 * mm, 5 * mm, -mm}, {15.5 * mm, 9.25 * mm, 0}})), 10.5 * 4.25, 1e-6);
  EXPECT_NEAR(glass_cells(2, Voxels{{{5.2 * mm, 5 * mm}, {14.2 * mm, 9 * mm}}, {{3, 2, 1}, {0, -1, 0, -1, 0, 0}}}),
              4 * 6, 5e-7);
  EXPECT_NEAR(glass_cells(2, Map{{{5.2 * mm, 5 * mm}, {14.2 * mm, 9 * mm}}, {{2, 1, 1}, {5, 3}}}), 18 + 9, 1e-6);
}

TEST(Geometry, AnInterfaceIsHarmonicAcrossAndArithmeticAlong) {
  Scene scene = small_scene(3);
  scene.shapes = {{between_x(10.25 * mm, infinity), glass}};
  const Box cell{{10 * mm, 5 * mm, 5 * mm}, {11 * mm, 6 * mm, 6 * mm}};
  EXPECT_FLOAT_EQ(map_edges(scene, cell, Axis::x).permittivity[0], 1 / (0.25F + 0.75F / 5));
  EXPECT_FLOAT_EQ(map_edges(scene, cell, Axis::y).permittivity[0], 1 + 4 * 0.75F * 0.75F / 2);
  Scene lossy = scene;
  lossy.shapes[0].material.conductivity = 1;
  EXPECT_EQ(map_edges(lossy, cell, Axis::x).permittivity[0], 5) << "a mean across a lossy face would absorb too much";
  EXPECT_FLOAT_EQ(map_edges(lossy, cell, Axis::y).permittivity[0], 1 + 4 * 0.75F * 0.75F / 2);
  scene.smoothing = Smoothing::none;
  EXPECT_EQ(map_edges(scene, cell, Axis::x).permittivity[0], 5);
  EXPECT_EQ(map_edges(scene, cell, Axis::y).permittivity[0], 1);
}

TEST(Geometry, SmoothingIsStableAtAnyContrastAndAtTheCourantLimit) {
  for (const std::size_t dimensions : {2U, 3U}) {
    for (const double permittivity : {2.0, 12.0, 1000.0}) {
      const double size = dimensions == 2 ? 24 * mm : 9 * mm;
      const double depth = dimensions == 2 ? 0 : size;
      Scene scene{.size = {size, size, depth}, .cell = {mm, mm, mm}, .polarization = Polarization::tez};
      scene.set_boundary(Boundary::pec);
      scene.courant = 1 / std::sqrt(static_cast<double>(dimensions));
      std::mt19937 random(7);
      const auto draw = [&](double most) { return most * static_cast<double>(random() % 1000) / 1000; };
      for (int i = 0; i < 14; ++i)
        scene.shapes.push_back({Sphere{{draw(size), draw(size), draw(depth)}, 0.4 * mm + draw(size / 5)},
                                {.permittivity = i % 3 == 2 ? 1 : permittivity}});
      scene.sources = {Current{"feed", hz, at({3.3 * mm, 4.1 * mm, depth / 3}), 1, Waveform::ricker(30e9)}};
      scene.monitors = {Probe{"probe", {hz}, {6 * mm, 2.5 * mm, depth / 2}}};
      scene.duration = 20e-9;
      const Numbers trace = run(host(), scene).table("probe")["Hz"];
      EXPECT_LT(peak(std::span(trace).last(2000)), 2 * peak(std::span(trace).first(2000))) << permittivity;
    }
  }
}

TEST(Geometry, ShapesThatAbutLeaveNoGap) {
  Scene scene = small_scene();
  scene.shapes = {{between_x(-infinity, 10.3 * mm), glass}, {between_x(10.3 * mm, infinity), glass}};
  EXPECT_THAT(map_edges(scene, everywhere, Axis::z).permittivity, testing::Each(testing::FloatEq(5)));
}

TEST(Geometry, ABoxIsTheSameAsAPolygonAMeshVoxelsOrAMap) {
  const Box box{{11.25 * mm, 4 * mm, 3.5 * mm}, {15 * mm, 12.75 * mm, 11 * mm}};
  Scene scene{.size = {18 * mm, 16 * mm, 14 * mm},
              .cell = {mm, mm, mm},
              .sources = {Current{"feed", ez, at({5 * mm, 8 * mm, 7 * mm}), 1, Waveform::ricker(12e9)}},
              .monitors = {Probe{"probe", {ez}, {16 * mm, 9 * mm, 8 * mm}}},
              .duration = 0.3e-9};
  scene.set_boundary(Boundary::pml, 4);
  const Polygon polygon{{{11.25 * mm, 3.5 * mm}, {15 * mm, 3.5 * mm}, {15 * mm, 11 * mm}, {11.25 * mm, 11 * mm}},
                        Axis::y,
                        4 * mm,
                        12.75 * mm};
  const Numbers empty = trace_with(scene, {});
  for (const Material& material : {glass, pec}) {
    const Numbers expected = trace_with(scene, {{box, material}});
    EXPECT_GT(worst_difference(expected, empty), 0.1 * peak(empty));
    for (const Geometry& same : std::vector<Geometry>{polygon, mesh_of(box), Voxels{box, {{1, 2, 1}, {0, 0}}}})
      EXPECT_LT(worst_difference(trace_with(scene, {{same, material}}), expected), 1e-6 * peak(expected))
          << same.index();
  }
  const Numbers lossy = trace_with(scene, {{box, {.permittivity = 3, .permeability = 2, .conductivity = 0.5}}});
  const Map map{box, {{2, 1, 1}, {3, 3}}, {{2, 1, 1}, {2, 2}}, {{2, 1, 1}, {0.5, 0.5}}};
  EXPECT_LT(worst_difference(trace_with(scene, {{map}}), lossy), 1e-6 * peak(lossy));
}

/// The transmission of what lies across a line.
double transmission_of(const std::vector<Shape>& shapes, double frequency = 5e9) {
  Scene scene = line_scene(60 * mm, mm);
  scene.shapes = shapes;
  scene.sources = {Current{.region = plane_x(5 * mm)}};
  scene.monitors = {Transmission{"sheet", plane_x(10 * mm), plane_x(50 * mm), {frequency}}};
  scene.decay = 1e-4;
  return run(host(), scene).table("sheet")["transmission"][0];
}

TEST(Geometry, AThinSheetIsNeverDropped) {
  for (const double start : {29.9 * mm, 30.2 * mm, 30.4 * mm, 30.7 * mm}) {
    const Box thin = between_x(start, start + 0.2 * mm);
    EXPECT_EQ(transmission_of({{thin, pec}}), 0);
    // A sheet of resistance R lets 2R / (2R + η₀) of the field through.
    for (const double conductivity : {20.0, 500.0}) {
      const double resistance = 1 / (conductivity * 0.2 * mm);
      EXPECT_NEAR(transmission_of({{thin, {.conductivity = conductivity}}}) /
                      std::pow(2 * resistance / (2 * resistance + vacuum_impedance), 2),
                  1, 0.012);
    }
  }
  Scene scene = small_scene(3);
  scene.shapes = {{Cylinder{{}, {10 * mm, 10 * mm, 10 * mm}, 0.2 * mm}, pec, {}, false, "rod"}};
  EXPECT_FAILS(check(host(), scene), "shapes[0]: the shape 'rod'", "less than a cell");
}

TEST(Geometry, ThinPartsOfThickConductorsAreKept) {
  EXPECT_EQ(transmission_of({{between_x(25.3 * mm, 35.7 * mm), pec}, {between_x(25.7 * mm, 35.3 * mm)}}), 0);
  EXPECT_LT(transmission_of({{Map{between_x(29.3 * mm, 31.7 * mm), {}, {}, {{6, 1, 1}, {0, 0, 6e7, 0, 0, 0}}}}}),
            1.5e-13);
  EXPECT_EQ(transmission_of(
                {{between_x(30 * mm, 30.035 * mm), pec}, {between_x(30.2 * mm, 30.3 * mm), {.conductivity = 100}}}),
            0);

  // A round shell keeps all of a wave out.
  for (const auto& [dimensions, component] : {std::pair(2U, ez), {2U, hz}, {3U, ez}}) {
    const Point center{7.2 * mm, 6.9 * mm, dimensions == 3 ? 7.1 * mm : 0};
    Scene scene{.size = {14 * mm, 14 * mm, dimensions == 3 ? 14 * mm : 0}, .cell = {mm, mm, mm}, .duration = 0.2e-9};
    scene.set_boundary(Boundary::pec);
    scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
    scene.sources = {Current{"feed", component, at({mm, mm, center[2] / 2}), 1, Waveform::ricker(15e9)}};
    scene.monitors = {Probe{"probe", {component}, center}};
    for (const double wall : {0.05 * mm, 0.3 * mm, 0.6 * mm, 0.9 * mm, 1.3 * mm})
      EXPECT_EQ(peak(trace_with(scene, {{Sphere{center, 4.6 * mm}, pec}, {Sphere{center, 4.6 * mm - wall}}})), 0)
          << dimensions << ' ' << wall;
  }
}

/// At this frequency the skin depth is 6 mm.
TEST(Geometry, ALayerOfAFewCellsKeepsItsResistance) {
  for (const auto& [from, to] : {std::pair(30 * mm, 31 * mm), {30.1 * mm, 31.9 * mm}}) {
    const double resistance = 1 / (70 * (to - from));
    EXPECT_NEAR(transmission_of({{between_x(from, to), {.conductivity = 70}}}, 1e8) /
                    std::pow(2 * resistance / (2 * resistance + vacuum_impedance), 2),
                1, 0.002);
  }
}

TEST(Geometry, ALaterShapeRemovesASheetOnlyIfItCoversBothSides) {
  const Shape sheet{plane_x(30 * mm), pec};
  EXPECT_EQ(transmission_of({sheet, {between_x(30 * mm, 35 * mm), glass}}), 0);
  EXPECT_NEAR(transmission_of({sheet, {between_x(29 * mm, 31 * mm)}}), 1, 1.5e-6);
  EXPECT_NEAR(transmission_of({{between_x(30.2 * mm, 30.4 * mm), pec}, {between_x(30.2 * mm, 30.4 * mm)}}), 1, 1.5e-6);
}

TEST(Geometry, AWireReflectsAPulseFromEitherSide) {
  for (const bool backward : {false, true}) {
    // Between magnetic walls, wires a cell apart across E are a mirror.
    Scene scene{.size = {300 * mm, mm, 2 * mm}, .cell = {mm, mm, mm}, .duration = 1.1e-9};
    scene.faces[1].fill({Boundary::periodic});
    scene.faces[2].fill({Boundary::pec});
    scene.sources = {PlaneWave{.backward = backward, .waveform = Waveform::gaussian(30e-12)}};
    scene.monitors = {Probe{"probe", {ez}, {backward ? 230 * mm : 70 * mm}}};
    const Numbers trace = trace_with(scene, {{Wire{{150 * mm, 0, 0}, {150 * mm, 0, 2 * mm}}, pec}});
    EXPECT_NEAR(std::ranges::min(trace) / std::ranges::max(trace), -1, 5e-4);
  }
}

/// A thin conducting cylinder has the scattering width (4 / k) |J₀(ka) / H₀(ka)|². The grid adds (k cell)², here 0.3%.
TEST(Geometry, AWireScattersAsItsRadiusSays) {
  constexpr double frequency = 2.5e9;
  const double k = 2 * pi * frequency / speed_of_light;
  for (const double radius : {0.002 * mm, 0.05 * mm, 0.45 * mm}) {
    Scene scene = small_scene();
    const Point center{20 * mm, 20 * mm};
    scene.shapes = {{Wire{center, center, radius}, pec}};
    scene.sources = {PlaneWave{}};
    scene.monitors = {Scattering{"wire", square(center, 8 * mm), {frequency}}};
    scene.duration = 8e-9;
    const double width = 4 / k / (1 + std::pow(std::cyl_neumann(0, k * radius) / std::cyl_bessel_j(0, k * radius), 2));
    const double flat = run(host(), scene).table("wire")["scattering_m"][0];
    EXPECT_NEAR(flat / width, 1, 0.006) << radius;

    scene.courant = 0.2;
    scene.duration = 0.3e-9;
    scene.sources = {Current{"feed", ez, {{15 * mm, 20 * mm}, {15 * mm, 20 * mm, 2 * mm}}, 1, Waveform::ricker(10e9)}};
    scene.monitors = {Probe{"probe", {ez}, {23 * mm, 21 * mm}}};
    const Numbers in_2d = trace_with(scene, scene.shapes);
    scene.size[2] = 2 * mm;
    scene.faces[2].fill({Boundary::periodic});
    const Numbers in_3d = trace_with(scene, {{Wire{center, {20 * mm, 20 * mm, 2 * mm}, radius}, pec}});
    EXPECT_LT(worst_difference(in_3d, in_2d), 1e-6 * peak(in_2d)) << radius;
  }
  Scene scene = small_scene(3);
  scene.shapes = {{Wire{{}, {5 * mm, 5 * mm}, 0.1 * mm}, pec}};
  scene.smoothing = Smoothing::none;
  EXPECT_FAILS(check(host(), scene), "slants and has a radius");
}

TEST(Geometry, ALeaningWireIsOneUnbrokenPath) {
  Scene scene = small_scene(3);
  scene.shapes = {{Wire{{25 * mm, 3 * mm, 4 * mm}, {5 * mm, 10 * mm, 30 * mm}}, pec}};
  std::map<Index, int> ends;
  for (std::size_t a = 0; a < 3; ++a) {
    const MaterialMap map = map_edges(scene, {{}, scene.size}, Axis(a));
    for (std::size_t i = 0; i < map.indices.size(); ++i) {
      if (map.materials[map.indices[i]].name != "pec") continue;
      Index node = map.lattice.index(i);
      ++ends[node];
      ++node[a];
      ++ends[node];
    }
  }
  EXPECT_EQ(ends.size(), 20 + 7 + 26 + 1);
  std::erase_if(ends, [](const auto& entry) { return entry.second == 2; });
  EXPECT_EQ(ends, (std::map<Index, int>{{{5, 10, 30}, 1}, {{25, 3, 4}, 1}}));
}

TEST(Geometry, AMirroredOrTurnedSceneHasTheSameFields) {
  using Move = std::function<Point(double, double)>;
  for (const Component component : {ez, hz}) {
    const auto trace = [&](const Move& move, double sign) {
      Scene scene = small_scene();
      scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
      scene.sources = {Current{"feed", component, at(move(11.3, 14.6)), sign, Waveform::ricker(10e9)}};
      scene.monitors = {Probe{"probe", {component}, move(31.2, 25.9)}};
      Polygon wedge;
      for (const Point& corner : {move(20.1, 5.2), move(33.4, 9.9), move(24.7, 18.3)})
        wedge.vertices.push_back({corner[0], corner[1]});
      Numbers values = trace_with(scene, {{Sphere{move(19.4, 26.2), 5.3 * mm}, glass},
                                          {wedge, {.permeability = 2, .conductivity = 0.3}},
                                          {Wire{move(5, 30), move(14, 30)}, pec}});
      for (double& value : values) value *= sign;
      return values;
    };
    const Numbers plain = trace([](double x, double y) { return Point{x * mm, y * mm}; }, 1);
    const Numbers mirrored =
        trace([](double x, double y) { return Point{(40 - x) * mm, y * mm}; }, component == ez ? 1 : -1);
    const Numbers turned = trace([](double x, double y) { return Point{(40 - y) * mm, x * mm}; }, 1);
    EXPECT_LT(worst_difference(mirrored, plain), 3e-6 * peak(plain));
    EXPECT_LT(worst_difference(turned, plain), 3e-6 * peak(plain));
  }
}

/// A wall stands for the mirror image of what is before it.
TEST(Walls, ActAsMirrors) {
  for (const Component component : {ez, hz}) {
    for (const Boundary wall : {Boundary::pec, Boundary::pmc}) {
      for (std::size_t face = 0; face < 4; ++face) {
        const std::size_t a = face / 2;
        const auto trace = [&](bool is_whole) {
          Scene scene = small_scene();
          scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
          scene.size[a] = (is_whole ? 42 : 21) * mm;
          if (!is_whole) scene.faces[a][face % 2].type = wall;
          const auto place = [&](double from_wall, double along) {
            Point point{along * mm, along * mm};
            point[a] = (face % 2 == 1 ? 21 - from_wall : (is_whole ? 21 : 0) + from_wall) * mm;
            return point;
          };
          const double image = (component == ez) == (wall == Boundary::pmc) ? 1 : -1;
          scene.sources = {Current{"", component, at(place(0.3, 12)), 1, Waveform::ricker(10e9)}};
          if (is_whole)
            scene.sources.emplace_back(Current{"", component, at(place(-0.3, 12)), image, Waveform::ricker(10e9)});
          scene.monitors = {Probe{"probe", {component}, place(0.2, 31)}};
          return trace_with(scene, {{Sphere{place(0, 22), 4.4 * mm}, glass}});
        };
        const Numbers whole = trace(true);
        EXPECT_LT(worst_difference(trace(false), whole), 3e-5 * peak(whole)) << to_string(component) << face;
      }
    }
  }
}

TEST(Walls, PeriodicFacesMakeEveryShiftAlike) {
  for (const double cells : {20, 21, 22, 23}) {
    const auto trace = [&](double shift) {
      Scene scene = small_scene();
      scene.polarization = Polarization::tez;
      scene.size = {cells * mm, cells * mm};
      scene.set_boundary(Boundary::periodic);
      const auto place = [&](double x, double y) {
        return Point{std::fmod(x + shift, cells) * mm, std::fmod(y + shift, cells) * mm};
      };
      scene.sources = {Current{"", ex, at(place(8.7, 8.4)), 1, Waveform::ricker(10e9)}};
      scene.monitors = {Probe{"probe", {hz}, place(9.2, 2)}};
      return trace_with(scene, {{Box{place(9, 9), {place(9, 9)[0] + 4.5 * mm, place(9, 9)[1] + 3 * mm}}, glass}});
    };
    const Numbers plain = trace(0);
    EXPECT_LT(worst_difference(trace(cells - 9), plain), 1e-6 * peak(plain)) << cells;
  }
}

}  // namespace
}  // namespace weft::fdtd
