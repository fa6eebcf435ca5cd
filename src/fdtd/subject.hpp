// How errors and notes name the shape, source or monitor that they are about.
#pragma once

#include <fmt/format.h>

#include <weft/fdtd/scene.hpp>

#include "base/fail.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

/// A member of a scene, for messages.
struct Subject {
  std::string place;  ///< It is the member's path, such as `sources[2]`.
  std::string words;  ///< It is the member's name in a sentence, such as "the source 'feed'".

  static Subject of(std::string_view list, size_t index, std::string_view kind, std::string_view name) {
    return {fmt::format("{}[{}]", list, index),
            name.empty() ? fmt::format("the {}", kind) : fmt::format("the {} '{}'", kind, name)};
  }

  /// Throws an `InputError` whose message is `words` followed by the formatted text.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(place, "{} {}", words, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline Subject subject_of(const Source& source, size_t index) {
  return Subject::of("sources", index, "source", std::visit([](const auto& each) { return each.name; }, source));
}

inline Subject subject_of(const Monitor& monitor, size_t index) {
  return Subject::of("monitors", index, "monitor", name_of(monitor));
}

inline Subject subject_of(const Port& port, size_t index) {
  return Subject::of("ports", index, "port", port_name(port));
}

inline Subject subject_of(const LumpedElement& element, size_t index) {
  return Subject::of("elements", index, "element", element.name);
}

}  // namespace weft::fdtd
