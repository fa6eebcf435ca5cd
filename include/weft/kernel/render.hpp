// Vertex and fragment functions. docs/drawing.md is the manual.
#pragma once

#include <weft/detail/host_hooks.hpp>
#include <weft/kernel/bindings.hpp>
#include <weft/kernel/math.hpp>

namespace weft {

struct VertexInvocation {
  u32 vertex_index;  ///< With indices, it is the index plus the draw's `base_vertex`.
  u32 instance_index;
};

struct FragmentInvocation {
  /// It holds the pixel's middle from the top left corner, the depth, and the reciprocal of the clip position's w.
  vec4f fragment_position;
  bool is_front_facing;
};

/// A member of a vertex function's result that is not interpolated. A primitive takes it from its first vertex.
/// Integers are never interpolated, and need no such mark.
template <class T>
struct Flat {
  constexpr Flat() = default;
  constexpr Flat(T given) : value(given) {}
  constexpr operator T() const { return value; }

  T value{};
};

/// A member of a fragment function's result that replaces the fragment's depth.
struct FragmentDepth {
  constexpr FragmentDepth() = default;
  constexpr FragmentDepth(f32 given) : value(given) {}

  f32 value = 0;
};

namespace detail {

WEFT_BUILTIN("vertex_index") inline u32 vertex_index() { return host_vertex_index(); }
WEFT_BUILTIN("instance_index") inline u32 instance_index() { return host_instance_index(); }
WEFT_BUILTIN("is_in_fragment_function") inline bool is_in_fragment_function() { return host_is_in_fragment_function(); }

template <class V>
V derivative(V value, u32 axis) {
  return each([axis](f32 component) { return host_derivative(component, axis); }, value);
}

}  // namespace detail

/// A vertex buffer. In a vertex function, `*` and `->` give the vertex's own element.
template <class T>
class PerVertex : public Storage<T> {
 public:
  using Storage<T>::Storage;

  const T& operator*() const { return (*this)[detail::vertex_index()]; }
  const T* operator->() const { return &**this; }
};

/// An instance buffer. In a vertex function, `*` and `->` give the instance's own element.
template <class T>
class PerInstance : public Storage<T> {
 public:
  using Storage<T>::Storage;

  const T& operator*() const { return (*this)[detail::instance_index()]; }
  const T* operator->() const { return &**this; }
};

/// How much a value changes from one pixel to the next on its right, and to the next below. All pixels of a draw must
/// reach the call, as with a barrier.
template <class V>
  requires std::same_as<detail::Element<V>, f32>
WEFT_BUILTIN("dpdx")
V dpdx(V value) {
  return detail::derivative(value, 0);
}

template <class V>
  requires std::same_as<detail::Element<V>, f32>
WEFT_BUILTIN("dpdy")
V dpdy(V value) {
  return detail::derivative(value, 1);
}

template <class V>
  requires std::same_as<detail::Element<V>, f32>
V fwidth(V value) {
  const V to_the_right = dpdx(value);
  return abs(to_the_right) + abs(dpdy(value));
}

/// Drops the fragment, so that nothing after the call has an effect. A function that takes derivatives runs on, as its
/// neighbours need its values.
WEFT_BUILTIN("discard") inline void discard() { detail::host_discard(); }

namespace detail {

template <class Function>
struct StageSignature {
  static_assert(sizeof(Function) == 0, "a vertex or fragment function takes its layout first");
};

template <class R, class L, class... Rest, bool Noexcept>
struct StageSignature<R (*)(L, Rest...) noexcept(Noexcept)> {
  using Layout = std::remove_cvref_t<L>;
  using Result = R;

  template <class... Given>
  static constexpr bool takes = std::same_as<void(std::remove_cvref_t<Rest>...), void(Given...)>;
};

template <class Varyings>
concept HasClipPosition = std::same_as<Varyings, vec4f> || std::same_as<decltype(Varyings::position), vec4f>;

/// The two halves of a `Render`, which weftc compiles one by one.
template <auto Function>
struct VertexStage {
  using Signature = StageSignature<decltype(Function)>;
  using Layout = typename Signature::Layout;
  using Result = typename Signature::Result;
  static constexpr auto function = Function;
  static constexpr bool takes_invocation = Signature::template takes<VertexInvocation>;

  static_assert(takes_invocation || Signature::template takes<>,
                "a vertex function is Varyings(Layout) or Varyings(Layout, VertexInvocation)");
  static_assert(HasClipPosition<Result>,
                "a vertex function returns its position in clip space: a vec4f, or a struct with `vec4f position`");
};

template <auto Function, class V>
struct FragmentStage {
  using Signature = StageSignature<decltype(Function)>;
  using Layout = typename Signature::Layout;
  using Result = typename Signature::Result;
  using Varyings = V;
  static constexpr auto function = Function;
  static constexpr bool takes_invocation = Signature::template takes<V, FragmentInvocation>;

  static_assert(takes_invocation || Signature::template takes<V>,
                "a fragment function takes its layout, then what the vertex function returns, and then a "
                "FragmentInvocation if it wants one");
};

template <class Layout, class Varyings>
void no_fragment(Layout /*layout*/, Varyings /*varyings*/) {}

}  // namespace detail

/// A vertex function and a fragment function, for `Commands::draw`. weftc compiles each `constexpr` object of this
/// type, as it does a `Compute`. With no fragment function, a draw writes only depth and stencil.
template <auto VertexFunction,
          auto FragmentFunction = &detail::no_fragment<typename detail::VertexStage<VertexFunction>::Layout,
                                                       typename detail::VertexStage<VertexFunction>::Result>>
struct Render {
  using Vertex = detail::VertexStage<VertexFunction>;
  using Fragment = detail::FragmentStage<FragmentFunction, typename Vertex::Result>;

  Vertex vertex;
  Fragment fragment;
};

}  // namespace weft
