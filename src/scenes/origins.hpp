#pragma once

#include <map>

#include "files/text.hpp"

namespace weft::formats {

/// An error in such a file has its own place.
inline constexpr std::string_view checkpoint_extension = ".checkpoint";

/// Where in a file each member of a scene, such as `sources[2]`, came from.
class Origins {
 public:
  /// `whole` is the place of what has none of its own.
  explicit Origins(std::string whole) : whole_(std::move(whole)) {}

  void set(const std::string& member, const std::string& place) { places_[member] = place; }
  void set(std::string_view list, size_t index, const std::string& place) {
    set(fmt::format("{}[{}]", list, index), place);
  }

  const std::string& place_of(const std::string& member) const {
    const auto found = places_.find(member);
    return found == places_.end() ? whole_ : found->second;
  }

  /// Returns the error at its place in the file.
  InputError located(const InputError& error) const {
    if (error.place().find(checkpoint_extension) != std::string::npos) return error;
    return {place_of(error.place()), error.problem()};
  }

  /// Runs `work`, and moves any `InputError` from it to its place in the file.
  template <std::invocable Work>
  auto located(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      throw located(error);
    }
  }

 private:
  std::string whole_;
  std::map<std::string, std::string> places_;
};

}  // namespace weft::formats
