// Matrix products for a toolkit that lacks cuBLAS: right, and several times slower.

#include "check.h"
#include "complex.cuh"
#include "gemm.h"

namespace waferc {
namespace {

constexpr int kTile = 16;

template <class In, class Sum>
__device__ Sum element(const Matrix& matrix, int batch, long long row, long long column, int rows, int columns) {
  if (row >= rows || column >= columns) return Sum{};
  const long long at = matrix.transposed ? column * matrix.leading + row : row * matrix.leading + column;
  return convert<Sum>(static_cast<const In*>(matrix.data)[batch * matrix.batch_stride + at]);
}

template <class In, class Sum>
__global__ void multiply_tiles(Product p, Matrix a, Matrix b, Sum* c) {
  // As bytes, because shared variables may have no constructor.
  alignas(Sum) __shared__ char tiles[2 * kTile * kTile * sizeof(Sum)];
  Sum *left = reinterpret_cast<Sum*>(tiles), *right = left + kTile * kTile;
  const int x = threadIdx.x, y = threadIdx.y, across = (p.n + kTile - 1) / kTile, down = (p.m + kTile - 1) / kTile;
  const int column = blockIdx.x % across * kTile + x, row = blockIdx.x / across % down * kTile + y;
  const int batch = blockIdx.x / across / down;
  Sum sum{};
  for (int first = 0; first < p.k; first += kTile) {
    left[y * kTile + x] = element<In, Sum>(a, batch, row, first + x, p.m, p.k);
    right[y * kTile + x] = element<In, Sum>(b, batch, first + y, column, p.k, p.n);
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y * kTile + k] * right[k * kTile + x];
    __syncthreads();
  }
  if (row < p.m && column < p.n) c[(1LL * batch * p.m + row) * p.n + column] = sum;
}

template <class In, class Sum>
void launch(const Product& p, const Matrix& a, const Matrix& b, void* c, cudaStream_t stream) {
  cudaLaunchConfig_t config{};
  config.gridDim = p.batches * ((p.m + kTile - 1) / kTile) * ((p.n + kTile - 1) / kTile);
  config.blockDim = dim3(kTile, kTile);
  config.stream = stream;
  CHECK(cudaLaunchKernelEx(&config, multiply_tiles<In, Sum>, p, a, b, static_cast<Sum*>(c)));
}

}  // namespace

void Gemm::open(cudaStream_t stream) { stream_ = stream; }

Gemm::~Gemm() = default;

void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c) const {
  switch (product.math) {
    case Math::kF16: return launch<f16, float>(product, a, b, c, stream_);
    case Math::kBf16: return launch<bf16, float>(product, a, b, c, stream_);
    case Math::kC64: return launch<c64, c64>(product, a, b, c, stream_);
    case Math::kF64: return launch<double, double>(product, a, b, c, stream_);
    case Math::kI8: return launch<int8_t, uint32_t>(product, a, b, c, stream_);
    default: return launch<float, float>(product, a, b, c, stream_);
  }
}

}  // namespace waferc
