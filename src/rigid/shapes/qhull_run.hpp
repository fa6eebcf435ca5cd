#pragma once

#include <libqhull_r/libqhull_r.h>
#include <libqhull_r/qset_r.h>

#include <cstdio>
#include <new>
#include <string>
#include <vector>

namespace weft::rigid {

/// One run of Qhull. Its own messages are discarded, because the caller's error says what was wrong.
class QhullRun {
 public:
  QhullRun(std::vector<double>& coordinates, std::string options) {
    if (messages_ == nullptr) throw std::bad_alloc();
    qh_zero(&state, messages_);
    options.insert(0, "qhull ");
    succeeded = qh_new_qhull(&state, 3, static_cast<int>(coordinates.size() / 3), coordinates.data(), False,
                             options.data(), nullptr, messages_) == 0;
  }
  QhullRun(const QhullRun&) = delete;
  QhullRun& operator=(const QhullRun&) = delete;

  ~QhullRun() {
    int unfreed_blocks = 0;
    int unfreed_bytes = 0;
    qh_freeqhull(&state, False);
    qh_memfreeshort(&state, &unfreed_blocks, &unfreed_bytes);
    std::fclose(messages_);
  }

  qhT state{};
  bool succeeded = false;

 private:
  std::FILE* messages_ = fmemopen(nullptr, 1024, "w+");
};

}  // namespace weft::rigid
