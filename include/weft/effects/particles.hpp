#pragma once

#include <map>
#include <weft/buffer.hpp>
#include <weft/effects/expr.hpp>

namespace weft::effects {

/// An effect's living particles on its device, in the order of their ids, with an array for each attribute. The arrays
/// stay where they are for as long as the effect does, and their length is on the device.
class Particles {
 public:
  template <class T>
  using Stored = std::conditional_t<std::same_as<T, vec3f>, packed_vec3f, T>;

  struct Array {
    std::string type;  ///< Such as "vec3f".
    View<u32> words;   ///< With room for the effect's capacity.
  };

  /// To read, or to bind in your own kernel, which may change all but `id` and `instance`. A particle dies in the step
  /// in which its `age` reaches its `lifetime`. Throws if the attribute is not stored, or has another type.
  template <class T>
  View<Stored<T>> operator[](const Attribute<T>& attribute) const {
    return words(attribute.text, type_name<T>()).template as<Stored<T>>().first(count_);
  }

  /// The attributes that are stored, by name.
  const std::map<std::string, Array>& arrays() const { return arrays_; }

  /// One element.
  const View<u32>& count() const { return count_; }

 private:
  friend class Pool;
  Particles(std::map<std::string, Array> arrays, View<u32> count)
      : arrays_(std::move(arrays)), count_(std::move(count)) {}

  const View<u32>& words(const std::string& name, const std::string& type) const;

  std::map<std::string, Array> arrays_;
  View<u32> count_;
};

}  // namespace weft::effects
