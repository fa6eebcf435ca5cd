#pragma once

#include <weft/team.hpp>

#include "base/fail.hpp"
#include "fdtd/solver/archive.hpp"

namespace weft::fdtd {

/// Collective operations on any value that an `Archive` can store. They also work for a single rank with no team.
class Communicator {
 public:
  explicit Communicator(Team* given = nullptr) : team(given != nullptr && given->size() > 1 ? given : nullptr) {}

  size_t rank() const { return team != nullptr ? team->rank() : 0; }
  size_t size() const { return team != nullptr ? team->size() : 1; }

  /// Returns the lists of all ranks, one after the other, on rank 0. The other ranks get an empty list.
  template <class T>
  std::vector<T> gather(std::vector<T> own) const {
    if (team == nullptr) return own;
    std::vector<T> all;
    for (const std::string& bytes : team->gather(packed(own))) {
      ByteArchive{bytes}(own);
      std::ranges::move(own, std::back_inserter(all));
    }
    return all;
  }

  /// Returns the lists of all ranks, one after the other, on every rank.
  template <class T>
  std::vector<T> all_gather(std::vector<T> own) const {
    std::vector<T> all = gather(std::move(own));
    if (team == nullptr) return all;
    const std::string bytes = team->broadcast(packed(all));
    ByteArchive{bytes}(all);
    return all;
  }

  bool holds_on_all_ranks(bool holds) const { return std::ranges::count(all_gather(std::vector<u32>{holds}), 0U) == 0; }

  /// All ranks do some work of their own. If it throws an `Error` on any of them, all throw one.
  template <class Work>
  void share_failures(const Work& work) const {
    std::exception_ptr failure;
    std::vector<std::string> messages;
    try {
      work();
    } catch (const Error& error) {
      failure = std::current_exception();
      messages.push_back(fmt::format("on rank {}, {}", rank(), error.what()));
    }
    messages = all_gather(std::move(messages));
    if (failure) std::rethrow_exception(failure);
    if (!messages.empty()) fail("{}", messages[0]);
  }

  Team* team;

 private:
  template <class T>
  static std::string packed(T& value) {
    ByteArchive archive;
    archive(value);
    return std::move(archive.saved);
  }
};

}  // namespace weft::fdtd
