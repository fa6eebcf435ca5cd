// The part of CUDA's driver API that Weft uses. It is declared here and loaded at run time, so that a build needs
// nothing of CUDA's. The numbers are those of its binary interface, which does not change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <weft/cuda.hpp>

#include "runtime/cuda/shared_library.hpp"

namespace weft::detail::cu {

enum class Status { success = 0, out_of_memory = 2, not_ready = 600, illegal_address = 700, misaligned_address = 716 };

enum class DeviceAttribute {
  multiprocessors = 16,
  capability_major = 75,
  capability_minor = 76,
  most_shared_bytes = 97
};
enum class FunctionAttribute { most_dynamic_shared_bytes = 8 };
enum class PointerAttribute { device_ordinal = 9, range_start = 11, range_bytes = 12 };
enum class StreamFlags : unsigned { non_blocking = 1 };
enum class EventFlags : unsigned { timed = 0, untimed = 2 };
enum class CaptureMode { relaxed = 2 };

using Address = std::uint64_t;
using Context = struct OpaqueContext*;
using Event = struct OpaqueEvent*;
using Function = struct OpaqueFunction*;
using Graph = struct OpaqueGraph*;
using GraphExec = struct OpaqueGraphExec*;
using Module = struct OpaqueModule*;
using Stream = CUstream;

template <class... Parameters>
using Call = Status (*)(Parameters...);

struct Driver {
  SharedLibrary library;

  Call<unsigned> init = library["cuInit"];
  Call<int*> version = library["cuDriverGetVersion"];
  Call<Status, const char**> error_text = library["cuGetErrorString"];

  Call<int*> device_count = library["cuDeviceGetCount"];
  Call<char*, int, int> device_name = library["cuDeviceGetName"];
  Call<int*, DeviceAttribute, int> device_attribute = library["cuDeviceGetAttribute"];
  Call<std::size_t*, int> device_bytes = library["cuDeviceTotalMem_v2"];

  Call<Context*, int> retain_primary_context = library["cuDevicePrimaryCtxRetain"];
  Call<Context*> current_context = library["cuCtxGetCurrent"];
  Call<Context> push_context = library["cuCtxPushCurrent_v2"];
  Call<Context*> pop_context = library["cuCtxPopCurrent_v2"];
  Call<int*> context_device = library["cuCtxGetDevice"];

  Call<Stream*, StreamFlags> create_stream = library["cuStreamCreate"];
  Call<Stream> destroy_stream = library["cuStreamDestroy_v2"];
  Call<Stream, Context*> stream_context = library["cuStreamGetCtx"];
  Call<Stream> query_stream = library["cuStreamQuery"];
  Call<Stream> wait_for_stream = library["cuStreamSynchronize"];

  Call<Event*, EventFlags> create_event = library["cuEventCreate"];
  Call<Event> destroy_event = library["cuEventDestroy_v2"];
  Call<Event, Stream> record_event = library["cuEventRecord"];
  Call<Stream, Event, unsigned> stream_waits_for = library["cuStreamWaitEvent"];
  Call<Event> query_event = library["cuEventQuery"];
  Call<Event> wait_for_event = library["cuEventSynchronize"];
  Call<float*, Event, Event> milliseconds_between = library["cuEventElapsedTime"];

  Call<Address*, std::size_t> allocate = library["cuMemAlloc_v2"];
  Call<Address> free = library["cuMemFree_v2"];
  Call<void**, std::size_t> allocate_pinned = library["cuMemAllocHost_v2"];
  Call<void*> free_pinned = library["cuMemFreeHost"];
  Call<void*, PointerAttribute, Address> pointer_attribute = library["cuPointerGetAttribute"];
  Call<Address, const void*, std::size_t, Stream> upload = library["cuMemcpyHtoDAsync_v2"];
  Call<void*, Address, std::size_t, Stream> download = library["cuMemcpyDtoHAsync_v2"];
  Call<Address, Address, std::size_t, Stream> copy = library["cuMemcpyDtoDAsync_v2"];
  Call<Address, unsigned char, std::size_t, Stream> fill = library["cuMemsetD8Async"];

  Call<Module*, const void*> load_module = library["cuModuleLoadData"];
  Call<Module> unload_module = library["cuModuleUnload"];
  Call<Function*, Module, const char*> module_function = library["cuModuleGetFunction"];
  Call<Function, FunctionAttribute, int> set_function_attribute = library["cuFuncSetAttribute"];
  Call<int*, Function, int, std::size_t> resident_blocks = library["cuOccupancyMaxActiveBlocksPerMultiprocessor"];
  Call<Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**> launch =
      library["cuLaunchKernel"];

  Call<Stream, CaptureMode> begin_capture = library["cuStreamBeginCapture_v2"];
  Call<Stream, Graph*> end_capture = library["cuStreamEndCapture"];
  Call<Graph> destroy_graph = library["cuGraphDestroy"];
  Call<GraphExec*, Graph, std::uint64_t> instantiate = library["cuGraphInstantiateWithFlags"];
  Call<GraphExec> destroy_graph_exec = library["cuGraphExecDestroy"];
  Call<GraphExec, Stream> launch_graph = library["cuGraphLaunch"];
};

/// Loads and starts the driver on the first call. Throws with the cause if this process cannot use it.
const Driver& driver();

[[noreturn]] void throw_status(Status status, std::string_view doing);

/// `doing` completes "cannot ...".
inline void check(Status status, std::string_view doing) {
  if (status != Status::success) throw_status(status, doing);
}

/// Makes a context current while it lives, and then leaves the thread with the one that it had.
class CurrentContext {
 public:
  explicit CurrentContext(Context context) { driver().push_context(context); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    Context popped = nullptr;
    driver().pop_context(&popped);
  }
};

}  // namespace weft::detail::cu
