// Runs the threads of a kernel, with their barriers, shuffles and copies to shared memory.
//
// The schedule is the most lopsided that CUDA allows, so that a missing barrier gives a wrong result: blocks run last
// first, each warp runs as far as it can before the next starts, and the order of warps turns round at each barrier.

#include <algorithm>
#include <chrono>

#include "device.h"
#include "fiber.h"

__thread uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulation {
namespace {

constexpr unsigned kWarp = 32;
constexpr std::chrono::seconds kLongestBlock{120};

struct Thread {
  enum State { kNew, kReady, kAtShuffle, kAtBarrier, kDone } state;
  uint3 index;
  Fiber* fiber;
  // The line of the barrier, or what it gives to the shuffle.
  int line;
  Post given;
  // Its copies that have not landed, and the number of the group that a new one joins.
  struct Copy {
    void* to;
    const void* from;
    unsigned group;
  };
  std::vector<Copy> copies;
  unsigned group;
};

class Scheduler {
 public:
  void run(dim3 grid, dim3 block, size_t shared_bytes, Closure closure) {
    // A new allocation has just this size, so the address sanitizer sees its end.
    shared = std::vector<uint4>((shared_bytes + sizeof(uint4) - 1) / sizeof(uint4));
    closure_ = closure;
    gridDim = {grid.x, grid.y, grid.z};
    blockDim = {block.x, block.y, block.z};
    threads_.resize(block.x * block.y * block.z);
    for (unsigned at = 0; at < threads_.size(); ++at) {
      threads_[at].index = {at % block.x, at / block.x % block.y, at / block.x / block.y};
    }
    for (uint64_t at = uint64_t{grid.x} * grid.y * grid.z; at-- > 0;) {
      blockIdx = {unsigned(at % grid.x), unsigned(at / grid.x % grid.y), unsigned(at / grid.x / grid.y)};
      run_block();
    }
  }

  // Pauses the running thread, and returns it once it may go on.
  Thread& pause(Thread::State state) {
    Thread& self = running();
    self.state = state;
    Fiber::yield();
    return self;
  }

  Thread& running() { return threads_[running_]; }

  std::vector<uint4> shared;
  // What the running warp gave to its last shuffle.
  Post posts[kWarp];

 private:
  static void serve();

  void run_block() {
    for (Thread& thread : threads_) thread.state = Thread::kNew, thread.copies.clear();
    std::fill(shared.begin(), shared.end(), uint4{~0u, ~0u, ~0u, ~0u});
    const unsigned warps = (threads_.size() + kWarp - 1) / kWarp;
    const auto start = std::chrono::steady_clock::now();
    for (bool backwards = blockIdx.x % 2;; backwards = !backwards) {
      for (unsigned at = 0; at < warps; ++at) run_warp((backwards ? warps - 1 - at : at) * kWarp);
      const Thread first = threads_[0];
      for (Thread& thread : threads_) {
        if (thread.state != first.state || (thread.state == Thread::kAtBarrier && thread.line != first.line)) {
          const int line = first.state == Thread::kAtBarrier ? first.line : thread.line;
          violation("only some of a block's threads reach the __syncthreads on line " + std::to_string(line));
        }
        if (thread.state == Thread::kAtBarrier) thread.state = Thread::kReady;
      }
      if (first.state == Thread::kDone) return;
      if (std::chrono::steady_clock::now() - start > kLongestBlock) violation("a loop in a kernel does not end");
    }
  }

  // Until all its threads are done or at a barrier.
  void run_warp(unsigned first) {
    warp_end_ = std::min<unsigned>(first + kWarp, threads_.size());
    const auto begin = threads_.begin() + first, end = threads_.begin() + warp_end_;
    for (;;) {
      for (running_ = first; running_ < warp_end_; ++running_) {
        if (running().state == Thread::kNew) running().fiber = take_fiber();
        if (running().state > Thread::kReady) continue;
        threadIdx = running().index;
        running().fiber->resume();
      }
      const auto waiting = std::count_if(begin, end, [](auto& thread) { return thread.state == Thread::kAtShuffle; });
      if (waiting == 0) return;
      if (waiting != kWarp) violation("only " + std::to_string(waiting) + " of a warp's 32 threads reach a shuffle");
      for (auto thread = begin; thread != end; ++thread) {
        posts[thread - begin] = thread->given;
        thread->state = Thread::kReady;
      }
    }
  }

  Fiber* take_fiber() {
    if (idle_.empty()) return &fibers_.emplace_back(serve);
    Fiber* fiber = idle_.back();
    idle_.pop_back();
    return fiber;
  }

  Closure closure_{};
  std::vector<Thread> threads_;
  unsigned running_ = 0, warp_end_ = 0;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
};

thread_local Scheduler scheduler;

// A fiber goes straight on to the warp's next thread, so a kernel that never pauses costs one switch a warp.
void Scheduler::serve() {
  for (Scheduler& self = scheduler;;) {
    self.closure_.call(self.closure_.arguments);
    Fiber* fiber = self.running().fiber;
    self.running().state = Thread::kDone;
    if (self.running_ + 1 < self.warp_end_ && self.threads_[self.running_ + 1].state == Thread::kNew) {
      Thread& next = self.threads_[++self.running_];
      next.fiber = fiber;
      threadIdx = next.index;
    } else {
      self.idle_.push_back(fiber);
      Fiber::yield();
    }
  }
}

}  // namespace

void run_grid(dim3 grid, dim3 block, size_t shared_bytes, Closure closure) {
  scheduler.run(grid, block, shared_bytes, closure);
}

char* dynamic_shared() { return reinterpret_cast<char*>(scheduler.shared.data()); }

void check_shared_vector(const void* start) {
  const size_t offset = static_cast<const char*>(start) - dynamic_shared();
  if (offset % sizeof(uint4) != 0 || offset / sizeof(uint4) >= scheduler.shared.size()) {
    violation("16 bytes are not aligned, or lie outside the block's shared memory");
  }
}

// Until it lands, its place holds NaNs.
void copy_async(void* to, const void* from) {
  check_shared_vector(to);
  if (uintptr_t(from) % sizeof(uint4) != 0) violation("the source of a cp.async is not aligned to 16 bytes");
  memset(to, 0xff, sizeof(uint4));
  scheduler.running().copies.push_back({to, from, scheduler.running().group});
}

void await_copies(unsigned pending) {
  Thread& self = scheduler.running();
  ++self.group;
  auto copy = self.copies.begin();
  for (; copy != self.copies.end() && self.group - copy->group > pending; ++copy) {
    copy->from ? memcpy(copy->to, copy->from, sizeof(uint4)) : memset(copy->to, 0, sizeof(uint4));
  }
  self.copies.erase(self.copies.begin(), copy);
}

const Post* post(const Post& own) {
  scheduler.running().given = own;
  scheduler.pause(Thread::kAtShuffle);
  return scheduler.posts;
}

void barrier(int line) {
  scheduler.running().line = line;
  scheduler.pause(Thread::kAtBarrier);
}

uint32_t shuffle(unsigned mask, uint32_t value, unsigned source_lane) {
  if (mask != ~0u) violation("only shuffles of a whole warp are emulated");
  return post({value})[source_lane][0];
}

}  // namespace emulation
