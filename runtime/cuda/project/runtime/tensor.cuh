// Tiles of 16-bit floats in shared memory, and a warp's products of them on the tensor cores.
//
// The first four functions are instructions of PTX, which the emulation has too.
#pragma once

#include "cooperate.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "this program has kernels for the tensor cores of Ampere and later: set ARCH to sm_80 or more"
#endif

namespace waferc {

// 16 bytes of global memory. One that does not exist stands for zeros, and its address is not used.
struct Vector {
  const void* address;
  bool exists;

  __device__ __forceinline__ Vector where(bool is_inside) const { return {address, bool(exists & is_inside)}; }
};

// Starts to copy a vector to shared memory.
__device__ __forceinline__ void copy_async(void* to, Vector from) {
#ifdef __CUDACC__
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
               "l"(__cvta_generic_to_global(from.address)), "r"(from.exists ? 16 : 0) : "memory");
#else
  emulation::copy_async(to, from.exists ? from.address : nullptr);
#endif
}

// Makes a group of the thread's new copies, and waits until no more than its `Pending` latest groups are under way.
template <int Pending>
__device__ __forceinline__ void await_copies() {
#ifdef __CUDACC__
  asm volatile("cp.async.commit_group;\n\tcp.async.wait_group %0;" ::"n"(Pending) : "memory");
#else
  emulation::await_copies(Pending);
#endif
}

// A warp loads four 8x8 matrices. Each lane names a row, and gets two elements of each matrix.
template <bool Transposed>
__device__ __forceinline__ void load_matrices(uint32_t (&pairs)[4], const uint16_t* row) {
#ifdef __CUDACC__
  const unsigned address = __cvta_generic_to_shared(row);
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3]) : "r"(address) : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3]) : "r"(address) : "memory");
  }
#else
  emulation::load_matrices(pairs, row, Transposed);
#endif
}

// A warp adds the product of a 16x16 and a 16x8 matrix to its sums.
template <class T>
__device__ __forceinline__ void multiply_matrices(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#ifdef __CUDACC__
#define WAFERC_MMA(type)                                                                                              \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "      \
               "{%8, %9}, {%0, %1, %2, %3};"                                                                          \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                           \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, bf16>) {
    WAFERC_MMA("bf16");
  } else {
    WAFERC_MMA("f16");
  }
#undef WAFERC_MMA
#else
  emulation::multiply_matrices(sums, a, b0, b1, std::is_same_v<T, bf16>);
#endif
}

// The elements of 16 bytes. Each row of a tile has so many more, so that eight rows lie in different banks.
constexpr int kVector = 8;

template <int Rows, int Columns>
struct alignas(16) Tile {
  uint16_t elements[Rows][Columns + kVector];

  // `source(row, column)` gives a `Vector`. The tile is whole after `await_copies` and a barrier.
  template <int Threads, class Source>
  __device__ __forceinline__ void fetch(Source source) {
    constexpr int kAcross = Columns / kVector, kAll = Rows * kAcross;
#pragma unroll
    for (int first = 0; first < kAll; first += Threads) {
      const unsigned at = first + threadIdx.x, row = at / kAcross, column = at % kAcross * kVector;
      if (kAll % Threads != 0 && at >= kAll) break;
      copy_async(&elements[row][column], source(row, column));
    }
  }

  // 32 rows and 16 columns, as a left operand.
  __device__ __forceinline__ void load_left(uint32_t (&left)[2][4], int row, int column) const {
    const int lane = threadIdx.x % kWarp;
#pragma unroll
    for (int m = 0; m < 2; ++m) load_matrices<false>(left[m], &elements[row + 16 * m + lane % 16][column + lane / 16 * 8]);
  }
};

// A warp's sums for 32 rows. Each lane has `Columns / 4` columns of four rows.
template <int Columns>
struct Sums {
  float values[2][Columns / 8][4] = {};

  // Calls `visit(sum, own, row, column)` for each of the lane's sums, where `own` counts the lane's rows.
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) {
#pragma unroll
    for (int own = 0; own < 4; ++own) {
#pragma unroll
      for (int at = 0; at < Columns / 4; ++at) {
        visit(values[own / 2][at / 2][own % 2 * 2 + at % 2], own, row(own), at / 2 * 8 + threadIdx.x % 4 * 2 + at % 2);
      }
    }
  }

  __device__ __forceinline__ static unsigned row(int own) { return 8 * own + threadIdx.x % kWarp / 4; }

  // Adds 16 terms, from `term` on, for the columns from `column` on. `ByTerms` says that each of the tile's rows is a term.
  template <class T, bool ByTerms, class Right>
  __device__ __forceinline__ void add(const uint32_t (&left)[2][4], const Right& right, int term, int column) {
    const int lane = threadIdx.x % kWarp, down = term + lane % 16, across = column + lane / 16 * 8;
#pragma unroll
    for (int n = 0; n < Columns / 8; n += 2) {
      uint32_t pairs[4];
      load_matrices<ByTerms>(pairs, ByTerms ? &right.elements[down][across + 8 * n]
                                            : &right.elements[across + 8 * n + lane % 8][term + lane / 8 % 2 * 8]);
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        multiply_matrices<T>(values[m][n], left[m], pairs[0], pairs[1]);
        multiply_matrices<T>(values[m][n + 1], left[m], pairs[2], pairs[3]);
      }
    }
  }

  // Its 16 columns from `column` on, rounded, as a left operand. Every lane has its own part of that already.
  template <class T>
  __device__ __forceinline__ void round_to_left(uint32_t (&left)[2][4], int column) const {
#pragma unroll
    for (int at = 0; at < 8; ++at) {
      const float* const pair = &values[at / 4][column / 8 + at / 2 % 2][at % 2 * 2];
      left[at / 4][at % 4] = bitcast<uint16_t>(convert<T>(pair[0])) | uint32_t{bitcast<uint16_t>(convert<T>(pair[1]))} << 16;
    }
  }
};

// A block's sums on their way out, so that neighbouring threads finish neighbouring columns.
template <int Rows, int Columns>
struct Staging {
  float values[Rows][Columns + kVector];

  template <int Threads, class Finish>
  __device__ __forceinline__ void drain(Finish finish) const {
    __syncthreads();
#pragma unroll 4
    for (unsigned at = threadIdx.x; at < Rows * Columns; at += Threads) {
      finish(at / Columns, at % Columns, values[at / Columns][at % Columns]);
    }
  }
};

}  // namespace waferc
