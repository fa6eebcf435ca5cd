#include "scenes/gltf/document.hpp"

#include <tiny_gltf.h>
#include <uriparser/Uri.h>

#include <nlohmann/json.hpp>
#include <set>

#include "files/arrays.hpp"
#include "files/input_file.hpp"

namespace weft::formats {

GltfDocument::GltfDocument(Path file) : file_(std::move(file)), json_(std::make_unique<nlohmann::json>()) {
  const std::string bytes = read_bytes(file_);
  try {
    *json_ = nlohmann::json::parse(bytes.starts_with("glTF") ? split_chunks(bytes) : as_text(bytes, file_));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse_input(file_.string(), "this cannot be read as glTF: {}",
                 valid_utf8(message.substr(message.find(' ') + 1, 300)));
  }
  const Property version = root()["asset"]["version"];
  if (!version.text().starts_with("2.")) version.refuse("this is {}, and Weft reads glTF 2", in_quotes(version.text()));
  if (const Property least = root()["asset"]["minVersion"]; least && least.text() != "2.0")
    least.refuse("the file needs glTF {}, and Weft reads 2.0", in_quotes(least.text()));
}

GltfDocument::~GltfDocument() = default;

/// After "glTF", its version and its length, a `.glb` file has chunks. Each has its length, its type and its bytes.
std::string_view GltfDocument::split_chunks(std::string_view bytes) {
  const auto take = [&](size_t size) {
    if (size > bytes.size()) refuse_input(file_.string(), "the file is cut off");
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const auto take_count = [&] { return static_cast<size_t>(stored_number<std::uint32_t>(&take(4).front(), false)); };
  take(4);
  if (const size_t version = take_count(); version != 2)
    refuse_input(file_.string(), "this is a binary glTF file of version {}, and Weft reads 2", version);
  constexpr size_t header_bytes = 12;
  bytes = take(std::max(take_count(), header_bytes) - header_bytes);

  const size_t json_size = take_count();
  if (take(4) != "JSON") refuse_input(file_.string(), "the file is damaged: its first chunk is not JSON");
  const std::string_view json = take(json_size);
  if (bytes.size() >= 8) {
    const size_t size = take_count();
    if (take(4).starts_with("BIN")) {
      const std::string_view chunk = take(size);
      binary_chunk_.emplace(chunk.begin(), chunk.end());
    }
  }
  return json;
}

Property GltfDocument::root() const { return {json_.get(), file_.string() + '#'}; }

std::string GltfDocument::name_of(size_t index) const {
  const Property name = node(index)["name"];
  return name.is_text() && !name.text().empty() ? name.text() : fmt::format("node_{}", index);
}

Path GltfDocument::file_at(const Property& uri) const {
  std::string name = uri.text();
  name.resize(static_cast<size_t>(uriUnescapeInPlaceA(name.data()) - name.data()));
  if (name.find('\0') != std::string::npos) uri.refuse("this must be the name of a file");
  return file_.parent_path() / name;
}

std::vector<Path> GltfDocument::files() const {
  std::vector<Path> files{file_};
  for (const char* list : {"buffers", "images"}) {
    for (const Property& each : root()[list].list()) {
      if (!each["uri"] || each["uri"].text().starts_with("data:")) continue;
      const Path file = file_at(each["uri"]);
      if (std::error_code missing; std::filesystem::is_regular_file(file, missing)) files.push_back(file);
    }
  }
  return files;
}

std::vector<unsigned char> GltfDocument::load(const Property& buffer) const {
  const Property uri = buffer["uri"];
  std::vector<unsigned char> bytes;
  if (uri.text().starts_with("data:")) {
    std::string media_type;
    if (!tinygltf::DecodeDataURI(&bytes, media_type, uri.text(), 0, false))
      uri.refuse("this must be 'data:application/octet-stream;base64,' and then the bytes");
  } else {
    require_file(file_at(uri), uri.place());
    const std::string contents = read_bytes(file_at(uri));
    bytes.assign(contents.begin(), contents.end());
  }
  return bytes;
}

std::span<const unsigned char> GltfDocument::buffer(const Property& index) const {
  const Property buffer = root()["buffers"].at(index);
  const bool is_chunk = binary_chunk_ && !buffer["uri"] && index.whole_number() == 0;
  if (!is_chunk && !buffers_.contains(buffer.place())) buffers_.emplace(buffer.place(), load(buffer));
  const std::vector<unsigned char>& bytes = is_chunk ? *binary_chunk_ : buffers_.at(buffer.place());
  const size_t size = buffer["byteLength"].whole_number();
  if (bytes.size() < size) buffer.refuse("this buffer is cut off: it has {} of its {} bytes", bytes.size(), size);
  return std::span(bytes).first(size);
}

std::vector<unsigned char> GltfDocument::image_bytes(const Property& image) const {
  if (image["uri"]) return load(image);
  const Property view = root()["bufferViews"].at(image["bufferView"]);
  const std::span<const unsigned char> all = buffer(view["buffer"]);
  const size_t start = view["byteOffset"].whole_number(0);
  const size_t length = view["byteLength"].whole_number();
  if (start + length > all.size()) view.refuse("this runs past the end of its buffer");
  const std::span<const unsigned char> own = all.subspan(start, length);
  return {own.begin(), own.end()};
}

std::vector<GltfDocument::Visit> GltfDocument::descend(std::vector<Visit> visits) const {
  std::set<size_t> seen;
  for (size_t i = 0; i < visits.size(); ++i) {
    const Visit visit = visits[i];
    if (!seen.insert(visit.node).second) node(visit.node).refuse("this node has two parents, or lies below itself");
    for (const Property& child : node(visit.node)["children"].list()) {
      const size_t index = node_index(child);
      visits.push_back({index, visit.node, visit.frame * NodeFrame::of(node(index))});
    }
  }
  return visits;
}

std::vector<GltfDocument::Visit> GltfDocument::all_nodes() const {
  std::vector<bool> is_child(root()["nodes"].size());
  for (size_t i = 0; i < is_child.size(); ++i) {
    for (const Property& child : node(i)["children"].list()) is_child[node_index(child)] = true;
  }
  std::vector<Visit> roots;
  for (size_t i = 0; i < is_child.size(); ++i) {
    if (!is_child[i]) roots.push_back({i, {}, NodeFrame::of(node(i))});
  }
  return descend(std::move(roots));
}

std::vector<GltfDocument::Visit> GltfDocument::scene() const {
  const Property scenes = root()["scenes"];
  if (scenes.size() == 0) return all_nodes();
  std::set<size_t> listed;
  for (const Property& index : (root()["scene"] ? scenes.at(root()["scene"]) : scenes.item(0))["nodes"].list())
    listed.insert(node_index(index));
  std::vector<Visit> roots;
  for (const size_t index : listed) roots.push_back({index, {}, NodeFrame::of(node(index))});
  return descend(std::move(roots));
}

const NodeFrame& GltfDocument::frame_in_world(size_t index) const {
  if (frames_in_world_.empty()) {
    for (const Visit& visit : all_nodes()) frames_in_world_.emplace(visit.node, visit.frame);
  }
  if (!frames_in_world_.contains(index)) node(index).refuse("this node, or one above it, lies below itself");
  return frames_in_world_.at(index);
}

}  // namespace weft::formats
