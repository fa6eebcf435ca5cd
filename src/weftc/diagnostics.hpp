// The refusals of one run of weftc.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace weft::compiler {

/// Leaves code that cannot be lowered, for the nearest place where lowering can go on. Its cause has been reported.
class Refusal : public std::exception {};

class Diagnostics {
 public:
  /// Reports a problem at the first place in `chain` that is the user's, unless that place has been blamed already.
  /// `note` is one more line.
  void report(std::vector<ir::Location> chain, std::string_view problem, std::string_view hint,
              std::string_view note = {});

  /// How many reports there have been, with those that were repeats.
  std::size_t count() const { return count_; }

  /// Prints them to the standard error stream, in the order of the source.
  void print();

 private:
  struct Entry {
    ir::Location place;
    std::string problem;
    std::string text;
  };

  std::vector<Entry> entries_;
  std::size_t count_ = 0;
};

/// Returns the name of the library's function that the user called on the way to the start of `chain`, or an empty one.
std::string library_entry(const std::vector<ir::Location>& chain);

}  // namespace weft::compiler
