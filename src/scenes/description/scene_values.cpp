#include "scenes/description/scene_values.hpp"

#include <set>

#include "base/checksum.hpp"
#include "base/contract.hpp"
#include "base/files.hpp"
#include "base/overloaded.hpp"
#include "scenes/description/description.hpp"
#include "scenes/description/entry_arrays.hpp"

namespace weft::formats {
namespace {

Entry nested_entry(const SceneValue& value, const std::string& key, const Entry& holder, size_t depth) {
  Entry entry{Entry::Date(), key,
              value.place.empty() ? holder.origin : std::make_shared<const std::string>(value.place)};
  if (depth > deepest_nesting) entry.refuse("is nested more than {} deep", deepest_nesting);
  const auto of_list = [&](const SceneValue::List& list) -> Entry::Data {
    Entry::List made;
    made.items.reserve(list.items.size());
    for (const SceneValue& item : list.items) made.items.push_back(nested_entry(item, key, entry, depth + 1));
    return made;
  };
  const auto of_table = [&](const SceneValue::Table& table) -> Entry::Data {
    Entry::Table made;
    std::set<std::string_view> keys;
    for (const SceneValue& member : table.members) {
      made.members.push_back(nested_entry(member, member.key, entry, depth + 1));
      if (!keys.insert(member.key).second) made.members.back().refuse("is given twice");
    }
    return made;
  };
  const auto of_array = [&](const SceneValue::Array& array) -> Entry::Data {
    if (!array.npy) entry.refuse("is an array with no bytes");
    return Entry::Array{array.npy};
  };
  entry.data =
      std::visit(Overloaded{[](bool flag) -> Entry::Data { return flag; },
                            [](double number) -> Entry::Data { return Entry::Number{number}; },
                            [](const std::string& text) -> Entry::Data { return text; }, of_array, of_list, of_table},
                 value.data);
  return entry;
}

void store_each_array(Entry& entry, const Path& scene_file, std::map<const std::string*, Path>& stored) {
  if (auto* list = std::get_if<Entry::List>(&entry.data)) {
    for (Entry& item : list->items) store_each_array(item, scene_file, stored);
  } else if (auto* table = std::get_if<Entry::Table>(&entry.data)) {
    for (Entry& member : table->members) store_each_array(member, scene_file, stored);
  } else if (const auto* array = std::get_if<Entry::Array>(&entry.data)) {
    Path& file = stored[array->npy.get()];
    if (file.empty()) {
      file = scene_file.parent_path() / fmt::format("{}_{}_{:016x}.npy", scene_file.stem().string(), entry.key,
                                                    detail::checksum_of(std::as_bytes(std::span(*array->npy))));
      detail::replace_file(file, *array->npy);
    }
    entry.data = file;
  }
}

}  // namespace

Entry entry_of(const SceneValue& value) {
  return nested_entry(value, value.key, {.origin = std::make_shared<const std::string>("the scene")}, 0);
}

Entry root_of(const SceneValue& scene) {
  Entry root = entry_of(scene);
  if (!root.has("format")) root.insert("format").data = Entry::Number{scene_format};
  return root;
}

SceneValue value_of(const Entry& entry) {
  using Data = decltype(SceneValue::data);
  const auto of_list = [](const Entry::List& list) -> Data {
    SceneValue::List made;
    for (const Entry& item : list.items) made.items.emplace_back(value_of(item)).key.clear();
    return made;
  };
  const auto of_table = [](const Entry::Table& table) -> Data {
    SceneValue::Table made{{}, std::string(table.keys != nullptr ? table.keys->title : "")};
    for (const Entry& member : table.members) made.members.push_back(value_of(member));
    return made;
  };
  return {std::visit(Overloaded{[](Entry::Date) -> Data { internal_error("a date has passed the check of a scene"); },
                                [](bool flag) -> Data { return flag; },
                                [](const Entry::Number& number) {
                                  return number.spelling.empty() ? Data(number.value) : Data(number.spelling);
                                },
                                [](const std::string& text) -> Data { return text; },
                                [](const Entry::Choice& choice) -> Data { return std::string(choice.word); },
                                [](const Path& file) -> Data { return std::filesystem::absolute(file).string(); },
                                [](const Entry::Array& array) -> Data { return SceneValue::Array{array.npy}; }, of_list,
                                of_table},
                     entry.data),
          entry.key, entry.is_table() && entry.origin ? entry.place() : ""};
}

void store_arrays(Entry& entry, const Path& scene_file) {
  // The entries give their arrays up, so the copy keeps those at their addresses.
  const Entry copy = entry;
  std::map<const std::string*, Path> stored;
  store_each_array(entry, scene_file, stored);
}

}  // namespace weft::formats
