// One GPU's share of a run: its memory, streams, communicators and graphs.
//
// Arithmetic goes on one stream and communication on another. Its own communicators are non-blocking and the host only
// ever polls, so that no wait can outlast the time-out.
#pragma once

#include <vector>

#include "barrier.h"
#include "check.h"
#include "gemm.h"
#include "program.h"

namespace waferc {

class Rank {
 public:
  // A communicator or a stream that the caller lends is used in place of a new one, and is left open.
  explicit Rank(const model_options& options, ncclComm_t comm = nullptr, cudaStream_t stream = nullptr)
      : options_(options), lent_comm_(comm), lent_stream_(stream) {}
  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;
  ~Rank();

  void open(const Program& program);
  void bind_thread() const { CHECK(cudaSetDevice(options_.device)); }
  // Stops communication at once, so that neither this rank nor its destructor waits for peers.
  void abort() noexcept;
  bool aborted() const { return aborted_; }

  int rank() const { return options_.rank; }
  cudaStream_t stream() const { return compute_; }
  ncclComm_t world() const { return comms_[0]; }
  // Null on a rank that the split leaves out.
  ncclComm_t split(int number) const { return comms_[1 + number]; }

  template <class T>
  T* at(size_t address) const {
    return reinterpret_cast<T*>(static_cast<char*>(arena_) + address);
  }

  template <class... Params, class... Args>
  static void launch_on(cudaStream_t stream, void (*kernel)(Params...), unsigned blocks, dim3 threads, Args... args) {
    const cudaLaunchConfig_t config = configure(stream, blocks, threads);
    CHECK(cudaLaunchKernelEx(&config, kernel, args...));
  }

  template <class... Params, class... Args>
  void launch(void (*kernel)(Params...), unsigned blocks, dim3 threads, Args... args) const {
    launch_on(compute_, kernel, blocks, threads, args...);
  }

  // With so many bytes of dynamic shared memory for each block. Beyond 48 KiB, a kernel must be allowed them on each device.
  template <class... Params, class... Args>
  void launch_sharing(size_t bytes, void (*kernel)(Params...), unsigned blocks, dim3 threads, Args... args) const {
    if (!capturing_) CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)));
    cudaLaunchConfig_t config = configure(compute_, blocks, threads);
    config.dynamicSmemBytes = bytes;
    CHECK(cudaLaunchKernelEx(&config, kernel, args...));
  }

  void copy(void* to, const void* from, size_t bytes) const {
    CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, compute_));
  }

  // Runs `work(stream)` on the network's stream, after all that is queued on `after` and beside whatever follows there.
  template <class Work>
  void converse(int number, cudaStream_t after, Work work) {
    begin_communication(number, after);
    work(network_);
    CHECK(cudaEventRecord(done_[number], network_));
  }

  // Makes `calls()` one NCCL group.
  template <class Calls>
  void group(int number, Calls calls) {
    CHECK(ncclGroupStart());
    try {
      calls();
    } catch (...) {
      REPORT(ncclGroupEnd());
      throw;
    }
    CHECK(ncclGroupEnd());
    // Only then is the group on its stream.
    settle(communication_name(number));
  }

  // Runs `calls(stream)` as one group, after the arithmetic so far.
  template <class Calls>
  void communicate(int number, Calls calls) {
    converse(number, compute_, [&](cudaStream_t stream) { group(number, [&] { calls(stream); }); });
  }

  // Makes later work wait for a communication.
  void await(int number, cudaStream_t stream) const { CHECK(cudaStreamWaitEvent(stream, done_[number], 0)); }
  void await(int number) const { await(number, compute_); }

  // The first time, runs `work` and then captures it. Later calls launch the graph.
  //
  // That first run is the warm-up: NCCL connects, and kernels load, outside any capture. Making a graph can wait for
  // every GPU of the process, so no rank does it while another's collective is waiting on its GPU.
  template <class Work>
  void graph(int number, Work work) {
    if (options_.without_graphs) return work();
    if (graphs_[number]) {
      meet();
      CHECK(cudaGraphLaunch(graphs_[number], compute_));
      return;
    }
    work();
    finish();
    meet();
    begin_capture();
    work();
    end_capture(number);
    meet();
  }

  // Waits for a scalar that steers the host.
  template <class T>
  T read(const T* scalar) {
    CHECK(cudaMemcpyAsync(&pinned_->scalar, scalar, sizeof(T), cudaMemcpyDeviceToHost, compute_));
    synchronize();
    T value;
    memcpy(&value, &pinned_->scalar, sizeof value);
    return value;
  }

  void synchronize(cudaStream_t stream);
  void synchronize() { synchronize(compute_); }
  // Waits for both streams.
  void finish();

  // The number of the communication that brings results to rank 0, and where rank 0 receives them.
  int collection() const { return int(done_.size()) - 2; }
  void* staging() const { return staging_; }
  // That of the calls of collectives.h.
  int outside_call() const { return collection() + 1; }

  Gemm gemm;

 private:
  struct Pinned {
    uint64_t scalar;
    // The last communication that the device has reached, which a time-out names.
    int reached;
  };

  static cudaLaunchConfig_t configure(cudaStream_t stream, unsigned blocks, dim3 threads) {
    cudaLaunchConfig_t config{};
    config.gridDim = blocks;
    config.blockDim = threads;
    config.stream = stream;
    return config;
  }

  void connect();
  // Waits for the other ranks of this process.
  void meet();
  void begin_communication(int number, cudaStream_t after);
  void begin_capture();
  void end_capture(int number);
  const char* communication_name(int number) const;
  // Waits until no communicator has a call in progress. `what` is for messages.
  void settle(const char* what);
  template <class Done, class What>
  void poll(Done done, What what);

  model_options options_;
  const ncclComm_t lent_comm_;
  const cudaStream_t lent_stream_;
  const Program* program_ = nullptr;
  void *arena_ = nullptr, *staging_ = nullptr;
  Pinned* pinned_ = nullptr;
  cudaStream_t compute_ = nullptr, network_ = nullptr;
  cudaEvent_t ready_ = nullptr;
  std::vector<cudaEvent_t> done_;
  // The world, and then each split.
  std::vector<ncclComm_t> comms_{nullptr};
  std::shared_ptr<Barrier> barrier_;
  std::vector<cudaGraphExec_t> graphs_;
  bool capturing_ = false, aborted_ = false;
};

// The bytes of the box that each rank holds.
size_t shard_bytes(const model_port& port);

}  // namespace waferc
