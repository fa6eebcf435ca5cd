// The untyped side of `Commands`.
#pragma once

#include <weft/detail/compiled.hpp>
#include <weft/draw.hpp>

namespace weft::detail {

struct KeptList;
class Recorder;
using RecorderRef = std::shared_ptr<Recorder>;

/// How many workgroups a dispatch runs.
struct Extent {
  enum class Unit {
    threads,   ///< `size` counts invocations.
    groups,    ///< `size` counts workgroups.
    indirect,  ///< The three words of `view` count workgroups.
    items,     ///< The length of `view` counts items, with `size.x` of them to a workgroup.
  };
  Unit unit;
  vec3u size{};
  const RawView* view = nullptr;
};

u32 to_axis(std::size_t value);

/// A kernel that is made at run time from the text of its IR. Pass `*kernel` to `record_dispatch`; the list that holds
/// the dispatch keeps the kernel alive. `host` runs its IR, so there it has no loops and its grid is one row.
///
/// A device keeps the kernel's pipelines while anyone holds the result. Of the kernels that nobody holds it keeps the
/// few that it used last, until `Device::trim`. Equal texts give the same kernel, so one that comes back soon is not
/// compiled again.
std::shared_ptr<const KernelInfo> make_owned_kernel(std::string ir);

void record_dispatch(const RecorderRef& recorder, const KernelInfo& kernel, const ArgumentList& arguments,
                     const Extent& extent);

struct StageArguments {
  const KernelInfo& kernel;
  ArgumentList arguments{};
};

/// `indirect` is null for a direct draw.
void record_draw(const RecorderRef& recorder, const StageArguments& vertex, const StageArguments& fragment,
                 const RenderTargets& targets, const DrawOptions& options, const RawView* indirect);

/// The bindings of a draw whose two functions have different layouts.
template <class VertexLayout, class FragmentLayout>
struct TwoLayouts {
  Arguments<VertexLayout> vertex;
  Arguments<FragmentLayout> fragment;
};

template <class Kernel>
struct BindingsOf {
  using Type = Arguments<typename Kernel::Layout>;
};

template <class Kernel>
  requires requires { typename Kernel::Fragment; }
struct BindingsOf<Kernel> {
  using VertexLayout = typename Kernel::Vertex::Layout;
  using FragmentLayout = typename Kernel::Fragment::Layout;
  static constexpr bool is_shared = std::same_as<VertexLayout, FragmentLayout>;
  using Type = std::conditional_t<is_shared, Arguments<VertexLayout>, TwoLayouts<VertexLayout, FragmentLayout>>;
};

void record_write(const RecorderRef& recorder, const RawView& view, std::span<const std::byte> bytes);
std::shared_ptr<PendingRead> record_read(const RecorderRef& recorder, const RawView& view);
RawView take_scratch(const RecorderRef& recorder, std::size_t size, std::size_t element_bytes);

}  // namespace weft::detail
