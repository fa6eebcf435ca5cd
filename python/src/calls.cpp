#include "calls.hpp"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "fork_barrier.hpp"

namespace weft::python {
namespace {

std::atomic<bool> interpreter_is_exiting = false;
std::atomic<std::size_t> calls_without_gil = 0;
std::atomic<std::uint32_t> forks_so_far = 0;

/// These are never released, as errors may come until the process ends.
nb::handle error_type;
nb::handle input_error_type;

void finish_calls() {
  interpreter_is_exiting = true;
  const nb::gil_scoped_release released;
  while (calls_without_gil != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](nb::handle type, std::string_view message) {
    PyErr_SetObject(type.ptr(), text_of(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise(input_error_type, error.what());
  } catch (const WrongCall& error) {
    raise(input_error_type, error.what());
  } catch (const std::bad_alloc&) {
    raise(error_type, "the machine is out of memory");
  } catch (const std::exception& error) {
    raise(error_type, error.what());
  }
}

}  // namespace

ReleasedGil::ReleasedGil() {
  if (interpreter_is_exiting) return;
  ++calls_without_gil;
  state_ = PyEval_SaveThread();
  enter_weft();
}

ReleasedGil::~ReleasedGil() {
  if (state_ == nullptr) return;
  leave_weft();
  PyEval_RestoreThread(state_);
  --calls_without_gil;
}

bool is_exiting() { return interpreter_is_exiting; }

bool may_go_on() {
  const PausedForForks paused;
  return !is_exiting();
}

OwnProcess::OwnProcess() : forks_(forks_so_far) {}

bool OwnProcess::is_this_one() const { return forks_ == forks_so_far; }

void OwnProcess::require(std::string_view what) const {
  if (!is_this_one())
    throw Error("this " + std::string(what) +
                " was made before the process was forked, and belongs to its parent: make one after the fork");
}

nb::str text_of(std::string_view bytes) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

void bind_calls(nb::module_& module) {
  const nb::module_ errors = nb::module_::import_("weft._errors");
  error_type = nb::object(errors.attr("Error")).release();
  input_error_type = nb::object(errors.attr("InputError")).release();
  nb::register_exception_translator(translate_error);
  pthread_atfork(nullptr, nullptr, [] {
    ++forks_so_far;
    calls_without_gil = 0;
    end_fork_in_child();
  });
  module.def("begin_fork", &begin_fork, nb::call_guard<nb::gil_scoped_release>());
  module.def("end_fork", &end_fork_in_parent);
  module.def("finish_calls", &finish_calls);
}

}  // namespace weft::python
