#include "weftc/trace.hpp"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <ranges>

#include "base/contract.hpp"

namespace weft::compiler {
namespace {

bool is_weft_header(const std::filesystem::path& file) {
  std::filesystem::path folder = file.parent_path();
  if (folder.filename() == "std_on_device") folder = folder.parent_path();
  return folder.parent_path().filename() == "weft" && (folder.filename() == "kernel" || folder.filename() == "detail");
}

/// Whether the text has a name that is reserved for the standard library's insides.
bool has_reserved_name(std::string_view text) { return llvm::Regex("(^|[^A-Za-z0-9_])_[_A-Z]").match(text); }

}  // namespace

std::string display_name(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method == nullptr) return (function.isInStdNamespace() ? "std::" : "") + function.getNameAsString();
  const clang::CXXRecordDecl& owner = *method->getParent();
  if (owner.isLambda()) return "lambda";
  // Each algorithm of std::ranges is an object, whose class libstdc++ names as in `__sort_fn`.
  if (llvm::StringRef name = owner.getName(); name.consume_front("__") && name.consume_back("_fn"))
    return "std::ranges::" + name.str();
  const std::string name = (owner.isInStdNamespace() ? "std::" : "") + owner.getNameAsString();
  return isa<clang::CXXConstructorDecl>(method) ? name : name + "::" + function.getNameAsString();
}

SourceLocation Trace::move_to(SourceLocation at) { return std::exchange(here_, at.isValid() ? at : here_); }

void Trace::enter(const clang::FunctionDecl& function, bool outlined) {
  calls_.push_back({&function, here_, outlined || calls_.empty() ? 0 : location()});
  here_ = function.getLocation();
}

void Trace::leave() {
  WEFT_EXPECTS(!calls_.empty());
  here_ = calls_.back().site;
  calls_.pop_back();
}

bool Trace::is_inside(const clang::FunctionDecl& function) const {
  return std::ranges::count(calls_, &function, &Call::function) != 0;
}

bool Trace::is_in_library() const {
  return !calls_.empty() && resolve(calls_.back().function->getLocation()).in_library;
}

std::string Trace::source_of(const clang::Stmt& code) const {
  const clang::StringRef written =
      clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(code.getSourceRange()),
                                  context_.getSourceManager(), context_.getLangOpts());
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (written.empty() || written.contains('\n')) {
    code.printPretty(stream, nullptr, context_.getPrintingPolicy(), 0, " ");
  } else {
    stream << written;
  }
  return llvm::StringRef(text).trim(" ;\n").str();
}

ir::Location Trace::resolve(SourceLocation at) const {
  const clang::SourceManager& sources = context_.getSourceManager();
  const SourceLocation written = sources.getFileLoc(at);
  const clang::PresumedLoc place = sources.getPresumedLoc(written);
  if (place.isInvalid()) return {.file = "<built-in>", .in_library = true};
  const bool in_library = sources.isInSystemHeader(written) || is_weft_header(place.getFilename());
  return {.file = place.getFilename(), .line = place.getLine(), .column = place.getColumn(), .in_library = in_library};
}

ir::LocationId Trace::location() {
  ir::Location at = resolve(here_);
  if (!calls_.empty()) {
    at.function = display_name(*calls_.back().function);
    at.caller = calls_.back().inlined_at;
  }
  const auto [entry, is_new] = known_.try_emplace(at, static_cast<ir::LocationId>(module_.locations.size() + 1));
  if (is_new) module_.locations.push_back(std::move(at));
  return entry->second;
}

void Trace::report(std::string_view problem, std::string_view hint) const {
  if (is_muted_) return;
  std::vector<ir::Location> chain;
  SourceLocation at = here_;
  for (const Call& call : calls_ | std::views::reverse) {
    chain.push_back(resolve(std::exchange(at, call.site)));
    chain.back().function = display_name(*call.function);
  }
  if (chain.empty()) chain.push_back(resolve(at));
  const std::string entry = library_entry(chain);
  if (entry.empty()) return diagnostics_.report(std::move(chain), problem, hint);
  const std::string call = has_reserved_name(entry) ? "this use of the standard library" : '\'' + entry + '\'';
  if (has_reserved_name(problem) || has_reserved_name(hint))
    return diagnostics_.report(std::move(chain), call + " cannot run on a GPU", library_advice);
  diagnostics_.report(std::move(chain), fmt::format("{} cannot run on a GPU here: {}", call, problem), hint);
}

void Trace::refuse(std::string_view problem, std::string_view hint) const {
  report(problem, hint);
  throw Refusal();
}

}  // namespace weft::compiler
