#pragma once

#include <string>

#include "ir/module.hpp"
#include "weftc/clang.hpp"
#include "weftc/diagnostics.hpp"

namespace weft::compiler {

inline constexpr std::string_view library_advice =
    "write this step yourself; the manual of the kernel language lists what kernels may use of the standard library";

/// Where the lowering stands in the source, and through which calls it got there.
class Trace {
 public:
  Trace(const clang::ASTContext& context, ir::Module& module, Diagnostics& diagnostics)
      : context_(context), module_(module), diagnostics_(diagnostics) {}

  /// Moves to `at`, and returns where it was.
  SourceLocation move_to(SourceLocation at);

  SourceLocation here() const { return here_; }

  /// An outlined function serves many callers, so its locations in the IR name none.
  void enter(const clang::FunctionDecl& function, bool outlined);
  void leave();
  bool is_inside(const clang::FunctionDecl& function) const;

  /// Whether the function that is being lowered is one of Weft's or of the system's.
  bool is_in_library() const;

  ir::LocationId location();
  ir::Location resolve(SourceLocation at) const;

  /// Returns the code as the user wrote it, on one line.
  std::string source_of(const clang::Stmt& code) const;

  void report(std::string_view problem, std::string_view hint) const;

  /// Reports the problem, and throws a `Refusal`.
  [[noreturn]] void refuse(std::string_view problem, std::string_view hint) const;

 private:
  friend class Muted;

  struct Call {
    const clang::FunctionDecl* function;
    SourceLocation site;
    ir::LocationId inlined_at;
  };

  const clang::ASTContext& context_;
  ir::Module& module_;
  Diagnostics& diagnostics_;
  bool is_muted_ = false;
  std::vector<Call> calls_;
  SourceLocation here_;
  std::map<ir::Location, ir::LocationId> known_;
};

/// Moves the trace to a place in the source for as long as it lives.
class At {
 public:
  At(Trace& trace, SourceLocation at) : trace_(trace), before_(trace.move_to(at)) {}
  At(const At&) = delete;
  At& operator=(const At&) = delete;
  ~At() { trace_.move_to(before_); }

 private:
  Trace& trace_;
  SourceLocation before_;
};

/// Keeps refusals from being reported for as long as it lives.
class Muted {
 public:
  explicit Muted(Trace& trace) : trace_(trace), before_(std::exchange(trace.is_muted_, true)) {}
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  ~Muted() { trace_.is_muted_ = before_; }

 private:
  Trace& trace_;
  bool before_;
};

/// A function's name as diagnostics give it.
std::string display_name(const clang::FunctionDecl& function);

}  // namespace weft::compiler
