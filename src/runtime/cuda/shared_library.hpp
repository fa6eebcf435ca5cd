#pragma once

#include <dlfcn.h>

#include <string>

#include "base/fail.hpp"

namespace weft::detail {

/// A library that is loaded at run time, and stays loaded. It converts to whether it was found.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string file) : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_LAZY)) {}

  explicit operator bool() const { return handle_ != nullptr; }

  /// A function of the library, which converts to a pointer of any type.
  struct Symbol {
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
    void* address;
  };

  Symbol operator[](const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) fail("{} is too old: it has no function {}", file_, name);
    return {address};
  }

 private:
  std::string file_;
  void* handle_;
};

}  // namespace weft::detail
