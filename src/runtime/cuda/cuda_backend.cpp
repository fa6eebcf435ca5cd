#include "runtime/cuda/cuda_backend.hpp"

#include "ir/cuda/lower.hpp"
#include "runtime/cuda/cuda_list.hpp"
#include "runtime/kernel_limits.hpp"
#include "runtime/shader_dump.hpp"

namespace weft::detail {
namespace {

std::string card_name(int ordinal) {
  std::array<char, 256> name{};
  cu::check(cu::driver().device_name(name.data(), name.size() - 1, ordinal), "describe the card");
  return name.data();
}

}  // namespace

CudaBackend::CudaBackend(cu::Context context, std::optional<cu::Stream> stream)
    : queue(*this, context, stream), compiler_(queue), downloads_(queue) {
  std::size_t bytes = 0;
  cu::check(queue.api.device_bytes(&bytes, queue.ordinal), "describe the card");
  info = {
      .kind = DeviceKind::cuda,
      .adapter = card_name(queue.ordinal),
      .limits = {.buffer_bytes = bytes / 16 * 16,
                 .binding_bytes = bytes / 16 * 16,
                 .uniform_bytes = 1 << 24,
                 .binding_alignment = 1,
                 .storage_bindings = ir::most_cuda_pointers,
                 .uniform_bindings = 1024,
                 .workgroup_memory_bytes = static_cast<u32>(queue.attribute(cu::DeviceAttribute::most_shared_bytes)),
                 .workgroup_invocations = 1024,
                 .workgroup_size = {1024, 1024, 64},
                 .texture_size = 16384,
                 .texture_layers = 2048},
      .has_f16 = true,
      .has_timestamps = true,
      .has_subgroups = true,
      .subgroup_size = ir::warp_size,
      .has_f64 = true,
      .traits = {.has_own_memory = true, .runs_in_background = true, .is_wide = true, .budgets_registers = true}};
  binds_addresses = moves_any_bytes = folds_indirect_grids = true;
  most_groups = {0x7fffffff, 0xffff, 0xffff};
}

CudaBackend::~CudaBackend() = default;

std::shared_ptr<Allocation> CudaBackend::allocate(u64 bytes, std::string_view label) {
  const cu::CurrentContext current(queue.context);
  const auto memory = std::make_shared<CudaAllocation>();
  memory->bytes = ir::round_up(std::max<u64>(bytes, 1), 16);
  memory->label = label;
  queue.collect();
  cu::Status status = queue.api.allocate(&memory->address, memory->bytes);
  if (status == cu::Status::out_of_memory) {
    queue.wait();
    status = queue.api.allocate(&memory->address, memory->bytes);
  }
  if (status != cu::Status::success)
    cu::throw_status(status,
                     fmt::format("allocate {} bytes for buffer \"{}\" on the device ({})", bytes, label, info.adapter));
  // The driver takes memory in pages of 2 MiB.
  memory->owner =
      queue.own([&api = queue.api, address = memory->address] { api.free(address); }, memory->bytes + (64 << 10));
  cu::check(queue.api.fill(memory->address, 0, memory->bytes, queue.stream), "clear a new buffer");
  return memory;
}

std::shared_ptr<Pipeline> CudaBackend::compile(const LoadedKernel& kernel, ir::Module module,
                                               const ir::Target& target) {
  ir::Shader shader = ir::lower_to_cuda(std::move(module), target);
  check_kernel_limits(kernel, shader, info);
  dump_shader_if_asked(shader, cuda_dump);
  const auto pipeline = std::make_shared<CudaPipeline>();
  pipeline->resources = std::move(shader.resources);
  pipeline->source = std::move(shader.source);
  pipeline->entry = std::move(shader.entry);
  pipeline->has_barriers = shader.workgroup_bytes != 0;
  pipeline->block = kernel.module.workgroup_size;
  pipeline->dynamic_shared_bytes = shader.workgroup_bytes > ir::most_static_shared_bytes ? shader.workgroup_bytes : 0;
  return pipeline;
}

/// The driver has copied bytes of ordinary memory when it returns. It would read pinned ones later, so then it waits.
void CudaBackend::write(const Slice& to, std::span<const std::byte> bytes) {
  const cu::CurrentContext current(queue.context);
  cu::check(queue.api.upload(cuda_address(to), bytes.data(), bytes.size(), queue.stream), "write to a buffer");
  int card = 0;
  const auto from = std::bit_cast<cu::Address>(bytes.data());
  if (queue.api.pointer_attribute(&card, cu::PointerAttribute::device_ordinal, from) == cu::Status::success)
    queue.wait();
}

void CudaBackend::load_kernels(const CommandList& list) {
  const cu::CurrentContext current(queue.context);
  compiler_.load_new_kernels(list);
}

void CudaBackend::submit(CommandList& list) {
  const cu::CurrentContext current(queue.context);
  queue.collect();
  if (!list.prepared || !static_cast<const CudaList&>(*list.prepared).fits(list)) {
    compiler_.load_new_kernels(list);
    list.prepared = std::make_unique<CudaList>(*this, list);
  }
  static_cast<CudaList&>(*list.prepared).run(list, downloads_);
}

void CudaBackend::wait() {
  const cu::CurrentContext current(queue.context);
  queue.wait();
}

void CudaBackend::trim() {
  downloads_.trim(0);
  wait();
}

std::unique_ptr<Backend> open_cuda(const DeviceOptions& options) {
  const cu::Driver& api = cu::driver();
  int count = 0;
  cu::check(api.device_count(&count), "count the cards");
  std::vector<int> cards;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (card_name(ordinal).find(options.adapter) != std::string::npos) cards.push_back(ordinal);
  }
  if (cards.empty()) fail("none of CUDA's {} cards has \"{}\" in its name", count, options.adapter);
  // It is the context of CUDA's runtime too. It is never released, since making it again takes a quarter of a second.
  cu::Context context = nullptr;
  cu::check(api.retain_primary_context(&context, cards[options.adapter_index % cards.size()]), "open the card");
  return std::make_unique<CudaBackend>(context,
                                       options.default_stream ? std::optional<cu::Stream>(nullptr) : std::nullopt);
}

}  // namespace weft::detail
