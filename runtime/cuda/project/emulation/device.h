// What the emulated libraries share: a device, its memory and its streams. One thread drives a device at a time.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace emulation {

// Ends the process over a broken rule.
[[noreturn]] void violation(const std::string& rule);

// Returns false while it waits for something else, and is then called again.
using Task = std::function<bool()>;

// What a call puts on a stream. `issue` is called each time that it is queued, so once for each launch of a graph.
struct Work {
  const char* name;
  std::vector<Access> accesses;
  std::function<Task()> issue;
};

// For each stream, how many of its tasks are known to come earlier.
using Clock = std::map<const Stream*, uint64_t>;

struct Device;

struct Stream {
  struct Use {
    Access access;
    const char* name;
    uint64_t task;
  };

  Device* device = nullptr;
  int priority = 0;
  std::deque<Task> tasks;
  uint64_t finished = 0;
  Clock clock;
  // By tasks that the host has not yet seen finish.
  std::deque<Use> uses;
  // While it captures: the graph, and the stream that stands for this one in it.
  Graph* graph = nullptr;
  Stream* lane = nullptr;
};

struct Device {
  struct Allocation {
    size_t bytes;
    bool pinned;
  };

  int number = 0;
  std::map<const char*, Allocation> allocations;
  // The dynamic shared memory that each kernel has been allowed.
  std::map<const void*, size_t> shared_limits;
  std::deque<Stream> streams;
  // For the branches of graphs.
  std::vector<Stream*> side_streams;
  // What the host has seen finish.
  Clock seen;
  // The captures that are under way, and the count of all that have begun.
  int captures = 0;
  uint64_t captures_begun = 0;
  // Other ranks read this, to see whether a graph is launched before theirs is made.
  std::atomic<uint64_t> graphs_made{0};

  // The allocation that holds all of these bytes, if there is one.
  const Allocation* find(const void* start, size_t bytes) const;
};

Device& current_device();

// Queues work, or records it if the stream is capturing.
void submit(cudaStream_t stream, Work work);
void submit(cudaStream_t stream, const char* name, std::vector<Access> accesses, std::function<void()> run);

// Runs every thread of a kernel.
void run_grid(dim3 grid, dim3 block, size_t shared_bytes, Closure closure);

// Waits for the warp's other threads, and returns what each of the 32 has posted. That lasts until the caller's next pause.
using Post = std::array<uint32_t, 6>;
const Post* post(const Post& own);

// Ends the process unless 16 bytes are aligned, and lie in the block's dynamic shared memory.
void check_shared_vector(const void* start);

}  // namespace emulation
