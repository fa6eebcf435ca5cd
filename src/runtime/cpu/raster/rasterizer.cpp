// Primitives are assembled in batches. Threads first share out a batch's vertices, and then bands of rows, in each of
// which the primitives are drawn in their order.
#include "runtime/cpu/raster/rasterizer.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "runtime/cpu/cpu_backend.hpp"
#include "runtime/cpu/raster/triangle_scanner.hpp"

namespace weft::detail {
namespace {

/// A batch's triangles then stay in a core's cache.
constexpr std::size_t primitives_in_a_batch = 2048;
constexpr u32 rows_in_a_band = 16;

IndexedDrawArguments arguments_of(const Draw& draw) {
  if (!draw.record.buffer) return {draw.vertices, draw.instances};
  std::array<u32, 5> words{};
  std::memcpy(words.data(), cpu_address(slice_of(draw.record)), draw.record.bytes());
  if (!draw.is_indexed()) std::swap(words[3], words[4]);
  return std::bit_cast<IndexedDrawArguments>(words);
}

class Rasterizer {
 public:
  Rasterizer(const Draw& draw, std::span<const HostBinding> bindings, StageRunner& vertex, StageRunner& fragment,
             const ShareOut& share_out)
      : draw_(draw),
        bindings_(bindings),
        vertex_(vertex),
        fragment_(fragment),
        share_out_(share_out),
        module_(draw.vertex.pipeline->kernel->module),
        corners_(has_faces(draw.options.topology)                     ? 3
                 : draw.options.topology == PrimitiveTopology::points ? 1
                                                                      : 2),
        merger_(draw) {}

  void run() {
    const IndexedDrawArguments arguments = arguments_of(draw_);
    for (u32 i = 0; i < arguments.instance_count && arguments.index_count != 0; ++i)
      assemble(arguments, arguments.first_instance + i);
    draw_batch();
  }

 private:
  /// Returns nothing for the index that starts a new strip.
  std::optional<u32> vertex_at(u32 position, i32 base_vertex) const {
    if (!draw_.is_indexed()) return position;
    const RawView& indices = *draw_.options.indices.view;
    u32 index = 0;
    std::memcpy(&index, cpu_address(slice_of(indices)) + position * indices.element_bytes, indices.element_bytes);
    if (is_strip(draw_.options.topology) && index == (indices.element_bytes == 2 ? 0xffff : ~0U)) return std::nullopt;
    index += static_cast<u32>(base_vertex);
    for (const u32 binding : draw_.vertex_buffers) {
      if (index < bindings_[binding].size) continue;
      fail("index {} of '{}' names vertex {}, and binding '{}' has {} elements", position, draw_.name, index,
           module_.bindings[binding]->name, bindings_[binding].size);
    }
    return index;
  }

  void assemble(const IndexedDrawArguments& arguments, u32 instance) {
    const bool is_a_strip = is_strip(draw_.options.topology);
    std::array<u32, 3> latest{};
    u32 in_a_row = 0;
    for (u32 i = 0; i < arguments.index_count; ++i) {
      const std::optional<u32> vertex = vertex_at(arguments.first_index + i, arguments.base_vertex);
      in_a_row = vertex ? in_a_row + 1 : 0;
      latest = {latest[1], latest[2], vertex.value_or(0)};
      if (in_a_row < corners_) continue;
      // Every second triangle of a strip is turned over, so that all face one way.
      const bool is_turned = corners_ == 3 && in_a_row % 2 == 0;
      std::array<u32, 3> primitive{};
      for (u32 corner = 0; corner < 3; ++corner) {
        const u32 own = is_turned && corner != 0 ? 3 - corner : corner;
        primitive[corner] = place_in_batch({latest[std::min(3 - corners_ + own, 2U)], instance});
      }
      primitives_.push_back(primitive);
      if (!is_a_strip) in_a_row = 0;
      if (primitives_.size() == primitives_in_a_batch) draw_batch();
    }
  }

  /// A vertex that was used a short while ago is shaded only once.
  u32 place_in_batch(vec2u vertex_and_instance) {
    u32& place = recent_[vertex_and_instance.x % recent_.size()];
    if (place >= vertices_.size() || vertices_[place] != vertex_and_instance) {
      place = static_cast<u32>(vertices_.size());
      vertices_.push_back(vertex_and_instance);
    }
    return place;
  }

  void shade_vertices() {
    const std::size_t ports = module_.outputs.size();
    shaded_.resize(vertices_.size() * ports);
    share_out_(static_cast<u32>(vertices_.size()), [&](u32 first, u32 end) {
      ir::StageInvocation invocation;
      for (u32 i = first; i < end; ++i) {
        invocation.vertex_index = vertices_[i].x;
        invocation.instance_index = vertices_[i].y;
        vertex_.run(std::span(&invocation, 1));
        std::copy_n(invocation.outputs.begin(), ports, &shaded_[i * ports]);
      }
    });
  }

  void draw_batch() {
    if (primitives_.empty()) return;
    shade_vertices();
    triangles_.clear();
    for (const std::array<u32, 3>& primitive : primitives_) {
      std::array<vec4f, 3> positions;
      for (u32 i = 0; i < corners_; ++i)
        positions[i] = std::bit_cast<vec4f>(shaded_[primitive[i] * module_.outputs.size()]);
      set_up_primitive(draw_, std::span(positions).first(corners_), primitive, triangles_);
    }
    share_out_((draw_.pass.size.y + rows_in_a_band - 1) / rows_in_a_band, [&](u32 first, u32 end) {
      TriangleScanner scanner(draw_, merger_, fragment_, shaded_);
      const i64 top = i64{first} * rows_in_a_band;
      const i64 below = i64{end} * rows_in_a_band;
      for (const ScreenTriangle& triangle : triangles_) {
        if (triangle.top < below && triangle.bottom >= top) scanner.draw(triangle, top, below);
      }
    });
    primitives_.clear();
    vertices_.clear();
  }

  const Draw& draw_;
  std::span<const HostBinding> bindings_;
  StageRunner& vertex_;
  StageRunner& fragment_;
  const ShareOut& share_out_;
  const ir::Module& module_;
  u32 corners_;
  OutputMerger merger_;

  std::array<u32, 512> recent_{};
  std::vector<vec2u> vertices_;
  std::vector<std::array<u32, 3>> primitives_;
  std::vector<vec4u> shaded_;
  std::vector<ScreenTriangle> triangles_;
};

}  // namespace

void rasterize(const Draw& draw, std::span<const HostBinding> bindings, StageRunner& vertex, StageRunner& fragment,
               const ShareOut& share_out) {
  Rasterizer(draw, bindings, vertex, fragment, share_out).run();
}

}  // namespace weft::detail
