// What a generated header tells the runtime about its kernels.
#pragma once

#include <optional>
#include <vector>
#include <weft/buffer.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/bindings.hpp>
#include <weft/kernel/vector.hpp>

#define WEFT_LAYOUT_DIFFERS "this compiler lays the type out differently from weftc: check packing options and macros"

namespace weft::detail {

struct HostBinding {
  void* data;
  u32 size;
  u64 bytes = 0;
};

struct HostLaunch {
  const HostBinding* bindings;
  vec3u groups;
  u32 subgroup_size;
  u32 vector_bits;  ///< The widest vectors in whose lanes the kernel may run.

  /// Workgroups are counted with x running fastest.
  vec3u group_at(u32 number) const {
    return {number % groups.x, number / groups.x % groups.y, number / groups.x / groups.y};
  }

  void advance(vec3u& group) const {
    if (++group.x < groups.x) return;
    group.x = 0;
    if (++group.y < groups.y) return;
    group.y = 0;
    ++group.z;
  }
};

/// One call of a vertex or a fragment function.
struct HostStageCall {
  static constexpr std::size_t most_bytes = 1024;  ///< Of the varyings, and of the result.

  const HostBinding* bindings;
  u32 vertex_index;
  u32 instance_index;
  vec4f position;
  bool is_front_facing;
  const std::byte* varyings;
  std::byte* result;
};

/// What the generated headers of a program say about one kernel or one layout. The linker takes two types of one name
/// for the same type, and silently keeps the code of either. It merges this record too, which shows that they differ.
struct Definition {
  const char* name = nullptr;
  const char* header = nullptr;
  std::uint64_t digest = 0;
  const char* other_header = nullptr;  ///< A header that gives the name another meaning.

  /// Each generated header calls this when the program starts.
  bool add(const char* its_name, const char* its_header, std::uint64_t its_digest) noexcept {
    if (header == nullptr) *this = {its_name, its_header, its_digest};
    if (its_digest != digest) other_header = its_header;
    return true;
  }
};

template <class KernelOrLayout>
inline constinit Definition definition_of{};

struct OwnedKernel;

struct KernelInfo {
  const char* ir;
  /// Runs the workgroups from `first` up to `end`, counted with x running fastest.
  void (*run_on_host)(const HostLaunch& launch, u32 first, u32 end);
  /// A hash of `ir`. A library that is unloaded and loaded again may have another kernel at the same address.
  std::uint64_t digest = 0;
  /// The definitions of the kernel and of its layouts.
  std::span<const Definition* const> definitions{};
  /// What holds this, if the kernel was made at run time.
  const OwnedKernel* owner = nullptr;
  /// A stage of a `Render` has this in place of `run_on_host`.
  void (*run_stage)(const HostStageCall& call) = nullptr;
};

/// A generated header gives this a `KernelInfo info` for each `Compute` type, and for each stage of a `Render`.
template <class Kernel>
struct Compiled {
  static_assert(sizeof(Kernel) == 0,
                "include the header that weftc generates for this kernel: \"name.weft.hpp\". If the kernel is a "
                "template, instantiate it in its header, as with `inline constexpr auto scatter_32 = scatter<32>;`");
};

struct RawTexture;

/// What a view is for, where that is more than a storage binding.
enum class ArgumentUse { plain, uniform_view, texels, per_vertex, per_instance };

/// A view, or the bytes of a value. A texture's value is its traits.
struct RawArgument {
  const RawView* view;
  std::span<const std::byte> value;
  ArgumentUse use = ArgumentUse::plain;
  const RawTexture* texture = nullptr;
};
using ArgumentList = std::vector<RawArgument>;

/// What the host passes for a layout, or for one member of it. A generated header specialises it for each layout, as a
/// struct with the same member names. No member has a default, so a missing one is a compile error.
template <class Layout>
struct Arguments {
  static_assert(sizeof(Layout) == 0, "include the header that weftc generates for this kernel: \"name.weft.hpp\"");
};

template <class T>
struct Arguments<Uniform<T>> {
  Arguments(const T& given) : value(given) {}

  template <std::same_as<T> Given>
  Arguments(const View<Given>& given) : value(std::bit_cast<T>(std::array<std::byte, sizeof(T)>{})), view(raw(given)) {}

  void weft_collect(ArgumentList& list) const {
    list.push_back(view ? RawArgument{&*view, {}, ArgumentUse::uniform_view}
                        : RawArgument{nullptr, std::as_bytes(std::span(&value, 1))});
  }
  static Uniform<T> weft_bind(const HostBinding*& next) { return Uniform<T>(static_cast<const T*>(next++->data)); }

  T value;
  std::optional<RawView> view{};
};

template <class T>
struct Arguments<Constant<T>> {
  using Word = std::conditional_t<std::same_as<T, bool>, u32, T>;

  Arguments(T given) : value(static_cast<Word>(given)) {}

  void weft_collect(ArgumentList& list) const { list.push_back({nullptr, std::as_bytes(std::span(&value, 1))}); }
  static Constant<T> weft_bind(const HostBinding*& next) {
    return Constant<T>(static_cast<T>(*static_cast<const Word*>(next++->data)));
  }

  Word value;
};

template <class Binding, ArgumentUse Use = ArgumentUse::plain, class T = typename Binding::value_type>
struct ViewArgument {
  template <class Given>
    requires std::same_as<Given, T> || std::same_as<Atomic<Given>, T>
  ViewArgument(const View<Given>& given) : view(Internals::state(given)) {}

  void weft_collect(ArgumentList& list) const { list.push_back({&view, {}, Use}); }

  static Binding weft_bind(const HostBinding*& next) {
    const HostBinding& bound = *next++;
    return {static_cast<T*>(bound.data), bound.size};
  }

  RawView view;
};

template <class T>
struct Arguments<Storage<T>> : ViewArgument<Storage<T>> {
  using ViewArgument<Storage<T>>::ViewArgument;
};

template <class T>
struct Arguments<MutStorage<T>> : ViewArgument<MutStorage<T>> {
  using ViewArgument<MutStorage<T>>::ViewArgument;
};

}  // namespace weft::detail
