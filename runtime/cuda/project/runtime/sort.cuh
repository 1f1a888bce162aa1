// The place of each key in the stable order of its run, by CUB's radix sort.
//
// All runs are sorted at once, with the number of the run above the key's bits, so a few long runs fill the GPU too.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "rank.h"

namespace waferc {

// Keys and ranks have the shape [outer, length, inner], and a run lies along `length`.
struct Runs {
  uint32_t outer, length, inner;

  __host__ __device__ uint32_t count() const { return outer * length * inner; }
};

static __global__ void pack_keys(Runs runs, const int32_t* keys, uint64_t* packed, uint32_t* places) {
  const uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= runs.count()) return;
  const uint64_t run = at / runs.inner / runs.length * runs.inner + at % runs.inner;
  packed[at] = run << 32 | (uint32_t(keys[at]) ^ 0x80000000u);
  places[at] = at;
}

static __global__ void write_ranks(Runs runs, const uint32_t* places, int32_t* ranks) {
  const uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < runs.count()) ranks[places[at]] = int32_t(at % runs.length);
}

// The scratch holds two copies of the packed keys and of their places, and the rest of it is CUB's.
inline void rank_keys(Rank& rank, Runs runs, const int32_t* keys, int32_t* ranks, char* scratch, size_t scratch_bytes) {
  constexpr unsigned kThreads = 256;
  const unsigned blocks = (runs.count() + kThreads - 1) / kThreads;
  const size_t room = size_t{blocks} * kThreads;
  uint64_t* const wide = reinterpret_cast<uint64_t*>(scratch);
  uint32_t* const narrow = reinterpret_cast<uint32_t*>(wide + 2 * room);
  cub::DoubleBuffer<uint64_t> packed(wide, wide + room);
  cub::DoubleBuffer<uint32_t> places(narrow, narrow + room);
  int bits = 32;
  while (uint64_t{runs.outer} * runs.inner > uint64_t{1} << (bits - 32)) ++bits;

  size_t needed = 0, left = scratch_bytes - 24 * room;
  CHECK(cub::DeviceRadixSort::SortPairs(nullptr, needed, packed, places, int(runs.count()), 0, bits, rank.stream()));
  if (needed > left) fail("CUB needs %zu bytes to sort, and %zu were planned\n  help: please report this", needed, left);
  rank.launch(pack_keys, blocks, kThreads, runs, keys, packed.Current(), places.Current());
  CHECK(cub::DeviceRadixSort::SortPairs(narrow + 2 * room, left, packed, places, int(runs.count()), 0, bits,
                                        rank.stream()));
  rank.launch(write_ranks, blocks, kThreads, runs, static_cast<const uint32_t*>(places.Current()), ranks);
}

}  // namespace waferc
