#include "gemm.h"

#include <cublas_v2.h>

#include "check.h"

namespace waferc {
namespace {

// What NVIDIA recommends from Hopper on. With a workspace of ours, cuBLAS allocates nothing during a capture.
constexpr size_t kWorkspaceBytes = 32 << 20;

cudaDataType operand_type(Math math) {
  switch (math) {
    case Math::kF16: return CUDA_R_16F;
    case Math::kBf16: return CUDA_R_16BF;
    case Math::kC64: return CUDA_C_32F;
    case Math::kF64: return CUDA_R_64F;
    case Math::kI8: return CUDA_R_8I;
    default: return CUDA_R_32F;
  }
}

}  // namespace

static void check(cublasStatus_t status, const char* call, const char* file, int line) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("%s:%d: %s: %s", file, line, call, cublasGetStatusString(status));
}

void Gemm::open(cudaStream_t stream) {
  stream_ = stream;
  CHECK(cublasCreate(&handle_));
  CHECK(cudaMalloc(&workspace_, kWorkspaceBytes));
  CHECK(cublasSetStream(handle_, stream_));
  CHECK(cublasSetWorkspace(handle_, workspace_, kWorkspaceBytes));
}

Gemm::~Gemm() {
  if (handle_) REPORT(cublasDestroy(handle_));
  if (workspace_) REPORT(cudaFree(workspace_));
}

// cuBLAS is column-major, and so sees each matrix transposed: it is asked for c' = b' a'.
void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c) const {
  // Each serves as a real number and as a complex one, and zero as a double or an integer too.
  alignas(8) static constexpr float kOne[2] = {1, 0}, kZero[2] = {0, 0};
  static constexpr double kWideOne = 1;
  static constexpr int kWholeOne = 1;
  const auto [math, batches, m, n, k] = product;
  const auto op = [](const Matrix& matrix) { return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const cudaDataType in = operand_type(math);
  const cudaDataType out = math == Math::kC64 || math == Math::kF64 ? in : math == Math::kI8 ? CUDA_R_32I : CUDA_R_32F;
  const cublasComputeType_t compute = math == Math::kF64    ? CUBLAS_COMPUTE_64F
                                      : math == Math::kI8   ? CUBLAS_COMPUTE_32I
                                      : math == Math::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                            : CUBLAS_COMPUTE_32F;
  const void* one = kOne;
  if (math == Math::kF64) one = &kWideOne;
  if (math == Math::kI8) one = &kWholeOne;
  CHECK(cublasGemmStridedBatchedEx(handle_, op(b), op(a), n, m, k, one, b.data, in, b.leading, b.batch_stride, a.data,
                                   in, a.leading, a.batch_stride, kZero, c, out, n, 1LL * m * n, batches, compute,
                                   CUBLAS_GEMM_DEFAULT));
}

}  // namespace waferc
