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

template <class In, class Sum, class Out>
__global__ void multiply_tiles(Product p, Matrix a, Matrix b, Out* c, Epilogue epilogue) {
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
  if (row >= p.m || column >= p.n) return;
  if constexpr (std::is_same_v<Sum, float>) {
    if (epilogue.bias) sum += convert<float>(static_cast<const Out*>(epilogue.bias)[column]);
    if (epilogue.rectifies) sum = maximum(sum, 0.0f);
  }
  c[(1LL * batch * p.m + row) * p.n + column] = convert<Out>(sum);
}

template <class In, class Sum, class Out = Sum>
void launch(const Product& p, const Matrix& a, const Matrix& b, void* c, const Epilogue& epilogue, cudaStream_t stream) {
  cudaLaunchConfig_t config{};
  config.gridDim = p.batches * ((p.m + kTile - 1) / kTile) * ((p.n + kTile - 1) / kTile);
  config.blockDim = dim3(kTile, kTile);
  config.stream = stream;
  CHECK(cudaLaunchKernelEx(&config, multiply_tiles<In, Sum, Out>, p, a, b, static_cast<Out*>(c), epilogue));
}

}  // namespace

void Gemm::open(cudaStream_t stream) { stream_ = stream; }

Gemm::~Gemm() = default;

void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c) const {
  (*this)(product, a, b, c, Epilogue{});
}

void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c, const Epilogue& epilogue) const {
  const auto with = [&](auto start) { start(product, a, b, c, epilogue, stream_); };
  switch (product.math) {
    case Math::kF16: return with(epilogue.narrows ? launch<f16, float, f16> : launch<f16, float, float>);
    case Math::kBf16: return with(epilogue.narrows ? launch<bf16, float, bf16> : launch<bf16, float, float>);
    case Math::kC64: return with(launch<c64, c64>);
    case Math::kF64: return with(launch<double, double>);
    case Math::kI8: return with(launch<int8_t, uint32_t>);
    default: return with(launch<float, float>);
  }
}

}  // namespace waferc
