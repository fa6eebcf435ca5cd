// A kernel in the language of one target, with what the runtime must know to run it.
#pragma once

#include <string>
#include <vector>

#include "ir/module.hpp"

namespace weft::ir {

/// A binding that a shader uses, or one of its overrides.
struct Resource {
  std::string name;  ///< Its name in the source.
  Space space;
  Role role;
  u32 member;                ///< The position in the layout that `role` speaks of.
  u32 slot;                  ///< Its number in WGSL's group 0, which for a fragment shader is group 1.
  TypeRef handle = nullptr;  ///< The type of a texture or a sampler.
  bool is_read = false;      ///< Whether a storage texture is also loaded from.
  bool is_sampled = false;   ///< Whether a texture is used with a sampler.
};

struct Shader {
  std::string source;
  std::string entry;
  std::vector<Resource> resources;
  std::vector<u32> table_words;  ///< The contents of the binding for `Role::tables`.
  u32 workgroup_bytes = 0;
  u32 nesting = 0;  ///< The depth of its statements, as `inlined_nesting_depth` counts it.
  bool uses_f16 = false;
  bool uses_subgroups = false;
  bool uses_64_bits = false;  ///< It is WGSL with scalars of 64 bits, which only naga knows.
  /// Where the kernel first needs doubles, if it does.
  std::optional<std::vector<Location>> first_double{};
};

}  // namespace weft::ir
