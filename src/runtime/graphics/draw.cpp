// Records a draw: binds its two functions, and works out how many vertices and instances it has.
#include "runtime/graphics/draw.hpp"

#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "graphics/graphics_kernels.weft.hpp"
#include "runtime/binding.hpp"
#include "runtime/process_exit.hpp"

namespace weft::detail {
namespace {

/// A function that several `Render` objects share is compiled once, under the name of the first.
std::string name_of_draw(DeviceState& device, const StageArguments& vertex, const StageArguments& fragment) {
  const std::string& first = device.pipelines.load(vertex.kernel)->module.entry.name;
  const std::string& second = device.pipelines.load(fragment.kernel)->module.entry.name;
  std::string render = first.substr(0, first.rfind("_vertex"));
  return second == render + "_fragment" ? render : fmt::format("{} with {}", first, second);
}

DispatchCommand bind_stage(const RecorderRef& recorder, const StageArguments& stage, const ArgumentList& arguments,
                           const Draw& draw) {
  Pipelines& pipelines = recorder->device->pipelines;
  DispatchCommand command{.values_start = recorder->next_value()};
  const std::shared_ptr<BoundCall> call = bind_call(*recorder, pipelines.load(stage.kernel), arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RawTexture* read = arguments[i].texture;
    if (read == nullptr ||
        std::ranges::none_of(draw.targets, [&](const RawTexture& each) { return overlap(*read, each); }))
      continue;
    fail("binding '{}' of '{}' is {}, which the draw also writes: draw into another texture or level",
         call->kernel->module.bindings[i]->name, draw.name, describe(*read));
  }
  if (!call->pipelines[0]) call->pipelines[0] = pipelines.get(call->kernel, call->target);
  command.pipeline = call->pipelines[0];
  command.arguments = call->arguments;
  return command;
}

/// The lengths that a draw's vertices, or its instances, may not exceed.
class CountLimits {
 public:
  /// `what` is "vertices" or "instances".
  CountLimits(const Draw& draw, std::string_view what) : draw_(draw), what_(what) {}

  void add_buffer(const RawView& view, std::string name) { buffers_.emplace_back(view, std::move(name)); }

  /// With no count and no buffer it takes `otherwise`, and throws if there is none.
  void settle(const DeviceState& device, const DrawCount& count, std::optional<u32> otherwise) {
    if (count.on_host > ~0U) fail("'{}' is to draw {} {}, and the most is {}", draw_.name, *count.on_host, what_, ~0U);
    if (!count.on_host && !count.on_device && buffers_.empty()) {
      if (!otherwise)
        fail("'{}' has no indices and no PerVertex binding, so its options must give `vertices`", draw_.name);
      most = *otherwise;
    }
    if (count.on_host) most = static_cast<u32>(*count.on_host);
    for (const auto& [view, name] : buffers_) {
      if (count.on_host > view.size)
        fail("'{}' is to draw {} {}, and {} has {}", draw_.name, *count.on_host, what_, name, view.size);
      if (const auto& [first, first_name] = buffers_[0];
          !count.on_host && !count.on_device && view.size != first.size) {
        fail("in '{}', {} has {} elements and {} has {}: give them one length, or say how many {} to draw", draw_.name,
             first_name, first.size, name, view.size, what_);
      }
      most = static_cast<u32>(std::min<std::size_t>(most, view.size));
      if (view.count && (on_device_.empty() || !same_count(view, on_device_.back()))) on_device_.push_back(view);
    }
    if (!count.on_device) return;
    check_device(device, raw(*count.on_device), fmt::format("the count of {} of '{}'", what_, draw_.name));
    on_device_.push_back(with_count(raw(unused(raw(*count.on_device))), raw(*count.on_device)));
  }

  std::size_t counts_on_device() const { return on_device_.size(); }

  /// Returns a view whose length is the `i`-th of those counts, or is `most`. `any` gives it a device.
  View<u32> length(std::size_t i, const RawView& any) const {
    RawView view = i < on_device_.size() ? on_device_[i] : without_count(any);
    view.size = most;
    return length_of(view);
  }

  u32 most = ~0U;

 private:
  const Draw& draw_;
  std::string_view what_;
  std::vector<std::pair<RawView, std::string>> buffers_;
  std::vector<RawView> on_device_;
};

/// Each dispatch takes in one count on the device of each kind, and one flag of `only_if`.
RawView limited_record(const RecorderRef& recorder, const Draw& draw, const CountLimits& vertices,
                       const CountLimits& instances, const RawView* indirect) {
  const LiftedConditions conditions(*recorder);
  const std::vector<RawView>& flags = conditions.flags();
  const std::size_t dispatches = std::max(
      {vertices.counts_on_device(), instances.counts_on_device(), flags.size(), std::size_t{indirect != nullptr}});
  auto commands = Internals::make<Commands>(recorder);
  const u32 words = draw.is_indexed() ? 5 : 4;
  RawView given = indirect != nullptr ? raw(words_of(*indirect)) : RawView{};
  for (std::size_t i = 0; i < dispatches; ++i) {
    const Buffer<u32> record = commands.scratch<u32>(words);
    const View<u32> none = record.first(0);
    commands.dispatch_groups(limit_draw,
                             {words, given.buffer ? typed<u32>(given) : none, vertices.length(i, raw(record)),
                              instances.length(i, raw(record)), i < flags.size() ? typed<u32>(flags[i]) : none, record},
                             1);
    given = raw(record);
  }
  return given;
}

void check_indirect(const DeviceState& device, const Draw& draw, const RawView& arguments) {
  check_device(device, arguments, fmt::format("the arguments of '{}'", draw.name));
  if (arguments.size != 1 || arguments.count)
    fail("an indirect draw takes one element, and '{}' was given {}", draw.name, describe(arguments));
  if (draw.is_indexed() != (arguments.element_bytes == sizeof(IndexedDrawArguments)))
    fail("'{}' takes IndexedDrawArguments if it has indices, and otherwise DrawArguments", draw.name);
}

void set_counts(const RecorderRef& recorder, const StageArguments& stage, const RawView* indirect, Draw& draw) {
  const DeviceState& device = *recorder->device;
  CountLimits vertices(draw, "vertices");
  CountLimits instances(draw, "instances");
  if (const std::optional<RawView>& indices = draw.options.indices.view) {
    check_device(device, *indices, fmt::format("the indices of '{}'", draw.name));
    vertices.add_buffer(*indices, "its view of indices");
  }
  const ir::Module& module = recorder->device->pipelines.load(stage.kernel)->module;
  for (u32 i = 0; i < stage.arguments.size(); ++i) {
    const RawArgument& argument = stage.arguments[i];
    const auto name = [&] { return fmt::format("binding '{}'", module.bindings[i]->name); };
    if (argument.use == ArgumentUse::per_instance) instances.add_buffer(*argument.view, name());
    if (argument.use == ArgumentUse::per_vertex && !draw.is_indexed()) vertices.add_buffer(*argument.view, name());
    if (argument.use == ArgumentUse::per_vertex) draw.vertex_buffers.push_back(i);
  }
  if (indirect != nullptr) check_indirect(device, draw, *indirect);
  vertices.settle(device, draw.options.vertices, indirect != nullptr ? std::optional(~0U) : std::nullopt);
  instances.settle(device, draw.options.instances, indirect != nullptr ? ~0U : 1);
  draw.vertices = vertices.most;
  draw.instances = instances.most;
  draw.record = limited_record(recorder, draw, vertices, instances, indirect);
}

bool draws_nothing(const Draw& draw) {
  const auto is_empty = [](const std::optional<PixelRect>& area) {
    return area && (area->width == 0 || area->height == 0);
  };
  return draw.vertices == 0 || draw.instances == 0 || is_empty(draw.options.viewport) || is_empty(draw.options.scissor);
}

void add_draw(const RecorderRef& recorder, const StageArguments& vertex, const StageArguments& fragment,
              const RenderTargets& targets, const DrawOptions& options, const RawView* indirect) {
  DeviceState& device = *recorder_of(recorder).device;
  if (drops_late_work(device)) return;
  const auto lock = device.lock();
  const Transaction transaction(*recorder);
  const auto draw = std::make_shared<Draw>(Draw{.name = name_of_draw(device, vertex, fragment), .options = options});
  check_can_draw(device, fmt::format("draw '{}'", draw->name));
  set_targets(device, targets, device.pipelines.load(fragment.kernel)->module, *draw);
  set_counts(recorder, vertex, indirect, *draw);

  const StagedUniforms of_vertex(recorder, vertex.kernel, vertex.arguments);
  const StagedUniforms of_fragment(recorder, fragment.kernel, fragment.arguments);
  for (const StagedUniforms* staged : {&of_vertex, &of_fragment})
    std::ranges::copy(staged->copies(), std::back_inserter(draw->staged_uniforms));
  draw->vertex = bind_stage(recorder, vertex, of_vertex.arguments(), *draw);
  draw->fragment = bind_stage(recorder, fragment, of_fragment.arguments(), *draw);
  draw->pipeline = device.backend->link_draw(*draw);
  if (!draws_nothing(*draw)) recorder->add(DrawCommand{draw});
}

}  // namespace

void record_draw(const RecorderRef& recorder, const StageArguments& vertex, const StageArguments& fragment,
                 const RenderTargets& targets, const DrawOptions& options, const RawView* indirect) {
  needing_memory("record a draw", [&] { add_draw(recorder, vertex, fragment, targets, options, indirect); });
}

}  // namespace weft::detail
