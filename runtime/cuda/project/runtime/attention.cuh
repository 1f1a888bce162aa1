// Attention that stores no score. Each of a block's four warps has 32 queries, and takes the keys 64 at a time.
//
// A query keeps its greatest score so far, and scales its sums down whenever that rises. Values are fetched while scores
// are computed, and the next keys while values are summed.
#pragma once

#include "tensor.cuh"

namespace waferc {

// A block's tiles of keys. Before the first, and from the end on, a mask gives a query one score for all keys.
struct KeySpan {
  unsigned first, end;
};

template <int Depth, int Width>
union AttentionMemory {
  static constexpr int kQueries = 128, kKeys = 64, kDepth = (Depth + 15) / 16 * 16, kWidth = (Width + 15) / 16 * 16;

  struct {
    Tile<kQueries, kDepth> queries;
    Tile<kKeys, kDepth> keys;
    Tile<kKeys, kWidth> values;
  } tiles;
  Staging<kQueries, kWidth> sums;
};

// e to the power of a number that is not positive. A result too small to be normal is 0, which saves three instructions.
__device__ __forceinline__ float weight(float exponent) {
  float power = exponent * 1.44269504f;
#ifdef __CUDACC__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return power;
#else
  return power < -126 ? 0.0f : exp2f(power);
#endif
}

// Combines the values of the four lanes that share a row.
template <class Combine>
__device__ __forceinline__ float across_row(float value, Combine combine) {
  value = combine(value, bitcast<float>(__shfl_xor_sync(~0u, bitcast<uint32_t>(value), 1)));
  return combine(value, bitcast<float>(__shfl_xor_sync(~0u, bitcast<uint32_t>(value), 2)));
}

// `query(batch, row, element)`, and `key` and `value` likewise, each give a `Vector`. `score(batch, query, key, product)`
// is what the softmax takes, and `finish(batch, query, element, sum)` stores a result.
template <class T, class Index, Index Queries, Index Keys, int Depth, int Width, class Query, class Key, class Value,
          class Score, class Finish>
__device__ __forceinline__ void attend(const KeySpan* spans, bool has_finite_values, Query query, Key key, Value value, Score score,
                                       Finish finish) {
  using Memory = AttentionMemory<Depth, Width>;
  constexpr int kThreads = 4 * kWarp, kKeys = Memory::kKeys;
  constexpr Index kDown = (Queries - 1) / Memory::kQueries + 1, kTiles = (Keys - 1) / kKeys + 1;
  // The power of a number below `kVanishes` is 0 in f32.
  constexpr float kVanishes = -128;
  Memory& memory = *reinterpret_cast<Memory*>(dynamic_shared());
  // Under a causal mask the last queries take longest, so they start first.
  const Index batch = blockIdx.x / kDown, down = kDown - 1 - blockIdx.x % kDown, top = down * Memory::kQueries;
  const int own_top = threadIdx.x / kWarp * 32;
  const KeySpan span = spans[down];

  const auto fetch = [&](auto& tile, auto source, Index first, Index rows, Index columns) {
    tile.template fetch<kThreads>([&](Index row, Index column) {
      return source(batch, first + row, column).where((first + row < rows) & (column < columns));
    });
  };
  const auto first_key = [&](Index turn) { return (span.first + turn) % kTiles * kKeys; };
  // Rows past the end repeat the last query's mask.
  const auto query_of = [&](int row) { return minimum<Index>(top + own_top + row, Queries - 1); };

  fetch(memory.tiles.queries, query, top, Queries, Depth);
  Sums<Memory::kWidth> sums;
  float greatest[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, totals[4] = {};
  for (Index turn = 0, stop = span.end - span.first;; stop = kTiles) {
    if (turn < stop) fetch(memory.tiles.keys, key, first_key(turn), Keys, Depth);
    for (; turn < stop; ++turn) {
      const Index first = first_key(turn);
      uint32_t left[2][4];
      await_copies<0>();
      __syncthreads();
      fetch(memory.tiles.values, value, first, Keys, Width);
      Sums<kKeys> scores;
#pragma unroll
      for (int term = 0; term < Memory::kDepth; term += 16) {
        memory.tiles.queries.load_left(left, own_top, term);
        scores.template add<T, false>(left, memory.tiles.keys, term, 0);
      }
      await_copies<0>();
      __syncthreads();
      if (turn + 1 < stop) fetch(memory.tiles.keys, key, first_key(turn + 1), Keys, Depth);

      float bases[4] = {greatest[0], greatest[1], greatest[2], greatest[3]}, scales[4];
      scores.each([&](float& it, int own, int row, int column) {
        it = Keys % kKeys == 0 || first + column < Keys ? score(batch, query_of(row), first + column, it) : -INFINITY;
        bases[own] = fmaxf(bases[own], it);
      });
#pragma unroll
      for (int own = 0; own < 4; ++own) {
        const float now = across_row(bases[own], [](float a, float b) { return fmaxf(a, b); });
        bases[own] = now == -INFINITY ? 0.0f : now;
        scales[own] = weight(greatest[own] - bases[own]);
        greatest[own] = now;
        totals[own] *= scales[own];
      }
      scores.each([&](float& it, int own, int, int) { totals[own] += it = weight(it - bases[own]); });
      sums.each([&](float& it, int own, int, int) { it *= scales[own]; });
#pragma unroll
      for (int term = 0; term < kKeys; term += 16) {
        scores.template round_to_left<T>(left, term);
        sums.template add<T, true>(left, memory.tiles.values, term, 0);
      }
    }
    if (stop == kTiles) break;
    // The masked keys are left out only if they would get no weight at all, and that times their values is 0.
    bool weighs = !has_finite_values;
#pragma unroll
    for (int own = 0; own < 4; ++own) {
      const auto vanishes = [&](Index at) { return score(batch, query_of(sums.row(own)), at, 0) - greatest[own] < kVanishes; };
      const bool is_real = top + own_top + sums.row(own) < Queries;
      weighs |= is_real && ((span.first > 0 && !vanishes(0)) || (span.end < kTiles && !vanishes(Keys - 1)));
    }
    if (!__syncthreads_or(weighs)) break;
  }

#pragma unroll
  for (float& total : totals) total = 1 / across_row(total, [](float a, float b) { return a + b; });
  await_copies<0>();
  __syncthreads();
  sums.each([&](float sum, int own, int row, int column) { memory.sums.values[own_top + row][column] = sum * totals[own]; });
  memory.sums.template drain<kThreads>([&](Index row, Index column, float sum) {
    if (top + row < Queries && column < Width) finish(batch, top + row, column, sum);
  });
}

}  // namespace waferc
