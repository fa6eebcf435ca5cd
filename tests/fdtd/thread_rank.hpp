#pragma once

#include <barrier>
#include <weft/team.hpp>

namespace weft::fdtd {

/// One of several threads that share a run as ranks do.
class ThreadRank : public Team {
 public:
  struct Post {
    std::vector<std::array<std::string, 2>> boxes;
    std::barrier<> barrier{std::ssize(boxes)};
  };

  ThreadRank(Post& post, size_t rank) : post_(post), rank_(rank) {}

  size_t rank() const override { return rank_; }
  size_t size() const override { return post_.boxes.size(); }
  void start_exchange(std::array<std::string, 2> bytes) override { post_.boxes[rank_] = std::move(bytes); }

  std::array<std::string, 2> finish_exchange() override {
    const auto all = read_all();
    return {all[(rank_ + size() - 1) % size()][1], all[(rank_ + 1) % size()][0]};
  }

  std::vector<std::string> gather(std::string bytes) override {
    start_exchange({std::move(bytes)});
    std::vector<std::string> all;
    for (const auto& box : read_all()) all.push_back(box[0]);
    return rank_ == 0 ? all : std::vector<std::string>();
  }

  std::string broadcast(std::string bytes) override {
    start_exchange({std::move(bytes)});
    return read_all()[0][0];
  }

 private:
  std::vector<std::array<std::string, 2>> read_all() {
    post_.barrier.arrive_and_wait();
    auto all = post_.boxes;
    post_.barrier.arrive_and_wait();
    return all;
  }

  Post& post_;
  size_t rank_;
};

}  // namespace weft::fdtd
