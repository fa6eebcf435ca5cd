#include "base/contract.hpp"
#include "scenes/gprmax/fractal_box.hpp"
#include "scenes/gprmax/geometry_objects.hpp"
#include "scenes/gprmax/sector.hpp"
#include "scenes/gprmax/triangle.hpp"

namespace weft::formats::gprmax {
namespace {

/// A triangle or a sector can be this many cells long. The limit bounds its outline, which has four corners for each
/// row.
constexpr std::int64_t max_outline_length = 100'000;

class GeometryReader {
 public:
  explicit GeometryReader(Model& model)
      : model_(model),
        grid_(model.grid),
        materials_(model.commands.all, {{fdtd::pec}, {model.scene.background}}),
        fractal_boxes_(model, materials_) {}

  const Materials& materials() const { return materials_; }

  void read(const Command& command) {
    if (command.name == "edge" || command.name == "plate" || command.name == "box") read_corners(command);
    if (command.name == "triangle") read_triangle(command);
    if (command.name == "sphere") {
      command.require_words({5, 6, 7}, "x y z radius material [y|n], or three materials");
      add_volume(command, fdtd::Sphere{grid_.scene_point(grid_.cell(command, 0)), radius(command, 3)}, 4);
    }
    if (command.name == "cylinder") {
      command.require_words({8, 9, 10}, "x1 y1 z1 x2 y2 z2 radius material [y|n], or three materials");
      if (grid_.cell(command, 0) == grid_.cell(command, 3)) command.refuse("has both ends at one point of the grid");
      add_volume(command,
                 fdtd::Cylinder{grid_.scene_point(grid_.cell(command, 0)), grid_.scene_point(grid_.cell(command, 3)),
                                radius(command, 6)},
                 7);
    }
    if (command.name == "cylindrical_sector") read_sector(command);
    if (command.name == "fractal_box") add_all(command, fractal_boxes_.read(command));
    if (command.name == "geometry_objects_read") add_all(command, read_geometry_objects(model_, materials_, command));
  }

 private:
  void add_all(const Command& command, std::vector<fdtd::Shape> shapes) {
    for (fdtd::Shape& shape : shapes) add(command, std::move(shape), command.place);
  }

  double radius(const Command& command, size_t word) const {
    const fdtd::Point step = grid_.to_scene_axes(grid_.step);
    if (command.positive(word) < std::hypot(step[0], step[1]) / 2)
      model_.commands.warnings.emplace_back(
          command.place, "this radius is so small that the shape may hold no cell's centre, and so fill no cell");
    return command.positive(word);
  }

  void add(const Command& command, fdtd::Shape shape, const std::string& material_place) {
    std::vector<fdtd::Shape>& shapes = model_.scene.shapes;
    model_.origins.set("shapes", shapes.size(), command.place);
    model_.origins.set(fmt::format("shapes[{}].material", shapes.size()),
                       material_place.empty() ? command.place : material_place);
    shapes.push_back(std::move(shape));
  }

  /// `words` says which word names the material of each of gprMax's axes.
  void add(const Command& command, fdtd::Geometry geometry, const std::array<size_t, 3>& words, bool is_smooth = true) {
    const Materials::Entry& first = materials_.named(command, words[0]);
    fdtd::Shape shape{std::move(geometry), first.material, {}, is_smooth};
    if (words[0] != words[1] || words[1] != words[2]) {
      shape.by_axis = grid_.to_scene_axes(std::array{first.material, materials_.named(command, words[1]).material,
                                                     materials_.named(command, words[2]).material});
    }
    add(command, std::move(shape), first.place);
  }

  void add_volume(const Command& command, fdtd::Geometry geometry, size_t word) {
    const size_t rest = command.words.size() - word;
    if (rest == 3) return add(command, std::move(geometry), {word, word + 1, word + 2});
    add(command, std::move(geometry), {word, word, word}, rest == 1 || command.choice(word + 1, {"y", "n"}) == 0);
  }

  void read_corners(const Command& command) {
    const Words by_flat_axes{"box", "plate", "edge"};
    const auto flat_axes = static_cast<size_t>(std::ranges::find(by_flat_axes, command.name) - by_flat_axes.begin());
    WEFT_EXPECTS(flat_axes < by_flat_axes.size());
    const std::array<std::vector<size_t>, 3> counts{{{7, 8, 9}, {7, 8}, {7}}};
    command.require_words(counts[flat_axes], std::array{"x1 y1 z1 x2 y2 z2 material [y|n], or three materials",
                                                        "x1 y1 z1 x2 y2 z2 material [second material]",
                                                        "x1 y1 z1 x2 y2 z2 material"}[flat_axes]);
    const CellBox cells = read_box(grid_, command, flat_axes);
    const fdtd::Box box{grid_.scene_point(cells.from), grid_.scene_point(cells.to)};
    if (flat_axes == 0) return add_volume(command, box, 6);
    std::array<size_t, 3> words{6, 6, 6};
    size_t last_long_axis = 2;
    while (cells.size()[last_long_axis] == 0) --last_long_axis;
    words[last_long_axis] = command.words.size() - 1;
    add(command, box, words);
  }

  void read_triangle(const Command& command) {
    command.require_words({11, 12, 13}, "three corners, a thickness and a material [y|n], or three materials");
    const std::array cells{grid_.cell_inside(command, 0), grid_.cell_inside(command, 3), grid_.cell_inside(command, 6)};
    size_t normal = 0;
    while (normal < 3 && (cells[0][normal] != cells[1][normal] || cells[1][normal] != cells[2][normal])) ++normal;
    if (normal == 3) command.refuse("must lie in a plane of the grid, with one coordinate the same in all corners");

    const double thickness = rounded(command.not_negative(9) / grid_.step[normal]);
    const std::vector<fdtd::Point> outline =
        model_.is_first_release ? shrunk_triangle(cells) : staircase(command, cells, normal);
    if (outline.empty()) return pass_over(command, 10, "triangle");
    add_volume(command, prism(outline, normal, cells[0], thickness), 10);
  }

  void read_sector(const Command& command) {
    command.require_words({9, 10, 11},
                          "x|y|z center center from to radius start sweep material [y|n], or three materials");
    Sector sector{
        command.choice(0, {"x", "y", "z"}), {}, command.positive(5), command.not_negative(6), command.positive(7)};
    if (sector.start >= 360 || sector.sweep >= 360)
      command.refuse("needs angles below 360 degrees; for a whole turn, use a #cylinder");
    const size_t normal = sector.normal;
    sector.center[normal] = grid_.plane(command, 3, normal);
    for (size_t i = 0; i < 2; ++i) {
      const size_t a = axes_across(normal)[i];
      sector.center[a] = grid_.plane(command, 1 + i, a);
      if (const double cells = 2 * sector.radius / grid_.step[a]; cells > max_outline_length)
        command.refuse("has a circle that is {:g} cells wide on {}, and the most is {}", cells, "xyz"[a],
                       max_outline_length);
    }
    if (grid_.plane(command, 4, normal) < sector.center[normal] || command.number(4) < command.number(3))
      command.refuse("runs downwards on {}; give its lower end first", "xyz"[normal]);
    const double thickness =
        rounded(static_cast<float>(command.number(4) - command.number(3)) / static_cast<float>(grid_.step[normal]));

    const std::vector<std::vector<Cell>> outlines = fill_sector(grid_, sector);
    if (outlines.empty()) pass_over(command, 8, "sector");
    for (const std::vector<Cell>& outline : outlines)
      add_volume(command, prism(scene_points(outline), normal, sector.center, thickness), 8);
  }

  /// Extrudes an outline by `thickness` cells, from the plane of `base`.
  fdtd::Polygon prism(const std::vector<fdtd::Point>& outline, size_t normal, const Cell& base,
                      double thickness) const {
    const size_t axis = grid_.scene_axis(normal);
    const double level = grid_.scene_point(base)[axis];
    fdtd::Polygon polygon{{}, fdtd::Axis(axis), level, level + thickness * grid_.step[normal]};
    const auto [u, v] = axes_across(axis);
    for (const fdtd::Point& corner : outline) polygon.vertices.push_back({corner[u], corner[v]});
    return polygon;
  }

  std::vector<fdtd::Point> scene_points(const std::vector<Cell>& corners) const {
    std::vector<fdtd::Point> points;
    points.reserve(corners.size());
    for (const Cell& corner : corners) points.push_back(grid_.scene_point(corner));
    return points;
  }

  /// Warns of a shape that has no cells. Its material must exist all the same.
  void pass_over(const Command& command, size_t material_word, std::string_view shape) {
    materials_.named(command, material_word);
    model_.commands.warnings.emplace_back(command.place,
                                          fmt::format("this {} holds no cell's centre, and so fills no cell", shape));
  }

  /// The outline of the cells that a triangle fills.
  std::vector<fdtd::Point> staircase(const Command& command, const std::array<Cell, 3>& corners, size_t normal) const {
    for (size_t a = 0; a < 3; ++a) {
      const auto [low, high] = std::ranges::minmax({corners[0][a], corners[1][a], corners[2][a]});
      if (high - low > max_outline_length)
        command.refuse("is {} cells long on {}, and the most is {}", high - low, "xyz"[a], max_outline_length);
    }
    const TriangleCells cells = fill_triangle(grid_, corners, normal);
    if (cells.dropped != 0) {
      model_.commands.warnings.emplace_back(
          command.place,
          fmt::format(
              "gprMax's rounding leaves out {} of the cells whose centres lie on this triangle's sides, and some "
              "builds of gprMax leave out others. If a tip must touch a feed, add a #plate or an #edge there",
              cells.dropped));
    }
    return scene_points(cells.outline);
  }

  /// Returns a triangle that is a little smaller, so that it holds no centre of a cell that lies on its sides.
  std::vector<fdtd::Point> shrunk_triangle(const std::array<Cell, 3>& cells) const {
    std::vector corners{grid_.scene_point(cells[0]), grid_.scene_point(cells[1]), grid_.scene_point(cells[2])};
    for (size_t a = 0; a < 3; ++a) {
      const double middle = (corners[0][a] + corners[1][a] + corners[2][a]) / 3;
      for (fdtd::Point& corner : corners) corner[a] = std::lerp(corner[a], middle, 1e-8);
    }
    return corners;
  }

  Model& model_;
  const ModelGrid& grid_;
  Materials materials_;
  FractalBoxes fractal_boxes_;
};

}  // namespace

void read_geometry(Model& model) {
  GeometryReader reader(model);
  // All that no shape covers is free_space, with any poles that the model has given to that.
  if (const Materials::Entry& free_space = reader.materials().entries[1]; !model.is_first_release) {
    model.scene.background = free_space.material;
    if (!free_space.place.empty()) model.origins.set("background", free_space.place);
  }
  for (const Command& command : model.commands.all) reader.read(command);
  for (const Materials::Entry& entry : reader.materials().entries) model.materials.push_back(entry.material);
}

}  // namespace weft::formats::gprmax
