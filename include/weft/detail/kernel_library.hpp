// What a shared library of kernels tells the program that loads it. `weftc --library-dir` writes such a library's
// source.
#pragma once

#include <weft/primitives.hpp>

namespace weft::detail {

/// Each list is in the order of the library's description.
struct KernelLibrary {
  struct NamedOperator {
    RawOperator raw;
    std::vector<u32> identity;
  };

  /// A kernel that has run for a while calls this every few milliseconds, from each of its threads. To stop it, throw.
  void (*poll)(const KernelInfo& kernel) = nullptr;

  std::vector<const KernelInfo*> kernels;
  std::vector<NamedOperator> operators;
  std::vector<RawSelection> predicates;
  std::vector<RawOrder> comparators;
};

/// The type of the library's one function, `weft_kernel_library`. Its result lasts as long as the library.
using KernelLibraryEntry = KernelLibrary* (*)();

}  // namespace weft::detail
