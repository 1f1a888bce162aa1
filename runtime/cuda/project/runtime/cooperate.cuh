// How threads combine their values: through shuffles, shared memory and atomics.
#pragma once

#include "scalar.cuh"

namespace waferc {

constexpr int kWarp = 32, kMostThreads = 256;

// A value of any type, as the words that shuffles and shared memory take.
template <class T>
struct Words {
  static constexpr int kCount = (sizeof(T) + 3) / 4;
  uint32_t words[kCount];

  __device__ __forceinline__ static Words of(const T& value) {
    Words result{};
    memcpy(result.words, &value, sizeof value);
    return result;
  }

  __device__ __forceinline__ T value() const {
    T result;
    memcpy(static_cast<void*>(&result), words, sizeof result);
    return result;
  }
};

// Shows each thread's word to the whole block, which must pass a barrier after reading them.
//
// This is a program's only static shared memory. It is no template, so a kernel has one copy however many reductions it runs.
__device__ inline const uint32_t* share(uint32_t word) {
  __shared__ uint32_t words[kMostThreads];
  words[threadIdx.x] = word;
  __syncthreads();
  return words;
}

// The shared memory that `Rank::launch_sharing` has asked for.
__device__ __forceinline__ char* dynamic_shared() {
#ifdef __CUDACC__
  extern __shared__ __align__(16) char dynamic_bytes[];
  return dynamic_bytes;
#else
  return emulation::dynamic_shared();
#endif
}

// Combines the values of each `Lanes` neighbouring threads, in their order, into the first of them.
//
// `Lanes` is a power of two. Every thread of the warp must call it; if `Lanes` is more than a warp, of the block.
template <int Lanes, class T, class Combine>
__device__ __forceinline__ T reduce(T value, Combine combine) {
  if constexpr (Lanes <= kWarp) {
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
      Words<T> later = Words<T>::of(value);
      for (uint32_t& word : later.words) word = __shfl_down_sync(~0u, word, distance, Lanes);
      value = combine(value, later.value());
    }
    return value;
  } else {
    constexpr int kWarps = Lanes / kWarp;
    const unsigned source = (threadIdx.x / Lanes * kWarps + threadIdx.x % kWarps) * kWarp;
    Words<T> partial = Words<T>::of(reduce<kWarp>(value, combine));
    for (uint32_t& word : partial.words) {
      const uint32_t* const all = share(word);
      word = all[source];
      __syncthreads();
    }
    value = partial.value();
    return reduce<kWarps>(value, combine);
  }
}

// Combines the values that the block's `Warps` warps hold in each lane, in their order, into the first warp.
template <int Warps, class T, class Combine>
__device__ __forceinline__ T reduce_across_warps(T value, Combine combine) {
  const Words<T> own = Words<T>::of(value);
  Words<T> partial[Warps] = {};
#pragma unroll
  for (int word = 0; word < Words<T>::kCount; ++word) {
    const uint32_t* const all = share(own.words[word]);
    if (threadIdx.x < kWarp) {
      for (int warp = 1; warp < Warps; ++warp) partial[warp].words[word] = all[warp * kWarp + threadIdx.x];
    }
    __syncthreads();
  }
  if (threadIdx.x < kWarp) {
    for (int warp = 1; warp < Warps; ++warp) value = combine(value, partial[warp].value());
  }
  return value;
}

template <class T>
__device__ __forceinline__ T* at(char* arena, size_t address) { return reinterpret_cast<T*>(arena + address); }

// These two are for all the threads of a block, and end with a barrier.
template <class T>
__device__ __forceinline__ void copy_in_block(T* to, const T* from, int count) {
  for (int at = threadIdx.x; at < count; at += blockDim.x) to[at] = from[at];
  __syncthreads();
}

template <class T>
__device__ __forceinline__ void swap_one(T* a, T* b) {
  const T first = *a;
  *a = *b;
  *b = first;
}

template <class T>
__device__ __forceinline__ void swap_in_block(T* a, T* b, int count) {
  for (int at = threadIdx.x; at < count; at += blockDim.x) swap_one(a + at, b + at);
  __syncthreads();
}

template <class T>
__global__ void swap_elements(T* a, T* b, size_t count) {
  const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count) swap_one(a + at, b + at);
}

template <class T>
__global__ void store(T* to, T value) { *to = value; }

// A scalar that steers the whole block. No thread goes on, and so perhaps overwrites it, before all have read it.
template <class T>
__device__ __forceinline__ T read_in_block(const T* scalar) {
  const T value = *scalar;
  __syncthreads();
  return value;
}

// Replaces `*address` by `update(*address)` in one step. A narrow element is swapped with the word around it.
template <class T, class Update>
__device__ __forceinline__ void update_atomically(T* address, Update update) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const int offset = reinterpret_cast<uintptr_t>(address) % sizeof(Word), shift = 8 * offset;
  Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - offset);
  const Word mask = Word(Bits<T>(~0ull)) << shift;
  Word seen = *word, expected;
  do {
    expected = seen;
    const Word updated = bitcast<Bits<T>>(update(bitcast<T>(Bits<T>(expected >> shift))));
    seen = atomicCAS(word, expected, (expected & ~mask) | updated << shift);
  } while (seen != expected);
}

}  // namespace waferc
