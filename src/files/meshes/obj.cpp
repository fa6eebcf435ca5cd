// Wavefront's OBJ files have one statement on each line. Only `v`, a vertex, and `f`, a face, give a mesh its shape.
// `usemtl`, `g` and `o` name the faces that follow, until the next statement of the same kind.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "files/meshes/mesh_formats.hpp"
#include "files/meshes/word_lines.hpp"

namespace weft::formats {
namespace {

/// The next statement without its comment. A backslash at the end of a line joins the next line to it.
Words next_obj_statement(WordLines& lines) {
  Words statement;
  for (Words words; !(words = lines.next()).empty();) {
    const auto comment =
        std::ranges::find_if(words, [](std::string_view word) { return word.find('#') != std::string_view::npos; });
    if (comment != words.end()) {
      *comment = comment->substr(0, comment->find('#'));
      words.erase(comment + 1, words.end());
    }
    const bool goes_on = !words.empty() && words.back().ends_with('\\');
    if (goes_on) words.back().remove_suffix(1);
    std::ranges::remove_copy(words, std::back_inserter(statement), std::string_view());
    if (!goes_on && !statement.empty()) break;
  }
  return statement;
}

/// Four numbers end in a weight, and six or more in a colour.
std::array<double, 3> obj_vertex(const Words& words, const WordLines& lines) {
  if (words.size() < 4) lines.refuse("this vertex has {} coordinates, and needs 3", words.size() - 1);
  const double weight = words.size() == 5 ? lines.number(words[4]) : 1;
  std::array<double, 3> vertex{};
  for (size_t a = 0; a < 3; ++a) {
    vertex[a] = lines.number(words[a + 1]) / weight;
    if (!std::isfinite(vertex[a])) lines.refuse("this vertex has the weight {}, which puts it at infinity", weight);
  }
  return vertex;
}

/// A corner is `vertex/texture/normal`. Vertices count from 1, or backward from the last one so far.
std::uint32_t obj_corner(std::string_view word, size_t vertices, const WordLines& lines) {
  const double number = parse_number(word.substr(0, word.find('/'))).value_or(0);
  const double index = number < 0 ? static_cast<double>(vertices) + number : number - 1;
  if (index < 0 || index > 4e9 || index != std::floor(index))
    lines.refuse("the corner {} names no vertex; the first vertex is 1", in_quotes(word));
  return static_cast<std::uint32_t>(index);
}

/// These are about looks, points and lines, or set up curves.
bool is_shapeless_statement(std::string_view keyword) {
  static const Words keywords = split_words(
      "vt vn vp vc p l s mg mtllib usemap maplib bevel c_interp d_interp lod shadow_obj "
      "trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv sp end con");
  return std::ranges::find(keywords, keyword) != keywords.end();
}

/// Collects the faces that each name stands for.
class ObjNames {
 public:
  /// Takes a statement that comes after so many faces. A `g` lists several groups, but exporters also write one name
  /// with spaces there, so both readings count.
  void begin(const std::string& keyword, std::span<const std::string_view> words, size_t faces) {
    Run& run = runs_[keyword];
    end(run, faces);
    run = {faces, {}};
    if (!words.empty()) run.names.push_back(fmt::format("{}", fmt::join(words, " ")));
    if (keyword == "g" && words.size() > 1) run.names.insert(run.names.end(), words.begin(), words.end());
  }

  /// `starts` has the index of each face's first triangle, and then the number of triangles.
  std::map<std::string, std::vector<TriangleRange>> finish(std::span<const size_t> starts) {
    for (const auto& [keyword, run] : runs_) end(run, starts.size() - 1);
    for (auto& [name, ranges] : faces_) {
      for (TriangleRange& range : ranges) range = {starts[range.first], starts[range.last]};
    }
    return std::move(faces_);
  }

 private:
  struct Run {
    size_t first_face = 0;
    std::vector<std::string> names;
  };

  void end(const Run& run, size_t faces) {
    if (faces == run.first_face) return;
    for (const std::string& name : run.names) {
      std::vector<TriangleRange>& ranges = faces_[name];
      const bool is_repeat = !ranges.empty() && ranges.back().first == run.first_face && ranges.back().last == faces;
      if (!is_repeat) ranges.push_back({run.first_face, faces});
    }
  }

  std::map<std::string, Run> runs_;
  std::map<std::string, std::vector<TriangleRange>> faces_;
};

}  // namespace

Mesh parse_obj(std::string_view bytes, const Path& file) { return parse_obj_with_parts(bytes, file).mesh; }

MeshWithParts parse_obj_with_parts(std::string_view bytes, const Path& file) {
  struct Face {
    size_t line;
    size_t corners;
  };
  WordLines lines(mesh_text(bytes, file), file);
  Mesh mesh;
  ObjNames names;
  std::vector<Face> faces;
  std::vector<std::uint32_t> corners;
  for (Words words; !(words = next_obj_statement(lines)).empty();) {
    const std::string keyword = lower_case(words[0]);
    if (keyword == "v") {
      mesh.vertices.push_back(obj_vertex(words, lines));
    } else if (keyword == "f" || keyword == "fo") {
      if (words.size() < 4 && trimmed(lines.rest()).empty()) lines.refuse("the file is cut off within a face");
      for (const std::string_view word : std::span(words).subspan(1))
        corners.push_back(obj_corner(word, mesh.vertices.size(), lines));
      faces.push_back({lines.line(), words.size() - 1});
    } else if (keyword == "usemtl" || keyword == "g" || keyword == "o") {
      names.begin(keyword, std::span(words).subspan(1), faces.size());
    } else if (keyword == "surf") {
      lines.refuse("this is a free-form surface; export it as polygons");
    } else if (!is_shapeless_statement(keyword) && words.size() > 2 &&
               parse_number(words[2].substr(0, words[2].find('/')))) {
      // Exporters add statements of their own, but one with numbers may be a vertex or a face with a slip in it.
      lines.refuse("{} is not a statement of OBJ's, such as v or f", in_quotes(words[0]));
    }
  }

  // A face may name vertices that come after it.
  std::span<const std::uint32_t> rest = corners;
  std::vector<size_t> starts{0};
  for (const Face& face : faces) {
    for (const std::uint32_t corner : rest.first(face.corners)) {
      if (corner >= mesh.vertices.size())
        refuse_input(place_in(file, face.line), "this face names vertex {}, and the file has {}", corner + 1,
                     mesh.vertices.size());
    }
    add_polygon(mesh, rest.first(face.corners), file);
    rest = rest.subspan(face.corners);
    starts.push_back(mesh.triangles.size());
  }
  return {std::move(mesh), names.finish(starts)};
}

}  // namespace weft::formats
