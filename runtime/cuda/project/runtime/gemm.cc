#include "gemm.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <stdint.h>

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

cublasOperation_t op(const Matrix& matrix) { return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

// The bytes, up to 256, to which each column of each matrix of a batch is aligned.
uint32_t alignment(const Matrix& matrix, size_t element_bytes) {
  const uintptr_t all = uintptr_t(matrix.data) | (matrix.leading | matrix.batch_stride) * element_bytes | 256;
  return uint32_t(all & -all);
}

}  // namespace

static void check(cublasStatus_t status, const char* call, const char* file, int line) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("%s:%d: %s: %s", file, line, call, cublasGetStatusString(status));
}

void Gemm::open(cudaStream_t stream) {
  stream_ = stream;
  CHECK(cublasCreate(&handle_));
  CHECK(cublasLtCreate(&light_handle_));
  CHECK(cudaMalloc(&workspace_, kWorkspaceBytes));
  CHECK(cublasSetStream(handle_, stream_));
  CHECK(cublasSetWorkspace(handle_, workspace_, kWorkspaceBytes));
}

Gemm::~Gemm() {
  if (handle_) REPORT(cublasDestroy(handle_));
  if (light_handle_) REPORT(cublasLtDestroy(light_handle_));
  if (workspace_) REPORT(cudaFree(workspace_));
}

// cuBLAS is column-major, and so sees each matrix transposed: it is asked for c' = b' a'.
void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c) const {
  // Each serves as a real number and as a complex one, and zero as a double or an integer too.
  alignas(8) static constexpr float kOne[2] = {1, 0}, kZero[2] = {0, 0};
  static constexpr double kWideOne = 1;
  static constexpr int kWholeOne = 1;
  const auto [math, batches, m, n, k] = product;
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

void Gemm::operator()(const Product& product, const Matrix& a, const Matrix& b, void* c, const Epilogue& epilogue) const {
  static constexpr float kOne = 1, kZero = 0;
  const cudaDataType in = operand_type(product.math), out = epilogue.narrows ? in : CUDA_R_32F;
  cublasLtMatmulDescOpaque_t matmul{};
  const cublasComputeType_t compute = product.math == Math::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  CHECK(cublasLtMatmulDescInit(&matmul, compute, CUDA_R_32F));
  const auto describe = [&](cublasLtMatmulDescAttributes_t name, const auto& value) {
    CHECK(cublasLtMatmulDescSetAttribute(&matmul, name, &value, sizeof value));
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, op(b));
  describe(CUBLASLT_MATMUL_DESC_TRANSB, op(a));
  describe(CUBLASLT_MATMUL_DESC_EPILOGUE,
           epilogue.bias ? epilogue.rectifies ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS
                         : epilogue.rectifies ? CUBLASLT_EPILOGUE_RELU : CUBLASLT_EPILOGUE_DEFAULT);
  if (epilogue.bias) describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, epilogue.bias);

  cublasLtMatmulPreferenceOpaque_t preference{};
  CHECK(cublasLtMatmulPreferenceInit(&preference));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t name, const auto& value) {
    CHECK(cublasLtMatmulPreferenceSetAttribute(&preference, name, &value, sizeof value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{kWorkspaceBytes});
  // Partial sums stay in f32.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  // A row-major matrix of `rows` is a column-major one of as many columns. The heuristic sees no pointer, so it is told
  // how each is aligned.
  const auto lay_out = [&](const Matrix& matrix, cudaDataType type, int rows, int columns,
                           cublasLtMatmulPreferenceAttributes_t aligned) {
    cublasLtMatrixLayoutOpaque_t layout{};
    CHECK(cublasLtMatrixLayoutInit(&layout, type, matrix.transposed ? rows : columns, matrix.transposed ? columns : rows,
                                   matrix.leading));
    const int64_t stride = matrix.batch_stride;
    CHECK(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &product.batches, sizeof(int32_t)));
    CHECK(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    prefer(aligned, alignment(matrix, type == CUDA_R_32F ? 4 : 2));
    return layout;
  };
  const Matrix result{c, false, product.n, 1LL * product.m * product.n};
  auto first = lay_out(b, in, product.k, product.n, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES);
  auto second = lay_out(a, in, product.m, product.k, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES);
  auto unread = lay_out(result, out, product.m, product.n, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES);
  auto written = lay_out(result, out, product.m, product.n, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES);

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  CHECK(cublasLtMatmulAlgoGetHeuristic(light_handle_, &matmul, &first, &second, &unread, &written, &preference, 1, &best,
                                       &found));
  if (found == 0) {
    fail("cuBLASLt has no kernel for a product of %d x %d x %d\n  help: please report this; `make CUBLAS_HOME=` does without it",
         product.m, product.n, product.k);
  }
  CHECK(cublasLtMatmul(light_handle_, &matmul, &kOne, b.data, &first, a.data, &second, &kZero, c, &unread, c, &written,
                       &best.algo, workspace_, kWorkspaceBytes, stream_));
}

}  // namespace waferc
