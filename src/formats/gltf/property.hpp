#pragma once

#include <nlohmann/json_fwd.hpp>
#include <weft/rigid/pose.hpp>

#include "formats/files/text.hpp"

namespace weft::formats {

/// A value within a glTF extension, which may be missing. Whatever asks for the wrong kind throws an `InputError` at
/// its JSON pointer. It refers to its document.
class Property {
 public:
  Property(const nlohmann::json* value, std::string place) : value_(value), place_(std::move(place)) {}

  explicit operator bool() const { return value_ != nullptr; }
  const std::string& place() const { return place_; }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(place_, format, std::forward<Args>(args)...);
  }

  Property operator[](const std::string& key) const;

  /// None if it is missing.
  std::vector<Property> list() const;

  /// The element of this list that `index` names.
  Property at(const Property& index) const;

  /// Below `count`.
  size_t index(size_t count) const;
  std::string text() const;
  size_t choice(const Words& choices) const;

  /// These give `otherwise` if it is missing.
  f32 number(f32 otherwise) const;
  bool flag(bool otherwise = false) const;
  vec3f vector(vec3f otherwise = {}) const;
  rigid::Quat rotation() const;

 private:
  void require(bool holds, std::string_view wanted) const;

  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace weft::formats
