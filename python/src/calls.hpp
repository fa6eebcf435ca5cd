// What every call from Python needs: the GIL, errors, and care for forks and for the interpreter's exit.
//
// Nothing that holds one of Weft's locks ever takes the GIL. So no order of threads can deadlock.
#pragma once

#include <cstdint>
#include <weft/error.hpp>

#include "bindings.hpp"

namespace weft::python {

/// It becomes a `weft.InputError`, as an `InputError` does, and has no place.
class WrongCall : public Error {
 public:
  using Error::Error;
};

/// Releases the GIL while it lives, unless the interpreter is exiting. Python ends a thread that wants the GIL back
/// after that, in the middle of this destructor. So the exit waits for those that have released it.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_ = nullptr;
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

/// Long calls end early if so.
bool is_exiting();

/// A long call asks this between its steps. It pauses for a fork, and returns false if the interpreter is exiting.
bool may_go_on();

/// Marks an object as one of this process. A child of `fork` has its locks, but not the threads that hold them.
class OwnProcess {
 public:
  OwnProcess();

  bool is_this_one() const;
  /// `what` is such as "device".
  void require(std::string_view what) const;

 private:
  std::uint32_t forks_;
};

/// Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
nb::str text_of(std::string_view bytes);

/// Returns a NumPy array that shares in owning `owner`.
template <class T>
nb::object array_of(T* data, const std::vector<std::size_t>& shape, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule capsule(new Owner(std::move(owner)), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  // NumPy would allocate an array of its own for a null pointer.
  static std::remove_const_t<T> nothing{};
  return nb::ndarray<nb::numpy, T>(data != nullptr ? data : &nothing, shape.size(), shape.data(), capsule).cast();
}

template <class T>
nb::object array_of(std::vector<T> values, const std::vector<std::size_t>& shape) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return array_of(owner->data(), shape, owner);
}

template <class T>
nb::object array_of(std::vector<T> values) {
  const std::size_t size = values.size();
  return array_of(std::move(values), {size});
}

}  // namespace weft::python
