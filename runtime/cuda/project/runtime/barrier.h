// A barrier among the ranks of one run that share a process. It never blocks, so that a wait for it can time out.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "../model.h"

namespace waferc {

class Barrier {
 public:
  // Every rank joins before its communicator is made, so all have joined by the time that any arrives.
  static std::shared_ptr<Barrier> join(const model_id& id) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Barrier>> runs;
    const std::lock_guard<std::mutex> lock(mutex);
    for (auto run = runs.begin(); run != runs.end();) run = run->second.expired() ? runs.erase(run) : std::next(run);
    std::weak_ptr<Barrier>& known = runs[std::string(id.bytes, sizeof id.bytes)];
    std::shared_ptr<Barrier> barrier = known.lock();
    if (!barrier) known = barrier = std::make_shared<Barrier>();
    ++barrier->members_;
    return barrier;
  }

  // Returns the ticket for `is_open`.
  uint64_t arrive() { return (arrivals_++ / members_ + 1) * members_; }
  bool is_open(uint64_t ticket) const { return arrivals_ >= ticket; }

 private:
  std::atomic<uint64_t> members_{0}, arrivals_{0};
};

}  // namespace waferc
