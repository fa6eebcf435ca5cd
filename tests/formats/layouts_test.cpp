// GDSII files, read and written, and the tracing of densities.
#include "files/gds/library.hpp"
#include "formats/formats_test.hpp"
#include "formats/gds_bytes.hpp"

namespace weft::formats {
namespace {

namespace stream = test::gds;
using fdtd::pi;
using testing::DoubleNear;
using testing::Pointwise;

double signed_area(const Outline::Loop& loop) {
  double twice = 0;
  for (size_t i = 0; i < loop.size(); ++i)
    twice += loop[i][0] * loop[(i + 1) % loop.size()][1] - loop[i][1] * loop[(i + 1) % loop.size()][0];
  return twice / 2;
}

/// The outlines must not overlap.
double area_of(const std::vector<Outline>& outlines) {
  double area = 0;
  for (const Outline& outline : outlines) {
    area += std::abs(signed_area(outline.vertices));
    for (const Outline::Loop& hole : outline.holes) area -= std::abs(signed_area(hole));
  }
  return area;
}

/// Returns the left, the bottom, the right and the top.
Numbers sides_of(const Outline& outline) {
  Numbers sides{infinity, infinity, -infinity, -infinity};
  for (const auto& [x, y] : outline.vertices)
    sides = {std::min(sides[0], x), std::min(sides[1], y), std::max(sides[2], x), std::max(sides[3], y)};
  return sides;
}

Outline::Loop circle_of(double x, double y, double radius, int edges) {
  Outline::Loop loop;
  for (int i = 0; i < edges; ++i)
    loop.push_back({x + radius * std::cos(2 * pi * i / edges), y + radius * std::sin(2 * pi * i / edges)});
  return loop;
}

class Layouts : public InFolder {
 protected:
  std::vector<Outline> read(const std::string& cells, std::string_view name = {}, GdsLayer layer = {}) const {
    return read_gds(write("a.gds", stream::library(cells)), layer, name);
  }

  Outline only(const std::string& elements, const std::string& other_cells = "") const {
    const std::vector<Outline> outlines = read(other_cells + stream::cell("top", elements), "top");
    EXPECT_EQ(outlines.size(), 1);
    return outlines.at(0);
  }

  const std::string leaf = stream::cell("leaf", stream::rectangle(1, 2, 5, 3));
};

TEST_F(Layouts, GiveTheShapesOfOneLayerInMetres) {
  using namespace stream;
  const std::string property = shorts(0x2b, {1}) + name(0x2c, "note");
  const std::string shapes =
      element(0x08, record(0x26, 1, big_endian({1}, 2)) + on_layer() + xy({0, 0, -4, 0, 0, 3, 0, 0}) + property) +
      element(0x2d, shorts(0x0d, {1}) + shorts(0x2e, {0}) + xy({5, 5, 7, 5, 7, 6, 5, 6, 5, 5})) +
      element(0x0c, shorts(0x0d, {1}) + shorts(0x16, {0}) + transform(0, 0) + xy({1, 1}) + name(0x19, "label")) +
      element(0x15, shorts(0x0d, {1}) + shorts(0x2a, {0}) + xy({0, 0, 9, 0, 9, 9})) +
      rectangle(0, 0, 10, 10, on_layer(1, 1)) + rectangle(0, 0, 20, 20, on_layer(40000));
  const Path file = write("a.gds", library(cell("top", shapes), 5e-9) + std::string(1001, '\0'));
  EXPECT_NEAR(area_of(read_gds(file)) / 25e-18, 6 + 2, 1e-12);
  EXPECT_NEAR(area_of(read_gds(file, {1, 1})) / 25e-18, 100, 1e-12);
  EXPECT_NEAR(area_of(read_gds(file, {40000, 0})) / 25e-18, 400, 1e-12);
  EXPECT_FAILS(read_gds(file, {2, 0}), "a.gds", "no shapes on the layer [2, 0]", "[1, 0], [1, 1], [40000, 0]");
}

TEST_F(Layouts, TakeLongRecordsAndSeveralForOnePolygon) {
  stream::Wholes saw;
  for (int x = 0; x < 8191; ++x) saw.insert(saw.end(), {x, 10 + x % 2});
  const Outline outline =
      only(stream::element(0x08, stream::on_layer() + stream::xy(saw) + stream::xy({8190, 0, 0, 0, 0, 10})));
  EXPECT_EQ(outline.vertices.size(), 8193);
  EXPECT_EQ(area_of({outline}), 8190 * 10.5);
}

TEST_F(Layouts, PathsEndAsTheirTypeSays) {
  using namespace stream;
  const Wholes bend{0, 0, 100, 0, 100, 0, 100, 50};
  EXPECT_EQ(area_of({only(path(0, 10, bend))}), 1500);
  EXPECT_NEAR(area_of({only(path(1, 10, bend))}), 1500 + 25 * pi, 0.04);
  EXPECT_THAT(sides_of(only(path(0, 10, bend))), ElementsAre(0, -5, 105, 50));
  EXPECT_THAT(sides_of(only(path(2, -10, bend))), ElementsAre(-5, -5, 105, 55));
  EXPECT_THAT(sides_of(only(path(4, 10, bend, longs(0x30, {7}) + longs(0x31, {-20})))), ElementsAre(-7, -5, 105, 30));
  EXPECT_THAT(sides_of(only(path(4, 10, bend, longs(0x31, {-60})))), ElementsAre(0, -5, 90, 5));
  EXPECT_THAT(sides_of(only(path(0, 10, {0, 0, 100, 0, 40, 0}))), ElementsAre(0, -5, 105, 5));
  EXPECT_THAT(sides_of(only(path(2, 10, {3, 4}))), ElementsAre(-2, -1, 8, 9));
  EXPECT_NEAR(area_of({only(path(1, 10, {3, 4}))}), 25 * pi, 0.04);
  EXPECT_FAILS(only(path(3, 10, bend)), "a path has the type 3");
  EXPECT_FAILS(only(path(0, 0, bend)), "only shapes with no area");

  const auto tripled = [&](int width) {
    return sides_of(only(sref("line", 0, 0, transform(0, 3)), cell("line", path(2, width, {0, 0, 10, 0}))));
  };
  EXPECT_THAT(tripled(6), ElementsAre(-9, -9, 39, 9));
  EXPECT_THAT(tripled(-6), ElementsAre(-3, -3, 33, 3));
}

TEST_F(Layouts, ReferencesReflectThenMagnifyThenTurn) {
  using namespace stream;
  EXPECT_THAT(sides_of(only(sref("leaf", 10, 20), leaf)), ElementsAre(11, 22, 15, 23));
  EXPECT_THAT(sides_of(only(sref("leaf", 10, 20, transform(reflected, 2, 90)), leaf)), ElementsAre(14, 22, 16, 30));
  EXPECT_THAT(only(sref("leaf", 0, 0, transform(0, 1, -30)), leaf).vertices[0],
              Pointwise(DoubleNear(1e-14), {std::sqrt(0.75) + 1, std::sqrt(3.0) - 0.5}));
  const auto nested = [&](int flags) {
    return sides_of(only(sref("middle", 100, 0, transform(reflected, 2, 180)),
                         leaf + cell("middle", sref("leaf", 10, 0, transform(flags, 3, 90)))));
  };
  EXPECT_THAT(nested(0), ElementsAre(92, 6, 98, 30));
  EXPECT_THAT(nested(absolute_magnification), ElementsAre(86, 3, 89, 15));
  EXPECT_THAT(only(sref("middle", 0, 0, transform(0, 1, 90)),
                   leaf + cell("middle", sref("leaf", 10, 0, transform(absolute_angle))))
                  .vertices[0],
              ElementsAre(1, 12));
}

TEST_F(Layouts, AnArraysStepsAreNotTurnedWithItsCell) {
  using namespace stream;
  std::vector<Numbers> corners;
  for (const Outline& each : read(cell("top", aref("leaf", 3, 2, {7, 0, 37, 3, 7, -40}, transform(0, 1, 90))) + leaf))
    corners.push_back({each.vertices[0][0], each.vertices[0][1]});
  EXPECT_EQ(corners, (std::vector<Numbers>{{5, 1}, {15, 2}, {25, 3}, {5, -19}, {15, -18}, {25, -17}}));
}

TEST_F(Layouts, TheCellIsTheOneTopCellOrIsNamed) {
  using namespace stream;
  const std::string cells = leaf + cell("top", sref("leaf") + sref("leaf", 9));
  EXPECT_EQ(read(cell("$$$CONTEXT_INFO$$$", sref("top") + sref("leaf")) + cells).size(), 2);
  EXPECT_EQ(read(cells, "leaf").size(), 1);
  EXPECT_FAILS(read(cells, "TOP"), "has no cell 'TOP'. It has 'top', 'leaf'");
  EXPECT_FAILS(read(cells + cell("other", "")), "2 top cells", "'other', 'top'");
  EXPECT_FAILS(read(cells + leaf), "two cells named 'leaf'");
  EXPECT_FAILS(read(cell("top", sref("lost"))), "places the cell 'lost', which is not in the file");
  EXPECT_FAILS(read(""), "has no cells");
}

TEST_F(Layouts, ACutOffOrDamagedFileIsRefused) {
  using namespace stream;
  const std::string whole = varied_library();
  EXPECT_EQ(read_gds(write("a.gds", whole)).size(), 15);
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_FAILS(gds::parse_layout(whole.substr(0, size), {}, {}, "a.gds"), "a.gds", "is cut off") << size;
  EXPECT_FAILS(read_gds(write("a.gds", "")), "is empty");
  EXPECT_FAILS(read_gds(write("a.gds", "HEADER 600")), "is not GDSII");
  EXPECT_FAILS(read_gds(write("a.gds", "%SEMI-OASIS\r\n")), "is OASIS");
  EXPECT_FAILS(read_gds(write("a.gds", library(leaf, 0))), "the database unit is 0");
  EXPECT_FAILS(only(std::string(4, '\0')), "at byte 98", "a length of 0 bytes");
  EXPECT_FAILS(only(record(0x08) + rectangle(0, 0, 1, 1)), "has no ENDEL");
  EXPECT_FAILS(only(element(0x08, on_layer() + xy({0, 0, 1}))), "too short");
  EXPECT_FAILS(only(element(0x08, on_layer())), "no layer or no points");
  EXPECT_FAILS(only(aref("leaf", 0, 2, {0, 0, 1, 0, 0, 1}), leaf), "no columns");
  EXPECT_FAILS(only(aref("leaf", 2, 2, {0, 0}), leaf), "has 1 points, and must have 3");
  EXPECT_FAILS(only(sref("leaf", 0, 0, transform(0, -1)), leaf), "the magnification -1");
  EXPECT_FAILS(only(sref("leaf", 0, 0, transform(0, 1e70)), leaf), "check the units");
}

TEST_F(Layouts, LoopsAndBombsAreRefused) {
  using namespace stream;
  EXPECT_FAILS(read(cell("a", sref("a"))), "the cell 'a' places itself");
  EXPECT_FAILS(read(leaf + cell("a", sref("b")) + cell("b", sref("c")) + cell("c", sref("b")), "leaf"),
               "a loop of cells that place each other: 'b', 'c'");
  EXPECT_FAILS(only(aref("leaf", 32767, 32767, {0, 0, 0, 0, 0, 0}), leaf), "5368381445 vertices", "limit is 5000000");
  const auto chain = [](int length, int copies, const std::string& last) {
    std::string cells = cell("0", last);
    for (int i = 1; i <= length; ++i)
      cells += cell(std::to_string(i), aref(std::to_string(i - 1), copies, 1, Wholes(6)));
    return cells;
  };
  EXPECT_FAILS(read(chain(200, 2, rectangle(0, 0, 1, 1))), "the cell '20'", "the limit is");
  EXPECT_FAILS(read(chain(5000, 1, rectangle(0, 0, 1, 1))), "over 256 deep");
  // What lies on other layers is never expanded.
  only(sref("200") + rectangle(0, 0, 1, 1), chain(200, 2, rectangle(0, 0, 1, 1, on_layer(2))));
}

TEST_F(Layouts, AreWrittenWithNoHolesAndInSmallPolygons) {
  std::vector<Outline> outlines{{circle_of(0, 0, 2e-3, 30000)}, {circle_of(5e-3, 0, 1e-3, 7)}};
  for (int i = 0; i < 30; ++i) outlines[0].holes.push_back(circle_of(1e-4 * (i - 15), 2e-4 * (i % 5), 4e-5, 40));
  const auto round_to_grid = [](Outline::Loop& loop) {
    for (auto& vertex : loop) vertex = {std::round(vertex[0] * 1e9) / 1e9, std::round(vertex[1] * 1e9) / 1e9};
  };
  for (Outline& outline : outlines) {
    round_to_grid(outline.vertices);
    std::ranges::for_each(outline.holes, round_to_grid);
  }
  const Path file = folder / "b.gds";
  write_gds(file, outlines, {7, 3}, "odd");
  const std::vector<Outline> pieces = read_gds(file, {7, 3}, "odd");
  // A cut rounds its ends by up to half a nanometre, on edges of up to 6 µm. A hole has 5e-9 m².
  EXPECT_NEAR(area_of(pieces), area_of(outlines), 1e-13);
  for (const Outline& piece : pieces) EXPECT_LE(piece.vertices.size(), 4094);

  const std::vector<Outline> square{{{{0, 0}, {4e-9, 0}, {4e-9, 4e-9}, {0, 4e-9}}}};
  write_gds(file, square);
  EXPECT_THAT(read_bytes(file), HasSubstr(stream::real_bytes(1e-9) + stream::big_endian({28, 0x0502}, 2)));
  EXPECT_FAILS(write_gds(file, square, {}, "two words"), "the cell's name");
  EXPECT_FAILS(write_gds(file, square, {}, "a", 1e-6), "nothing to write");
  EXPECT_FAILS(write_gds(file, std::array{Outline{circle_of(0, 0, 3, 5)}}), "reaches only 2.15 m");
  EXPECT_EQ(read_gds(file).size(), 1);
}

TEST(Tracing, FindsOutlinesWithinASmallPartOfAPixel) {
  // The density is above a half within the radius 3, and between 9 and 15.
  Numbers values;
  for (int y = 0; y < 80; ++y) {
    for (int x = 0; x < 40; ++x)
      values.push_back(0.5 + 0.5 * std::cos(std::min(std::hypot(x + 0.5 - 20.3, y / 2.0 + 0.25 - 19), 18.0) * pi / 6));
  }
  const std::vector<Outline> outlines = trace_outlines({values, {40, 80}, {-20.3, -19}, {19.7, 21}});
  ASSERT_EQ(outlines.size(), 2);
  ASSERT_EQ(outlines[0].holes.size(), 1);
  EXPECT_TRUE(outlines[1].holes.empty());
  for (const auto& [loop, radius] :
       {std::pair(outlines[0].vertices, 15), {outlines[0].holes[0], 9}, {outlines[1].vertices, 3}}) {
    for (const auto& [x, y] : loop) EXPECT_NEAR(std::hypot(x, y), radius, 0.05);
  }
}

TEST(Tracing, ReachesTheSidesAndDecidesSaddles) {
  const auto traced = [](const Numbers& values, size_t columns, double threshold = 0.5) {
    return trace_outlines({values, {columns, values.size() / columns}, {0, 0}, {2, 2}}, threshold);
  };
  EXPECT_EQ(area_of(traced({1}, 1)), 4);
  EXPECT_THAT(sides_of(traced({0, 1}, 2, 0.25).at(0)), ElementsAre(0.75, 0, 2, 2));
  EXPECT_THAT(sides_of(traced({1, 0}, 1).at(0)), ElementsAre(0, 0, 2, 1));
  EXPECT_EQ(traced({1, 0, 0, 1}, 2, 0.4).size(), 1);
  EXPECT_EQ(traced({1, 0, 0, 1}, 2, 0.6).size(), 2);
  EXPECT_TRUE(traced({0, 0, 0, 0, 0.5, 0, 0, 0, 0}, 3).empty());
  EXPECT_FAILS(traced({0, 1, NAN, 1}, 2), "nan at [0, 1]");
  EXPECT_FAILS(traced({0, 1, 1}, 2), "3 values for 2 x 1");
  EXPECT_FAILS(trace_outlines({Numbers{1}, {1, 1}, {0, 1}, {1, 1}}), "from 1 to 1 m on y");
}

TEST_F(Layouts, NoiseAndItsNegativeAreWrittenToFillTheirBox) {
  std::mt19937 random(3);
  Numbers values(60 * 50);
  for (double& value : values) value = static_cast<double>(random() % 1000) / 999;
  double area = 0;
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<Outline> outlines = trace_outlines({values, {60, 50}, {0, 0}, {60e-4, 50e-4}}, 0.3 + 0.4 * pass);
    write_gds(folder / "noise.gds", outlines);
    area += area_of(read_gds(folder / "noise.gds"));
    for (double& value : values) value = 1 - value;
  }
  EXPECT_NEAR(area, 3000e-8, 1e-11);
}

TEST_F(Layouts, AreShapesOfAScene) {
  write("a.gds",
        stream::library(leaf + stream::cell("other", stream::rectangle(0, 0, 3, 3, stream::on_layer(2, 5))), 1e-3));
  const std::string scene = small_toml + "[[fdtd.shapes]]\nmaterial = 'glass'\n";
  const std::string layout = scene + "type = 'gds'\nfile = 'a.gds'\nposition = ['10.3 mm', '7 mm']\n";
  run("box.toml", scene + "type = 'box'\nx = ['10.3 mm', '13.3 mm']\ny = ['7 mm', '10 mm']");
  const Numbers of_box = csv("trace.csv").columns.back().values;
  std::filesystem::remove_all(out);
  run("gds.toml", layout + "cell_name = 'other'\nlayer = [2, 5]");
  EXPECT_LT(worst_difference(csv("trace.csv").columns.back().values, of_box), 1e-6 * peak(of_box));
  EXPECT_THAT(refusal("gds.toml", layout), HasSubstr("gds.toml:22: a.gds: the layout has 2 top cells"));
  EXPECT_THAT(refusal("gds.toml", layout + "sidewall_angle = 5"), HasSubstr("3D"));

  const fdtd::Scene solid = read_fdtd_scene(write("solid.toml", R"(format = 1
run.duration = "1 ns"
[fdtd]
size = [0.01, 0.01, 0.01]
cell = 0.001
sources = [{ type = "point", component = "Ez", position = [0, 0, 0], waveform = { type = "sine", frequency = 1e9 } }]
shapes = [{ type = "gds", material = "pec", file = "a.gds", cell_name = "leaf", position = [0, 0.001, 0.002], from = 0.001, to = 0.003, sidewall_angle = "0.1 rad" }]
)"));
  const auto& prism = std::get<fdtd::Prism>(solid.shapes[0].geometry);
  EXPECT_THAT(sides_of(prism.outlines.at(0)), Pointwise(DoubleNear(1e-15), {1e-3, 3e-3, 5e-3, 4e-3}));
  EXPECT_THAT((Numbers{prism.from, prism.to, prism.sidewall_angle}),
              Pointwise(DoubleNear(1e-14), {3e-3, 5e-3, 18 / pi}));
}

TEST(ExampleLayout, IsACouplerOfTwoStrips) {
  const std::vector<Outline> strips = read_gds(Path(WEFT_SOURCE_DIR) / "examples/fdtd/coupler.gds", {1, 0}, "coupler");
  ASSERT_EQ(strips.size(), 2);
  EXPECT_THAT(sides_of(strips[0]), Pointwise(DoubleNear(1e-15), {0.0, 0.075e-6, 16e-6, 1.25e-6}));
  EXPECT_THAT(sides_of(strips[1]), Pointwise(DoubleNear(1e-15), {0.0, -1.25e-6, 16e-6, -0.075e-6}));
}

}  // namespace
}  // namespace weft::formats
