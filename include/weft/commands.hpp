#pragma once

#include <weft/buffer.hpp>
#include <weft/detail/recording.hpp>

namespace weft {

/// A size on up to three axes: `n`, `{width, height}`, `{x, y, z}` or a vector. Each axis is below 2^32.
struct Grid {
  template <std::integral X, std::integral Y = u32, std::integral Z = u32>
  Grid(X x, Y y = 1, Z z = 1) : size(axis(x), axis(y), axis(z)) {}
  Grid(vec2u xy) : size(xy, 1) {}
  Grid(vec3u xyz) : size(xyz) {}

  vec3u size;

 private:
  static u32 axis(std::integral auto value) {
    return detail::to_axis(detail::checked_size(value, "a dispatch's size"));
  }
};

/// The bindings of a dispatch: a struct with the member names of the kernel's layout, in the same order. Give a value
/// for a `Uniform` or a `Constant`, and a buffer or a view for a `Storage` or a `MutStorage`. A `Uniform` also
/// takes a view of one element. If the two functions of a `Render` have different layouts, it has two such structs,
/// `vertex` and `fragment`.
template <class Kernel>
using Bindings = typename detail::BindingsOf<Kernel>::Type;

/// Ends a `Commands::time` scope when it is destroyed.
class [[nodiscard]] TimedScope {
 public:
  TimedScope(const TimedScope&) = delete;
  TimedScope& operator=(const TimedScope&) = delete;
  ~TimedScope();

 private:
  friend class Commands;
  TimedScope(detail::RecorderRef recorder, std::string_view name);

  detail::RecorderRef recorder_;
  std::uint64_t id_;
};

/// Ends a `Commands::only_if` scope when it is destroyed.
class [[nodiscard]] ConditionalScope {
 public:
  ConditionalScope(const ConditionalScope&) = delete;
  ConditionalScope& operator=(const ConditionalScope&) = delete;
  ~ConditionalScope();

 private:
  friend class Commands;
  ConditionalScope(detail::RecorderRef recorder, const View<u32>& flag);

  detail::RecorderRef recorder_;
};

/// A list of work that `Commands::finish` has made, to run any number of times. Copies share it, and so may threads.
class Recording {
 public:
  Device device() const;

  /// Starts the work as `Commands::submit` would. Each run has the values that were recorded, and the elements and the
  /// counts that the buffers hold by then. A `Readback` from the list gives the elements of the latest run.
  void replay() const;

 private:
  friend class Commands;
  explicit Recording(std::shared_ptr<detail::KeptList> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::KeptList> state_;
};

/// When a list compiles the kernels that are new to its device.
enum class Compiling {
  at_dispatch,  ///< One by one. A kernel that the device cannot run makes its dispatch throw.
  together,     ///< On all cores, in `submit`, `finish` or `compile`. That call then throws in its place.
};

/// A list of work for one device. Nothing runs before `submit`; then each command sees all that came before it.
///
/// Values are copied when they are recorded, and buffers are kept alive. A call that throws records nothing. Views in
/// one call may share a buffer, but none may overlap a view that is written. One thread at a time may use a list.
class Commands {
 public:
  explicit Commands(const Device& device, Compiling compiling = Compiling::at_dispatch);
  Commands(Commands&&) noexcept = default;
  Commands& operator=(Commands&&) noexcept = default;

  Device device() const;

  /// At least `threads` invocations, in whole workgroups: the kernel guards its range. A grid may have up to 65,535²
  /// workgroups, on any axes.
  template <class Kernel>
  void dispatch_threads(Kernel kernel, const Bindings<Kernel>& bindings, Grid threads) {
    dispatch(kernel, bindings, {Unit::threads, threads.size});
  }

  /// So many whole workgroups, within the same limit. A grid with no extent runs nothing, here and above.
  template <class Kernel>
  void dispatch_groups(Kernel kernel, const Bindings<Kernel>& bindings, Grid groups) {
    dispatch(kernel, bindings, {Unit::groups, groups.size});
  }

  /// As many workgroups on x, y and z as the three elements of `groups` say when the dispatch starts. The kernel may
  /// write to them.
  template <class Kernel>
  void dispatch_indirect(Kernel kernel, const Bindings<Kernel>& bindings, const View<u32>& groups) {
    dispatch(kernel, bindings, {Unit::indirect, {}, &detail::raw(groups)});
  }

  /// Enough workgroups on x to cover `items`, whose count may be on the device.
  template <class Kernel, class T>
  void dispatch_over(Kernel kernel, const Bindings<Kernel>& bindings, const View<T>& items,
                     u32 items_per_group = Kernel::workgroup_size.x) {
    dispatch(kernel, bindings, {Unit::items, {items_per_group, 1, 1}, &detail::raw(items)});
  }

  /// Draws with a `Render` into what the targets hold already. The device must support `Feature::drawing`.
  template <class Functions>
  void draw(Functions /*render*/, const Bindings<Functions>& bindings, const RenderTargets& targets,
            const DrawOptions& options = {}) {
    record_draw<Functions>(bindings, targets, options, nullptr);
  }

  /// The one element of `arguments` says what to draw when the draw starts. It is cut down to the indices, and to the
  /// vertices and the instances, that the draw has.
  template <class Functions, class Arguments>
    requires std::same_as<Arguments, DrawArguments> || std::same_as<Arguments, IndexedDrawArguments>
  void draw_indirect(Functions /*render*/, const Bindings<Functions>& bindings, const RenderTargets& targets,
                     const View<Arguments>& arguments, const DrawOptions& options = {}) {
    record_draw<Functions>(bindings, targets, options, &detail::raw(arguments));
  }

  /// Replaces all elements of `view` at this point of the list.
  template <class T, RangeOf<T> Range>
  void write(const View<T>& view, const Range& values) {
    detail::record_write(state_, detail::raw(view), detail::bytes_of(values));
  }

  /// The elements of `view` at this point of the list.
  template <class T>
  Readback<T> read(const View<T>& view) {
    return detail::Internals::make<Readback<T>>(detail::record_read(state_, detail::raw(view)));
  }

  /// Memory from the device's pool, for this list alone. Its elements are unspecified at first and after `submit`.
  /// Let it go once its last use is recorded, and later commands reuse it.
  template <class T>
  Buffer<T> scratch(std::size_t count) {
    return detail::Internals::make<Buffer<T>>(detail::take_scratch(state_, count, sizeof(T)));
  }

  /// Times what is recorded while the result lives, for `Device::timings`. Scopes may nest.
  TimedScope time(std::string_view name) { return {state_, name}; }

  /// What is recorded while the result lives, reads aside, is skipped if the one element of `flag` is 0 when its turn
  /// comes. Each command costs at most one more small dispatch. Scopes may nest.
  ConditionalScope only_if(const View<u32>& flag) { return {state_, flag}; }

  /// Starts the work and empties the list, also if it throws. A GPU runs it in the background; `host` and `checked`
  /// have finished when it returns.
  void submit();

  /// Empties the list into a recording, and runs nothing. Replays are not checked or bound again, and on `cuda` they
  /// are launches of a CUDA graph.
  [[nodiscard]] Recording finish();

  /// Compiles the list's kernels ahead of their first use, and empties it. It runs nothing.
  void compile();

 private:
  friend struct detail::Internals;
  using Unit = detail::Extent::Unit;

  explicit Commands(detail::RecorderRef state) : state_(std::move(state)) {}

  template <class Kernel>
  void dispatch(Kernel /*kernel*/, const Bindings<Kernel>& bindings, const detail::Extent& extent) {
    arguments_.clear();
    bindings.weft_collect(arguments_);
    detail::record_dispatch(state_, detail::Compiled<Kernel>::info, arguments_, extent);
  }

  template <class Functions>
  void record_draw(const Bindings<Functions>& bindings, const RenderTargets& targets, const DrawOptions& options,
                   const detail::RawView* indirect) {
    detail::StageArguments vertex{detail::Compiled<typename Functions::Vertex>::info};
    detail::StageArguments fragment{detail::Compiled<typename Functions::Fragment>::info};
    if constexpr (detail::BindingsOf<Functions>::is_shared) {
      bindings.weft_collect(vertex.arguments);
      fragment.arguments = vertex.arguments;
    } else {
      bindings.vertex.weft_collect(vertex.arguments);
      bindings.fragment.weft_collect(fragment.arguments);
    }
    detail::record_draw(state_, vertex, fragment, targets, options, indirect);
  }

  detail::RecorderRef state_;
  detail::ArgumentList arguments_;  ///< Kept for its capacity.
};

}  // namespace weft
