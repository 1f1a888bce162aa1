#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <utility>

#include "rank.h"

namespace waferc {
namespace {

// A wait spins for this long, since sleeping would add to a short run's time.
constexpr std::chrono::milliseconds kSpin{20};
constexpr std::chrono::microseconds kNap{50};

__global__ void mark(int* reached, int number) { *reached = number; }

}  // namespace

void fail(const char* format, ...) {
  char message[4096];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  throw std::runtime_error(message);
}

void warn() noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    fprintf(stderr, "warning: %s\n", error.what());
  }
}

size_t shard_bytes(const model_port& port) {
  size_t bytes = port.element_bytes;
  for (int dim = 0; dim < port.dimensions; ++dim) bytes *= port.shard_shape[dim];
  return bytes;
}

// Until `done(busy)`, where `busy` says whether an NCCL call is in progress.
template <class Done, class What>
void Rank::poll(Done done, What what) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    bool busy = false;
    for (const ncclComm_t comm : comms_) {
      ncclResult_t state = ncclSuccess;
      if (comm) CHECK(ncclCommGetAsyncError(comm, &state));
      busy |= state == ncclInProgress;
      if (state != ncclSuccess && state != ncclInProgress) {
        fail("%s failed: %s: %s", what(), ncclGetErrorString(state), ncclGetLastError(comm));
      }
      // NCCL's own thread fills in a new communicator's handle, which may be read only once its parent is idle.
      if (busy) break;
    }
    if (done(busy)) return;
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (options_.timeout_seconds > 0 && waited.count() > options_.timeout_seconds) {
      fail("timed out after %g s, at or after %s\n  help: see whether another rank has failed, or raise the time-out",
           options_.timeout_seconds, what());
    }
    waited < kSpin ? std::this_thread::yield() : std::this_thread::sleep_for(kNap);
  }
}

void Rank::settle(const char* what) {
  poll([](bool busy) { return !busy; }, [=] { return what; });
}

void Rank::synchronize(cudaStream_t stream) {
  const auto idle = [&](bool) {
    const cudaError_t stream_state = cudaStreamQuery(stream);
    if (stream_state != cudaErrorNotReady) CHECK(stream_state);
    return stream_state == cudaSuccess;
  };
  poll(idle, [&] { return communication_name(__atomic_load_n(&pinned_->reached, __ATOMIC_RELAXED)); });
  pinned_->reached = -1;
}

void Rank::finish() {
  synchronize();
  if (network_) synchronize(network_);
}

void Rank::meet() {
  if (!barrier_) return;
  const uint64_t ticket = barrier_->arrive();
  if (barrier_->is_open(ticket)) return;
  poll([&](bool) { return barrier_->is_open(ticket); }, [] { return "the wait for the other ranks of this process"; });
}

const char* Rank::communication_name(int number) const {
  if (number < 0) return "the arithmetic before any communication";
  if (number == outside_call()) return "a call of collectives.h";
  return number == collection() ? "the collection of results" : program_->communications.items[number];
}

void Rank::open(const Program& program) {
  program_ = &program;
  if (rank() < 0 || rank() >= program.ranks) fail("the program has ranks 0 to %d", program.ranks - 1);
  bind_thread();
  // Communication goes first, since peers are waiting for it.
  int low, high;
  CHECK(cudaDeviceGetStreamPriorityRange(&low, &high));
  compute_ = lent_stream_;
  if (!compute_) CHECK(cudaStreamCreateWithPriority(&compute_, cudaStreamNonBlocking, low));
  CHECK(cudaStreamCreateWithPriority(&network_, cudaStreamNonBlocking, high));
  CHECK(cudaEventCreateWithFlags(&ready_, cudaEventDisableTiming));
  done_.resize(program.communications.count + 2);
  for (cudaEvent_t& event : done_) CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  graphs_.resize(program.graphs);

  void* pinned;
  CHECK(cudaHostAlloc(&pinned, sizeof(Pinned), cudaHostAllocMapped));
  pinned_ = static_cast<Pinned*>(pinned);
  pinned_->reached = -1;
  if (const cudaError_t status = cudaMalloc(&arena_, std::max<size_t>(program.arena_bytes, 1))) {
    fail("the program needs %zu bytes on each GPU: %s", program.arena_bytes, cudaGetErrorString(status));
  }
  if (program.constant_bytes > 0) {
    CHECK(cudaMemcpyAsync(arena_, waferc_constants, program.constant_bytes, cudaMemcpyHostToDevice, compute_));
  }
  if (const Plans& plans = program.plans; plans.bytes > 0) {
    CHECK(cudaMemcpyAsync(at<char>(plans.address), waferc_constants + plans.offset, plans.bytes, cudaMemcpyHostToDevice,
                          compute_));
  }
  if (program.uses_gemm) gemm.open(compute_);
  synchronize();
  if (program.ranks > 1) connect();
}

void Rank::connect() {
  if (rank() == 0) {
    size_t bytes = 1;
    for (const Port& port : program_->results) bytes = std::max(bytes, shard_bytes(port));
    CHECK(cudaMalloc(&staging_, bytes));
  }
  ncclUniqueId id;
  static_assert(sizeof id == sizeof options_.id);
  memcpy(&id, &options_.id, sizeof id);
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  comms_.resize(1 + program_->splits.count);
  comms_[0] = lent_comm_;
  if (!lent_comm_) {
    barrier_ = Barrier::join(options_.id);
    CHECK(ncclCommInitRankConfig(&comms_[0], program_->ranks, id, rank(), &config));
  }
  settle("the meeting of the ranks");
  ncclComm_t* part = comms_.data() + 1;
  for (const Split& split : program_->splits) {
    CHECK(ncclCommSplit(world(), split.colors[rank()], split.keys[rank()], part++, &config));
    settle("the splitting of a communicator");
  }
}

void Rank::begin_communication(int number, cudaStream_t after) {
  CHECK(cudaEventRecord(ready_, after));
  CHECK(cudaStreamWaitEvent(network_, ready_, 0));
  if (options_.timeout_seconds > 0) launch_on(network_, mark, 1, 1, &pinned_->reached, number);
}

void Rank::begin_capture() {
  CHECK(cudaStreamBeginCapture(compute_, cudaStreamCaptureModeThreadLocal));
  capturing_ = true;
}

void Rank::end_capture(int number) {
  cudaGraph_t captured;
  capturing_ = false;
  CHECK(cudaStreamEndCapture(compute_, &captured));
  // Without this flag, every node would take the priority of the stream that launches the graph.
  const cudaError_t instantiation =
      cudaGraphInstantiateWithFlags(&graphs_[number], captured, cudaGraphInstantiateFlagUseNodePriority);
  CHECK(cudaGraphDestroy(captured));
  CHECK(instantiation);
  CHECK(cudaGraphUpload(graphs_[number], compute_));
}

void Rank::abort() noexcept {
  aborted_ = true;
  if (std::exchange(capturing_, false)) {
    // The capture is spoilt, and its status would only repeat the error that is being reported.
    cudaGraph_t partial = nullptr;
    if (cudaStreamEndCapture(compute_, &partial) == cudaSuccess) REPORT(cudaGraphDestroy(partial));
  }
  // A communicator lives on for as long as a graph refers to it.
  for (cudaGraphExec_t& graph : graphs_) {
    if (graph) REPORT(cudaGraphExecDestroy(std::exchange(graph, nullptr)));
  }
  if (lent_comm_) comms_[0] = nullptr;
  if (std::none_of(comms_.begin(), comms_.end(), [](ncclComm_t comm) { return comm; })) return;
  // An abort waits for its communicator's work, which may be stuck behind another's. One group stops them all first.
  REPORT(ncclGroupStart());
  for (auto comm = comms_.rbegin(); comm != comms_.rend(); ++comm) {
    if (*comm) REPORT(ncclCommAbort(std::exchange(*comm, nullptr)));
  }
  REPORT(ncclGroupEnd());
}

Rank::~Rank() {
  if (!compute_) return;
  report([&] {
    bind_thread();
    if (aborted_) return;
    finish();
    for (cudaGraphExec_t& graph : graphs_) {
      if (graph) CHECK(cudaGraphExecDestroy(std::exchange(graph, nullptr)));
    }
    for (auto comm = comms_.rbegin(); comm != comms_.rend(); ++comm) {
      if (!*comm || *comm == lent_comm_) continue;
      CHECK(ncclCommFinalize(*comm));
      settle("the closing of a communicator");
      CHECK(ncclCommDestroy(std::exchange(*comm, nullptr)));
    }
  });
  // Whatever could not be closed in good order.
  abort();
  for (const cudaEvent_t event : done_) {
    if (event) REPORT(cudaEventDestroy(event));
  }
  if (ready_) REPORT(cudaEventDestroy(ready_));
  if (network_) REPORT(cudaStreamDestroy(network_));
  if (!lent_stream_) REPORT(cudaStreamDestroy(compute_));
  REPORT(cudaFreeHost(pinned_));
  REPORT(cudaFree(staging_));
  REPORT(cudaFree(arena_));
}

}  // namespace waferc
