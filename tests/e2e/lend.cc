// Runs a project of one all-gather on a communicator and a stream that the caller owns, under emulation.
//
// `scripts/cuda_checks.py` links it with that project, in which each rank's part has kWords words.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "collectives.h"

namespace {

constexpr size_t kWords = 1024;

void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "%s: %s\n", what, model_error());
  _Exit(1);
}

// Ranks lie on the devices in reverse, so only the communicator can tell which is which.
void run(ncclUniqueId id, int rank) {
  const int ranks = model_ranks();
  ncclComm_t comm, half;
  cudaStream_t stream;
  void *part, *whole;
  require(cudaSetDevice(ranks - 1 - rank) == cudaSuccess && ncclCommInitRank(&comm, ranks, id, rank) == ncclSuccess &&
              ncclCommSplit(comm, rank % 2, rank, &half, nullptr) == ncclSuccess &&
              cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0) == cudaSuccess &&
              cudaMalloc(&part, 4 * kWords) == cudaSuccess && cudaMalloc(&whole, 4 * kWords * ranks) == cudaSuccess,
          "the caller cannot start");
  std::vector<uint32_t> wanted(kWords * ranks), found(wanted.size());
  const auto fill = [&](uint32_t first, void* to) {
    for (uint32_t& word : wanted) word = first++;
    cudaMemcpyAsync(to, &wanted[rank * kWords], 4 * kWords, cudaMemcpyHostToDevice, stream);
  };
  const auto is_gathered = [&](const void* from) {
    cudaMemcpyAsync(found.data(), from, 4 * found.size(), cudaMemcpyDeviceToHost, stream);
    return cudaStreamSynchronize(stream) == cudaSuccess && found == wanted;
  };

  model_options options{};
  options.timeout_seconds = 60;
  model* self;
  require(model_create_on(&options, half, stream, &self) != 0 && strstr(model_error(), "the communicator has"),
          "a communicator of another size is taken");
  require(model_create_on(&options, comm, stream, &self) == 0 && model_stream(self) == stream, "no model");
  fill(1, part);
  require(wafercAllGather(part, whole, kWords, ncclUint32, self, stream) == ncclSuccess && is_gathered(whole),
          "the schedule is wrong");
  fill(2, model_argument(self, 0));
  require(model_launch(self) == 0 && is_gathered(model_result(self, 0)), "the program is wrong");
  model_destroy(self);

  // A failure leaves the caller's communicator open too.
  require(model_create_on(&options, comm, nullptr, &self) == 0 && model_stream(self) != stream, "no second model");
  require(wafercDispatch(part, whole, 1, ncclUint32, self, stream) != ncclSuccess, "a dispatch has no routing");
  model_destroy(self);
  fill(3, part);
  require(ncclAllGather(part, whole, kWords, ncclUint32, comm, stream) == ncclSuccess && is_gathered(whole),
          "the communicator has not outlived the models");
  cudaFree(part), cudaFree(whole), cudaStreamDestroy(stream), ncclCommDestroy(half), ncclCommDestroy(comm);
}

}  // namespace

int main() {
  ncclUniqueId id;
  require(ncclGetUniqueId(&id) == ncclSuccess, "no id");
  std::vector<std::thread> threads;
  for (int rank = 0; rank < model_ranks(); ++rank) threads.emplace_back(run, id, rank);
  for (std::thread& thread : threads) thread.join();
  puts("ok  a schedule runs on the caller's communicator and stream, which outlive the model");
}
