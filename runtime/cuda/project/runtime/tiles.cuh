// A product whose operands are fetched through functions of their indices: for a convolution, an implicit GEMM.
//
// Each of a block's eight warps has 32 rows and 64 columns. Two steps of terms are on their way while one is multiplied.
#pragma once

#include "tensor.cuh"

namespace waferc {

template <int WarpsAcross>
union TileMemory {
  static constexpr int kRows = 32 * 8 / WarpsAcross, kColumns = 64 * WarpsAcross, kTerms = 32, kStages = 3;

  struct {
    Tile<kRows, kTerms> left;
    Tile<kTerms, kColumns> right;
  } stages[kStages];
  Staging<kRows, kColumns> sums;
};

// `left(batch, row, term)` and `right(batch, term, column)` each give a `Vector`.
// `finish(batch, row, column, sum)` stores a result.
template <class T, class Index, Index M, Index N, Index K, int WarpsAcross, class Left, class Right, class Finish>
__device__ __forceinline__ void multiply_tiles(Left left, Right right, Finish finish) {
  using Memory = TileMemory<WarpsAcross>;
  constexpr int kThreads = 8 * kWarp, kTerms = Memory::kTerms, kStages = Memory::kStages;
  constexpr Index kDown = (M - 1) / Memory::kRows + 1, kAcross = (N - 1) / Memory::kColumns + 1;
  constexpr Index kSteps = (K - 1) / kTerms + 1;
  Memory& memory = *reinterpret_cast<Memory*>(dynamic_shared());
  const Index batch = blockIdx.x / kAcross / kDown, top = blockIdx.x / kAcross % kDown * Memory::kRows;
  const Index side = blockIdx.x % kAcross * Memory::kColumns;
  const int warp = threadIdx.x / kWarp, own_top = warp / WarpsAcross * 32, own_side = warp % WarpsAcross * 64;

  const auto fetch = [&](Index step, int stage) {
    if (step >= kSteps) return;
    const Index first = step * kTerms;
    const auto has = [&](Index term) { return K % kTerms == 0 || term < K; };
    memory.stages[stage].left.template fetch<kThreads>([&](Index row, Index term) {
      return left(batch, top + row, first + term).where((top + row < M) & has(first + term));
    });
    memory.stages[stage].right.template fetch<kThreads>([&](Index term, Index column) {
      return right(batch, first + term, side + column).where((side + column < N) & has(first + term));
    });
  };
  fetch(0, 0);
  await_copies<1>();
  fetch(1, 1);
  Sums<64> sums;
  int stage = 0, spent = kStages - 1;
  for (Index step = 0; step < kSteps; ++step, spent = stage, stage = stage + 1 < kStages ? stage + 1 : 0) {
    await_copies<1>();
    // After this barrier the step's tiles are whole, and no warp reads those of the step before.
    __syncthreads();
    fetch(step + 2, spent);
#pragma unroll
    for (int term = 0; term < kTerms; term += 16) {
      uint32_t rows[2][4];
      memory.stages[stage].left.load_left(rows, own_top, term);
      sums.add<T, true>(rows, memory.stages[stage].right, term, own_side);
    }
  }
  __syncthreads();
  sums.each([&](float sum, int, int row, int column) { memory.sums.values[own_top + row][own_side + column] = sum; });
  memory.sums.template drain<kThreads>([&](Index row, Index column, float sum) {
    if (top + row < M && side + column < N) finish(batch, top + row, side + column, sum);
  });
}

}  // namespace waferc
