#include "scenes.hpp"

namespace weft::python {
namespace {

using formats::SceneSource;
using formats::SceneValue;
using std::filesystem::path;

class SceneValueReader {
 public:
  /// Python has bounded the depth.
  SceneValue read(nb::handle value) {
    if (nb::isinstance<nb::tuple>(value)) {
      SceneValue table = read(value[1]);
      table.place = bytes_of(value[0]);
      return table;
    }
    if (nb::isinstance<nb::dict>(value)) {
      SceneValue::Table table;
      for (const auto [key, member] : nb::borrow<nb::dict>(value))
        table.members.emplace_back(read(member)).key = bytes_of(key);
      return {std::move(table)};
    }
    if (nb::isinstance<nb::list>(value)) {
      SceneValue::List list;
      for (const nb::handle item : value) list.items.push_back(read(item));
      return {std::move(list)};
    }
    if (nb::isinstance<nb::bytes>(value)) return {array(nb::borrow<nb::bytes>(value))};
    if (nb::isinstance<nb::bool_>(value)) return {nb::cast<bool>(value)};
    if (nb::isinstance<nb::str>(value)) return {bytes_of(value)};
    return {nb::cast<double>(value)};
  }

 private:
  /// Python keeps the bytes of a file's name that are not UTF-8 as surrogates.
  static std::string bytes_of(nb::handle text) {
    const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
    if (!bytes.is_valid()) throw nb::python_error();
    return {bytes.c_str(), bytes.size()};
  }

  /// Parts that share an array in Python share it here too.
  SceneValue::Array array(const nb::bytes& bytes) {
    std::shared_ptr<const std::string>& known = arrays_[bytes.ptr()];
    if (!known) known = std::make_shared<const std::string>(bytes.c_str(), bytes.size());
    return {known};
  }

  std::map<const PyObject*, std::shared_ptr<const std::string>> arrays_;
};

/// A table becomes a tuple of its title, its place and a `dict`.
nb::object plain_value(const SceneValue& value) {
  if (const auto* table = std::get_if<SceneValue::Table>(&value.data)) {
    nb::dict members;
    for (const SceneValue& member : table->members) members[text_of(member.key)] = plain_value(member);
    return nb::make_tuple(table->title, text_of(value.place), members);
  }
  if (const auto* list = std::get_if<SceneValue::List>(&value.data)) {
    nb::list items;
    for (const SceneValue& item : list->items) items.append(plain_value(item));
    return items;
  }
  if (const auto* text = std::get_if<std::string>(&value.data))
    return nb::steal(PyUnicode_DecodeUTF8(text->data(), std::ssize(*text), "surrogateescape"));
  if (const auto* flag = std::get_if<bool>(&value.data)) return nb::bool_(*flag);
  return nb::float_(std::get<double>(value.data));
}

void save_source(const SceneSource& source, const path& file) {
  const ReleasedGil released;
  if (const auto* scene = std::get_if<SceneValue>(&source.scene)) return formats::write_scene(*scene, file);
  formats::write_gprmax_model(std::get<path>(source.scene), file, source.options);
}

}  // namespace

SceneValue scene_value_of(nb::handle value) { return SceneValueReader().read(value); }

void bind_scenes(nb::module_& module) {
  nb::class_<SceneSource>(module, "Source")
      .def_static("of_scene", [](nb::handle scene,
                                 std::size_t traces) { return SceneSource{scene_value_of(scene), {.traces = traces}}; })
      .def_static("of_file",
                  [](const path& file, const std::vector<std::string>& overrides, std::size_t traces) {
                    return SceneSource{file, {.overrides = overrides, .traces = traces}};
                  })
      .def("save", &save_source);
  module.def("check_keys", [](nb::handle scene) {
    const SceneValue value = scene_value_of(scene);
    without_gil([&] { formats::check_keys(value); });
  });
  module.def("read_scene", [](const path& file, const std::vector<std::string>& overrides) {
    return plain_value(without_gil([&] { return formats::read_scene(file, {.overrides = overrides}); }));
  });
  module.def("check_file", [](const path& file, const std::vector<std::string>& overrides) {
    without_gil([&] { formats::Job::open(file, {.overrides = overrides}); });
  });
}

}  // namespace weft::python
