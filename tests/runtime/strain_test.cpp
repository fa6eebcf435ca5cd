// Failures on several threads, large locals, bounded caches, and the ends of a process's life and memory.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <optional>
#include <thread>

#include "runtime/owned_kernel.hpp"
#include "runtime/recorder.hpp"
#include "runtime/runtime_test.hpp"
#include "runtime/strain_kernels.weft.hpp"

namespace weft::test {
namespace {

template <class Kernel>
void launch(Kernel kernel, u32 given, const View<u32>& out, u32 groups = 1) {
  Commands list(out.device());
  list.dispatch_groups(kernel, {given, out}, groups);
  list.submit();
}

class Strain : public OnDevice {};
WEFT_TEST_ON(Strain, device_names());

/// A CPU has finished when `submit` returns, so only these can give a failure to another thread.
class LateFailure : public OnDevice {};
WEFT_TEST_ON(LateFailure, webgpu_device_names());

TEST_P(LateFailure, GoesToTheThreadWhoseWorkItWas) {
  const Buffer<u32> out(device, 1);
  launch(strain::check, 1, out);
  std::thread([&] {
    const Buffer<u32> own(device, 1);
    launch(strain::check, 0, own);
    EXPECT_NO_THROW(own.read());
    EXPECT_NO_THROW(device.wait());
  }).join();
  EXPECT_FAILS(out.read(), "WEFT_ASSERT", "kernel 'check'");
  EXPECT_NO_THROW(out.read());
}

TEST_P(LateFailure, AlsoGoesToAThreadThatReadsTheWorksResults) {
  const Buffer<u32> out(device, 1);
  launch(strain::check, 1, out);
  std::thread([&] { EXPECT_FAILS(out.read(), "WEFT_ASSERT"); }).join();
  EXPECT_FAILS(device.wait(), "WEFT_ASSERT");
}

TEST_P(LateFailure, OfAThreadThatHasEndedGoesToTheNextWait) {
  const Buffer<u32> out(device, 1);
  for (u32 i = 0; i < 40; ++i) std::thread([&] { launch(strain::check, i == 3 ? 1 : 0, out); }).join();
  EXPECT_NO_THROW(Buffer<u32>(device, 1).read());
  EXPECT_FAILS(device.wait(), "WEFT_ASSERT");
  EXPECT_NO_THROW(device.wait());
}

TEST_P(Strain, WhatPrintThrowsReachesTheCallerAndHidesNothing) {
  int lines = 0;
  const Device talking = open_new({.print = [&](std::string_view /*line*/) { throw ++lines; }});
  const Buffer<u32> out(talking, 1);
  EXPECT_THROW((launch(strain::talk, 0, out), out.read()), int);
  EXPECT_EQ(lines, 2);
  EXPECT_EQ(out.read(), Words{1});

  EXPECT_FAILS((launch(strain::talk, 1, out), out.read()), "WEFT_ASSERT");
  EXPECT_THROW(talking.wait(), int);
  EXPECT_NO_THROW(talking.wait());
}

/// Keeps shaders out of the folder that Tint judges, for kernels that run only on the CPU.
class WithoutShaderDump {
 public:
  WithoutShaderDump() {
    if (const char* given = std::getenv("WEFT_DUMP_WGSL")) folder_ = given;
    unsetenv("WEFT_DUMP_WGSL");
  }
  ~WithoutShaderDump() { setenv("WEFT_DUMP_WGSL", folder_.c_str(), 1); }

 private:
  std::string folder_;
};

TEST_P(Strain, LargeLocalsRunOrAreRefusedWithTheirSize) {
  const WithoutShaderDump since_tint_takes_no_local_array_this_large;
  const auto run = [&](auto kernel) {
    const Buffer<u32> out(device, Words{0, 3, 6, 9, 9, 9, 9, 9});
    launch(kernel, 10, out, 2);
    EXPECT_EQ(out.read(), (Words{0, 4, 8, 12, 13, 14, 15, 16}));
  };
  if (is_card(GetParam()) || GetParam() == "software") {
    EXPECT_FAILS(run(strain::larger_than_a_stack), "needs 120000", "bytes of local variables");
    if (GetParam() == "software") {
      EXPECT_FAILS(run(strain::large_with_barrier), "needs 280000 bytes in one local array");
    }
  } else {
    run(strain::large_with_barrier);
    if (GetParam() == "host") run(strain::larger_than_a_stack);
  }
}

/// The pipeline of a list's one dispatch, after it has run.
std::weak_ptr<detail::Pipeline> run_and_watch(Commands& list) {
  const std::weak_ptr<detail::Pipeline> pipeline = detail::recorder_of(list).calls.begin()->second->pipelines[0];
  list.submit();
  return pipeline;
}

std::ptrdiff_t count_alive(const std::vector<std::weak_ptr<detail::Pipeline>>& pipelines) {
  return std::ranges::count(pipelines, false, &std::weak_ptr<detail::Pipeline>::expired);
}

TEST_P(Strain, ManyValuesOfAConstantKeepABoundedNumberOfPipelines) {
  const Device fresh = open_new();
  const Buffer<u32> out(fresh, 1);
  Commands list(fresh);
  std::vector<std::weak_ptr<detail::Pipeline>> pipelines;
  for (u32 value = 0; value < 200; ++value) {
    list.dispatch_groups(strain::constant, {value, out}, 1);
    pipelines.push_back(run_and_watch(list));
    ASSERT_EQ(out.read()[0], value);
    launch(strain::constant, 0, out);
  }
  EXPECT_EQ(count_alive(pipelines), 128);
  EXPECT_FALSE(pipelines[0].expired()) << "it was in use all along";

  list.dispatch_groups(strain::constant, {199U, out}, 1);
  fresh.trim();
  EXPECT_EQ(count_alive(pipelines), 1) << "a list holds it";
  list.submit();
  EXPECT_EQ(out.read()[0], 199U);
}

TEST_P(Strain, KernelsMadeAtRunTimeGoWhenNobodyHoldsThem) {
  const Device fresh = open_new();
  const Buffer<u32> out(fresh, 1);
  Commands list(fresh);
  const auto make = [](u32 value) {
    return detail::make_owned_kernel(
        "(binding mut_storage out (array u32 0)) (kernel made 1 1 1 ((if (< (. (global_id) 0) (size out)) ((set ([] "
        "out (. (global_id) 0)) " +
        std::to_string(value) + "u)) ())))");
  };
  const auto run = [&](const detail::KernelInfo& kernel) {
    detail::record_dispatch(detail::Internals::state(list), kernel, {{&detail::raw(out), {}}},
                            {detail::Extent::Unit::groups, {1, 1, 1}});
    return run_and_watch(list);
  };
  const auto held = make(1000);
  const std::weak_ptr<detail::Pipeline> of_held = run(*held);
  std::vector<std::weak_ptr<detail::Pipeline>> pipelines;
  for (u32 value = 0; value < 100; ++value) {
    pipelines.push_back(run(*make(value)));
    ASSERT_EQ(out.read()[0], value);
  }
  EXPECT_EQ(run(*make(99)).lock(), pipelines.back().lock()) << "one that comes back soon is not compiled again";
  EXPECT_EQ(run(*held).lock(), of_held.lock());
  EXPECT_EQ(count_alive(pipelines), 48);
  fresh.trim();
  EXPECT_EQ(count_alive(pipelines), 0);
}

TEST_P(Strain, AssertionsAreReadAfterTheirKernelHasLeftTheCache) {
  const Buffer<u32> out(device, 1);
  EXPECT_FAILS((launch(strain::check, 1, out), device.trim(), out.read()), "WEFT_ASSERT", "kernel 'check'");
}

TEST_P(Strain, AForkedChildExitsAndCannotUseItsParentsDevice) {
  std::optional<Device> own = open_new({.threads = 2});
  std::optional<Buffer<u32>> out(std::in_place, *own, 8);
  launch(sample::fill_words, 5, *out, 8);
  std::optional<Readback<u32>> read = out->read_async();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const bool is_refused = testing::Value([&] { out->read(); }, fails_with("forked"));
    read.reset();
    out.reset();
    own.reset();
    const Buffer<u32> fresh(Device::open({.name = "host"}), Words{3});
    _exit(is_refused && fresh.read()[0] == 3 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(read->get(), Words(8, 5));
}

/// Each of these tests starts the program afresh, and ends it.
class OwnProcess : public testing::TestWithParam<std::string> {
 protected:
  OwnProcess() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Lets the process map only so many more bytes.
  static void limit_memory(rlim_t more) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t bytes = pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + more;
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
  }

  /// Ends the process with status 0 and the message, if `call` throws a `Thrown`.
  template <class Thrown>
  static void exit_with_failure_of(const std::function<void()>& call) {
    try {
      call();
    } catch (const Thrown& error) {
      std::fputs(error.what(), stderr);
      _exit(0);
    }
    _exit(1);
  }
};
WEFT_TEST_ON(OwnProcess, device_names());

TEST_P(OwnProcess, EndsCleanlyWithWorkInFlightAndMoreWorkAtExit) {
  struct AtExit {
    ~AtExit() {
      launch(strain::talk, 0, *out);
      try {
        std::fprintf(stderr, "read %u\n", out->read()[0]);
      } catch (const Error& error) {
        std::fputs(error.what(), stderr);
      }
    }
    std::optional<Buffer<u32>> out;
  };
  const auto run = [] {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    static AtExit at_exit;
    at_exit.out.emplace(Device::open({.name = GetParam(), .print = [](std::string_view /*line*/) {}}), 1);
    launch(strain::talk, 0, *at_exit.out);
    launch(sample::fill_words, 5, *at_exit.out);
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), is_card(GetParam()) ? "was not run.*driver has shut down" : "read 1");
}

TEST_P(OwnProcess, ANewKernelAtExitRunsOrIsAnError) {
  struct AtExit {
    ~AtExit() {
      exit_with_failure_of<Error>([&] {
        launch(strain::check, 1, out);
        out.read();
      });
    }
    Buffer<u32> out{Device::open(GetParam()), 1};
  };
  const auto run = [] {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    static const AtExit at_exit;
    launch(sample::fill_words, 5, at_exit.out);
    std::exit(2);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), GetParam() == "software" ? "the program is exiting" : "WEFT_ASSERT");
}

#ifndef WEFT_IS_SANITIZED  // A sanitizer ends the process when memory runs out.

TEST_P(OwnProcess, TooLittleMemoryToReadOrToWriteIsAnErrorOfItsOwnType) {
  const auto run = [](bool reads) {
    const Buffer<u32> large(Device::open(GetParam()), 25'000'000);
    const Words values(reads ? 0 : large.size());
    Commands list(large.device());
    limit_memory(20'000'000);
    exit_with_failure_of<OutOfMemory>([&] { reads ? static_cast<void>(large.read()) : list.write(large, values); });
  };
  EXPECT_EXIT(run(true), testing::ExitedWithCode(0), "out of memory.*100 MB");
  EXPECT_EXIT(run(false), testing::ExitedWithCode(0), "out of memory.*write");
}

TEST_P(OwnProcess, TooFewThreadsAreAnError) {
  if (GetParam() != "host") GTEST_SKIP() << "only host starts threads";
  const auto run = [] {
    const Buffer<u32> out(Device::open({.name = "host", .threads = 1000}), 128);
    limit_memory(50'000'000);
    exit_with_failure_of<Error>([&] { launch(sample::fill_words, 5, out, 2); });
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "1000 threads.*WEFT_THREADS");
}

#endif

}  // namespace
}  // namespace weft::test
