// Prisms, against the boxes, polygons and meshes that are the same shapes.
#include "fdtd/fdtd_test.hpp"
#include "fdtd/prisms/prism_solid.hpp"

namespace weft::fdtd {
namespace {

const Material prism_glass{.name = "glass", .permittivity = 5};

/// Lengths are in millimetres.
Outline::Loop loop_of(Outline::Loop points) {
  for (auto& [x, y] : points) std::tie(x, y) = std::pair(x * mm, y * mm);
  return points;
}

Outline::Loop oblong(double left, double bottom, double right, double top) {
  return loop_of({{left, bottom}, {right, bottom}, {right, top}, {left, top}});
}

Outline::Loop turned(Outline::Loop loop, double degrees) {
  for (auto& [x, y] : loop) {
    const auto point = std::complex(x - 8 * mm, y - 8 * mm) * std::polar(1.0, degrees * pi / 180);
    std::tie(x, y) = std::pair(point.real() + 8 * mm, point.imag() + 8 * mm);
  }
  return loop;
}

/// The two loops have four corners each, and run anticlockwise.
Mesh frustum(const Outline::Loop& bottom, double from, const Outline::Loop& top, double to) {
  Mesh mesh = mesh_of({});
  for (std::size_t i = 0; i < 8; ++i) {
    const auto& [x, y] = (i < 4 ? bottom : top)[std::array<std::size_t, 4>{0, 1, 3, 2}[i % 4]];
    mesh.vertices[i] = {x, y, i < 4 ? from : to};
  }
  return mesh;
}

Scene prism_scene(std::size_t dimensions = 3) {
  Scene scene{.size = {16 * mm, 16 * mm, dimensions == 3 ? 8 * mm : 0}, .cell = {mm, mm, mm}};
  scene.set_boundary(Boundary::pml, 4);
  return scene;
}

Numbers edges_of(Scene scene, std::vector<Shape> shapes) {
  scene.shapes = std::move(shapes);
  Numbers all;
  for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
    if (scene.dimensions() == 2 && axis != Axis::z) continue;
    std::ranges::copy(map_edges(scene, everywhere, axis).permittivity, std::back_inserter(all));
  }
  return all;
}

double grid_difference(const Scene& scene, const Prism& prism, const Geometry& same) {
  const Numbers edges = edges_of(scene, {{prism, prism_glass}});
  EXPECT_GT(peak(edges), 2);
  return worst_difference(edges, edges_of(scene, {{same, prism_glass}}));
}

Numbers probed(Scene scene, std::vector<Shape> shapes) {
  scene.shapes = std::move(shapes);
  scene.sources = {Current{"feed", ez, at({1 * mm, 8 * mm, 4.5 * mm}), 1, Waveform::ricker(25e9)}};
  scene.monitors = {Probe{"probe", {ez}, {13 * mm, 7 * mm, 3.5 * mm}}};
  scene.duration = 0.25e-9;
  return run(host(), scene).table("probe").columns.back().values;
}

double trace_difference(const Numbers& found, const Numbers& right) {
  return worst_difference(found, right) / peak(right);
}

/// With a height of 4 mm, the walls move by 1 mm.
const double one_in_four = std::atan(0.25) * 180 / pi;

TEST(Prisms, OutlinesThatAbutOrOverlapAreOneBox) {
  Outline::Loop clockwise = oblong(5, 4.6, 12.25, 11);
  std::ranges::reverse(clockwise);
  Prism prism{{{oblong(3, 4.6, 7, 8)}, {oblong(3, 8, 7, 11)}, {clockwise}}, 2 * mm, 5.7 * mm};
  const Box box{{3 * mm, 4.6 * mm, 2 * mm}, {12.25 * mm, 11 * mm, 5.7 * mm}};
  for (const Smoothing smoothing : {Smoothing::subpixel, Smoothing::none, Smoothing::cells}) {
    Scene scene = prism_scene();
    scene.smoothing = smoothing;
    EXPECT_LT(grid_difference(scene, prism, box), 1e-5);
  }
  EXPECT_LT(trace_difference(probed(prism_scene(), {{prism, pec}}), probed(prism_scene(), {{box, pec}})), 1e-5);
  prism.to = prism.from;
  const Box sheet{box.min, {box.max[0], box.max[1], prism.from}};
  for (const Material& film : {pec, Material{.surface_resistance = 200}})
    EXPECT_LT(trace_difference(probed(prism_scene(), {{prism, film}}), probed(prism_scene(), {{sheet, film}})), 1e-5);
}

TEST(Prisms, DrawAGradedGridToTheirFaces) {
  Scene scene = prism_scene();
  scene.refine = {{cube({8 * mm, 8 * mm, 4 * mm}, mm), {0.7 * mm, 0.7 * mm, 0.7 * mm}}};
  const Prism prism{{{oblong(3.3, 4.6, 12.25, 11.4)}}, 2.4 * mm, 5.7 * mm};
  EXPECT_LT(grid_difference(scene, prism, Box{{3.3 * mm, 4.6 * mm, 2.4 * mm}, {12.25 * mm, 11.4 * mm, 5.7 * mm}}),
            1e-5);
}

TEST(Prisms, AreThePolygonsThatTheyUniteTo) {
  const Outline::Loop whole = loop_of({{2.2, 2.1}, {14.1, 3.3}, {7.4, 7.2}, {4.3, 13.9}});
  const Prism halves{{{{whole[0], whole[1], whole[2]}}, {{whole[0], whole[3], whole[2]}}}, -mm, 5.3 * mm};
  const Polygon polygon{whole, Axis::z, -mm, 5.3 * mm};
  EXPECT_LT(grid_difference(prism_scene(2), halves, polygon), 1e-5);
  EXPECT_LT(grid_difference(prism_scene(), halves, polygon), 1e-5);
  EXPECT_LT(trace_difference(probed(prism_scene(), {{halves, pec}}), probed(prism_scene(), {{polygon, pec}})), 1e-5);
}

TEST(Prisms, AHoleShowsWhatLiesUnderIt) {
  const Outline::Loop outer = turned(oblong(3, 3, 13, 13), 20);
  const Outline::Loop hole = turned(oblong(5, 5, 11, 11), 20);
  const Outline::Loop island = turned(oblong(7, 7, 9, 9), 50);
  const Scene scene = prism_scene(2);
  EXPECT_LT(worst_difference(
                edges_of(scene, {{Prism{{{outer, {hole}}, {island}}}, prism_glass}}),
                edges_of(scene, {{Polygon{outer}, prism_glass}, {Polygon{hole}, {}}, {Polygon{island}, prism_glass}})),
            1e-5);
}

TEST(Prisms, SlantedWallsAreThoseOfAMeshAndHaveNoSeams) {
  for (const double angle : {0.0, 31.0}) {
    // The halves are a hundredth of a cell apart, as rounding leaves the cells of a layout.
    const Prism prism{{{turned(oblong(3.1, 4.3, 8, 11.4), angle)}, {turned(oblong(8.01, 4.3, 12.6, 11.4), angle)}},
                      1.7 * mm,
                      5.7 * mm,
                      one_in_four};
    const Mesh mesh = frustum(turned(oblong(3.1, 4.3, 12.6, 11.4), angle), 1.7 * mm,
                              turned(oblong(4.1, 5.3, 11.6, 10.4), angle), 5.7 * mm);
    EXPECT_LT(grid_difference(prism_scene(), prism, mesh), 1e-5) << angle;
  }
  const Prism guide{{{oblong(-5, 4.3, 21, 11.4)}}, 1.7 * mm, 5.7 * mm, -one_in_four};
  EXPECT_LT(grid_difference(prism_scene(), guide,
                            frustum(oblong(-5, 4.3, 21, 11.4), 1.7 * mm, oblong(-5, 3.3, 21, 12.4), 5.7 * mm)),
            1e-5);
}

TEST(Prisms, KeepTheirGapsHoweverTallTheyAre) {
  const Prism prism{{{oblong(3, 4, 7.7, 12)}, {oblong(8.3, 4, 13, 12)}}, 2 * mm, 1, 5};
  const Prism lower{prism.outlines, 2 * mm, 9 * mm, 5};
  EXPECT_LT(grid_difference(prism_scene(), prism, lower), 1e-5);
}

TEST(Prisms, SpansAreExactAtRoundCornersAndWhereWallsMeet) {
  const Outline::Loop square = turned(oblong(5, 5, 11, 11), 25);
  const auto distance_from_square = [](const Point& point) {
    const auto [x, y] = turned({{point[0], point[1]}}, -25)[0];
    const double u = std::abs(x - 8 * mm) - 3 * mm;
    const double v = std::abs(y - 8 * mm) - 3 * mm;
    return u > 0 && v > 0 ? std::hypot(u, v) : std::max(u, v);
  };
  const YeeGrid grid(prism_scene());
  std::mt19937 random(5);
  const auto draw = [&](double most) { return most * static_cast<double>(random() % 100'000) / 100'000; };
  for (const bool is_hole : {false, true}) {
    for (const double slope : {1.0, -1.0}) {
      const Outline outline = is_hole ? Outline{oblong(-9, -9, 25, 25), {square}} : Outline{square};
      const auto solid = make_solid(Prism{{outline}, 2 * mm, 6 * mm, 45 * slope}, grid, true);
      // It is negative inside the prism, and zero on its surface.
      const auto level = [&](const Point& point) {
        const double wall = (is_hole ? -1 : 1) * distance_from_square(point) + slope * (point[2] - 2 * mm);
        return std::max(wall, std::abs(point[2] - 4 * mm) - 2 * mm);
      };
      int ends = 0;
      for (u32 i = 0; i < 6000; ++i) {
        Point point{draw(16 * mm), draw(16 * mm), 2.01 * mm + draw(3.98 * mm)};
        const u32 axis = i % 3;
        const Segment segment{point, axis, {point[axis] - draw(3 * mm), point[axis] + draw(3 * mm)}};
        std::vector<Span> spans;
        if (intersects(solid->bounds, segment.box())) solid->add_spans(segment, spans);
        const auto holds = [&](const Span& span) {
          return span.range.from <= point[axis] && point[axis] <= span.range.to;
        };
        ASSERT_EQ(std::ranges::any_of(spans, holds), level(point) < 0) << i;
        for (const Span& span : spans) {
          for (const double end : {span.range.from, span.range.to}) {
            if (end < segment.range.from || end > segment.range.to) continue;
            point[axis] = end;
            ASSERT_NEAR(level(point), 0, 1e-10 * mm) << i;
            ++ends;
          }
        }
      }
      EXPECT_GT(ends, 300);
    }
  }
}

TEST(Prisms, AGuideThatEndsOnAFaceRunsOnThroughIt) {
  const Mesh endless = frustum(oblong(-50, 4.3, 50, 11.4), 1.7 * mm, oblong(-50, 5.3, 50, 10.4), 5.7 * mm);
  for (const Boundary boundary : {Boundary::pml, Boundary::periodic}) {
    Scene scene = prism_scene();
    scene.faces[0].fill({boundary, 4});
    const Numbers right = probed(scene, {{.geometry = endless, .material = prism_glass, .wrap = false}});
    for (const double beyond : {0.0, 0.3}) {
      const Prism guide{{{oblong(-beyond, 4.3, 16 + beyond, 11.4)}}, 1.7 * mm, 5.7 * mm, one_in_four};
      EXPECT_LT(trace_difference(probed(scene, {{guide, prism_glass}}), right), 1e-5) << beyond;
    }
  }
}

TEST(Prisms, WrapAroundPeriodicFacesWithTheirWalls) {
  Scene scene = prism_scene();
  scene.faces[0].fill({Boundary::periodic});
  for (const double left : {0.0, -2.3}) {
    const Prism ridge{{{oblong(left, 4.3, 6.2, 11.4)}}, 1.7 * mm, 5.7 * mm, one_in_four};
    const Mesh mesh = frustum(oblong(left, 4.3, 6.2, 11.4), 1.7 * mm, oblong(left + 1, 5.3, 5.2, 10.4), 5.7 * mm);
    EXPECT_LT(grid_difference(scene, ridge, mesh), 1e-5) << left;
  }
}

TEST(Prisms, HaveMirrorsButNotAcrossSlantedWalls) {
  Scene scene = prism_scene();
  Prism prism{{{oblong(2, 4.3, 14, 7)}, {oblong(2, 9, 14, 11.7)}}, 2 * mm, 6 * mm, one_in_four};
  const Numbers whole = probed(scene, {{prism, prism_glass}});
  scene.symmetry[1] = Mirror::pmc;
  EXPECT_LT(trace_difference(probed(scene, {{prism, prism_glass}}), whole), 1e-5);
  Prism uneven = prism;
  uneven.outlines.pop_back();
  EXPECT_FAILS(probed(scene, {{uneven, prism_glass}}), "is not symmetric");
  scene.symmetry = {Mirror::none, Mirror::none, Mirror::pec};
  EXPECT_FAILS(probed(scene, {{prism, prism_glass}}), "is not symmetric");
}

TEST(Prisms, ALayoutOfManyEdgesIsItsPolygons) {
  // A slab with 1600 holes, each of 64 edges. No two lie alike on the grid.
  Outline slab{turned(oblong(1, 1, 127, 127), 0.1)};
  std::vector<Shape> polygons{{Polygon{slab.vertices}, prism_glass}};
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 40; ++column) {
      const std::complex center(3.5 + 3.07 * column + 0.011 * row, 3.5 + 3.07 * row + 0.013 * column);
      Outline::Loop& hole = slab.holes.emplace_back();
      for (int i = 0; i < 64; ++i) {
        const std::complex point = mm * (center + std::polar(1.1, i * pi / 32));
        hole.push_back({point.real(), point.imag()});
      }
      polygons.push_back({Polygon{hole}, {}});
    }
  }
  Scene scene = prism_scene(2);
  scene.size = {128 * mm, 128 * mm};
  EXPECT_LT(worst_difference(edges_of(scene, {{Prism{{slab}}, prism_glass}}), edges_of(scene, polygons)), 1e-5);
}

TEST(Prisms, BadOnesAreRefused) {
  const auto lay = [](const Prism& prism) { edges_of(prism_scene(), {{prism, prism_glass}}); };
  const Outline square{oblong(2, 2, 9, 9)};
  EXPECT_FAILS(lay({}), "shapes[0]", "has no outlines");
  EXPECT_FAILS(lay({{{loop_of({{1, 1}, {2, 2}})}}}), "fewer than 3 vertices");
  EXPECT_FAILS(lay({{{loop_of({{1, 1}, {2, 2}, {5, 5}})}}}), "shapes[0]", "no area");
  EXPECT_FAILS(lay({{{oblong(1, 1, NAN, 4)}}}), "the coordinate nan");
  EXPECT_FAILS(lay({{{oblong(1, 1, 1e12, 4)}}}), "over a billion cells");
  EXPECT_FAILS(lay({{square}, 2 * mm, mm}), "must not be the greater");
  EXPECT_FAILS(lay({{square}, mm, 2 * mm, 90}), "the sidewall angle 90");
  EXPECT_FAILS(lay({{square}, mm, infinity, 5}), "needs a bottom and a top");
  Outline star;
  for (int i = 0; i < 4001; ++i) {
    const std::complex point = std::polar(7 * mm, 2 * pi * 2000 * i / 4001);
    star.vertices.push_back({8 * mm + point.real(), 8 * mm + point.imag()});
  }
  EXPECT_FAILS(lay({{star}}), "cross each other over 1000000 times");
}

}  // namespace
}  // namespace weft::fdtd
