// Shows a running field: one component on the plane of a 2D scene, or on the three middle planes of a 3D one.
#include <weft/render.hpp>

#include "scenes/fdtd/field_picture.hpp"
#include "scenes/fdtd/lattice_files.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

/// The field and the outlines have at most this many samples on each side of a plane.
constexpr size_t max_plane_samples = 640;
constexpr Color backdrop{226, 229, 234};

/// A plane through the middle, across `axis`.
class CutPlane {
 public:
  CutPlane(const fdtd::PreparedScene& prepared, const fdtd::Plan& plan, size_t normal) : axis(normal) {
    const fdtd::Scene& scene = prepared.scene();
    region_.box = {{}, scene.size};
    region_.box.min[axis] = region_.box.max[axis] = scene.size[axis] / 2;
    fdtd::Lattice points{region_.box.min, plan.cell, {1, 1, 1}};
    for (const size_t a : {across(), up()}) {
      region_.stride[a] = plan.cells[a] / max_plane_samples + 1;
      points.size[a] = max_plane_samples;
      points.step[a] = scene.size[a] / max_plane_samples;
      points.origin[a] = points.step[a] / 2;
    }
    outlined_ = points;
    regions_ = regions_of(fdtd::map_materials(prepared, points, true));
  }

  size_t across() const { return (axis + 1) % 3; }
  size_t up() const { return (axis + 2) % 3; }

  void read(fdtd::Simulation& simulation, const std::vector<fdtd::Component>& components) {
    frames = simulation.fields(components, region_);
  }

  /// `width` is the size of a pixel at that point.
  Color color_at(const fdtd::Point& point, double width, size_t component, double level) const {
    const std::array neighbours{neighbours_of(across(), point[across()]), neighbours_of(up(), point[up()])};
    double value = 0;
    for (const auto& [column, across_weight] : neighbours[0]) {
      for (const auto& [row, up_weight] : neighbours[1])
        value += across_weight * up_weight * frames.field(0, component)[offset_in(frames.lattice, column, row)];
    }
    const std::uint32_t region = regions_[nearest_in(outlined_, point)];
    const Color color = region == 0 ? metal_color : formats::color_at(Colormap::diverging, 0.5 + 0.5 * value / level);
    for (const size_t a : {across(), up()}) {
      fdtd::Point beside = point;
      beside[a] += width;
      if (regions_[nearest_in(outlined_, beside)] != region) return mixed(color, black, 0.7);
    }
    return color;
  }

  size_t axis;
  fdtd::Frames frames;

 private:
  /// Returns the two samples around a coordinate, with their weights in the linear interpolation there.
  std::array<std::pair<size_t, double>, 2> neighbours_of(size_t a, double coordinate) const {
    const fdtd::Lattice& lattice = frames.lattice;
    const size_t own = cell_at(lattice, a, coordinate);
    const double offset = coordinate - lattice.coordinate(a, own);
    const size_t other = offset < 0 ? std::max<size_t>(own, 1) - 1 : std::min(own + 1, lattice.size[a] - 1);
    const double share = other == own ? 0 : offset / (lattice.coordinate(a, other) - lattice.coordinate(a, own));
    return {{{own, 1 - share}, {other, share}}};
  }

  size_t offset_in(const fdtd::Lattice& lattice, size_t column, size_t row) const {
    fdtd::Index at{};
    at[across()] = column;
    at[up()] = row;
    return at[0] + lattice.size[0] * (at[1] + lattice.size[1] * at[2]);
  }

  size_t nearest_in(const fdtd::Lattice& lattice, const fdtd::Point& point) const {
    return offset_in(lattice, cell_at(lattice, across(), point[across()]), cell_at(lattice, up(), point[up()]));
  }

  fdtd::Region region_;
  fdtd::Lattice outlined_;
  std::vector<std::uint32_t> regions_;
};

class FdtdPlayer : public Player {
 public:
  FdtdPlayer(const Device& device, fdtd::PreparedScene scene)
      : device_(device), prepared_(std::move(scene)), scene_(prepared_.scene()) {
    prepared_.set_monitors({});
    simulation_ = std::make_unique<fdtd::Simulation>(device_, prepared_);
    const bool is_flat = scene_.dimensions() == 2;
    for (size_t axis = is_flat ? 2 : 0; axis < 3; ++axis) planes_.emplace_back(prepared_, simulation_->plan(), axis);
    // The first component of a 2D scene is the one along z.
    if (is_flat) components_ = {scene_.components().front()};
  }

  void take_steps(std::uint64_t count) override { simulation_->take_steps(count); }

  void restart() override {
    simulation_ = std::make_unique<fdtd::Simulation>(device_, prepared_);
    peaks_ = {};
  }

  std::uint64_t steps() const override { return simulation_->steps(); }
  double time() const override { return static_cast<double>(steps()) * simulation_->plan().time_step; }

  /// Light crosses the domain in about three seconds.
  double pace() const override {
    const fdtd::Plan& plan = simulation_->plan();
    auto cells = static_cast<double>(std::ranges::max(plan.cells));
    // On a graded grid, a step takes light across a part of the smallest cell.
    for (size_t a = 0; !scene_.refine.empty() && a < scene_.dimensions(); ++a)
      cells = std::max(cells, unit() / plan.cell[a]);
    return 0.5 * cells;
  }

  std::string contents() override { return fmt::format("{} within ±{:.2g}", to_string(components_[shown_]), level_); }

  render::Picture draw(vec2u size, const Orbit& orbit, bool /*is_draft*/) override {
    read_fields();
    const render::PinholeCamera pinhole =
        render::pinhole_camera(orbited(camera_for(size), orbit), {.width = size.x, .height = size.y});
    render::Picture picture{size.x, size.y};
    picture.pixels.reserve(size_t{size.x} * size.y);
    for (u32 y = 0; y < size.y; ++y) {
      for (u32 x = 0; x < size.x; ++x) {
        const auto [red, green, blue] = color_along(pinhole, pinhole.ray_through(vec2f(x, y) + 0.5F));
        picture.pixels.push_back(std::bit_cast<u32>(std::array<std::uint8_t, 4>{red, green, blue, 255}));
      }
    }
    return picture;
  }

 private:
  /// The strongest component so far is shown. Its scale follows the field down to a hundredth of its peak.
  void read_fields() {
    std::array<double, 3> levels{};
    for (CutPlane& plane : planes_) {
      plane.read(*simulation_, components_);
      for (size_t c = 0; c < components_.size(); ++c)
        levels[c] = std::max(levels[c], bright_level(plane.frames.field(0, c)));
    }
    for (size_t c = 0; c < 3; ++c) peaks_[c] = std::max(peaks_[c], levels[c]);
    shown_ = static_cast<size_t>(std::ranges::max_element(peaks_) - peaks_.begin());
    level_ = std::max(levels[shown_], peaks_[shown_] / 100);
  }

  /// The domain is seen about its centre, with its longest side as 1.
  double unit() const { return std::ranges::max(scene_.size); }
  vec3f half() const { return vec3f(scene_.size[0] / unit(), scene_.size[1] / unit(), scene_.size[2] / unit()) / 2; }

  render::Camera camera_for(vec2u size) const {
    const f32 aspect = static_cast<f32>(size.x) / static_cast<f32>(size.y);
    const f32 slope = 0.84F * tan(render::Camera().field_of_view / 2);
    if (planes_.size() == 1) return {.position = {0, 0, max(half().y, half().x / aspect) / slope}};
    return {.position = length(half()) / slope / min(aspect, 1.0F) * normalize(vec3f(1, -1.4F, 0.9F)), .up = {0, 0, 1}};
  }

  Color color_along(const render::PinholeCamera& pinhole, vec3f ray) const {
    const CutPlane* nearest = nullptr;
    f32 depth = 1e30F;
    for (const CutPlane& plane : planes_) {
      const f32 at = -pinhole.eye[plane.axis] / ray[plane.axis];
      const vec3f beyond = abs(pinhole.eye + at * ray) - half();
      if (!(at > 0 && at < depth && beyond[plane.across()] <= 0 && beyond[plane.up()] <= 0)) continue;
      nearest = &plane;
      depth = at;
    }
    if (nearest == nullptr) return backdrop;
    const vec3f at = pinhole.eye + depth * ray + half();
    const Color color = nearest->color_at({at.x * unit(), at.y * unit(), at.z * unit()},
                                          1.3 * unit() * depth / pinhole.focal_length, shown_, std::max(level_, 1e-30));
    // Each plane has a shade of its own, so that they can be told apart.
    return mixed(color, black, 0.07 * static_cast<double>(2 - nearest->axis));
  }

  Device device_;
  fdtd::PreparedScene prepared_;
  const fdtd::Scene& scene_;
  std::unique_ptr<fdtd::Simulation> simulation_;
  std::vector<CutPlane> planes_;
  std::vector<fdtd::Component> components_{fdtd::Component::ex, fdtd::Component::ey, fdtd::Component::ez};
  std::array<double, 3> peaks_{};
  size_t shown_ = 0;
  double level_ = 0;
};

}  // namespace

std::unique_ptr<Player> play_fdtd(const Device& device, fdtd::PreparedScene scene) {
  return std::make_unique<FdtdPlayer>(device, std::move(scene));
}

}  // namespace weft::formats
