// The product widens its weights itself, and their scales multiply its sums.
// succeeds: opt --passes legalize,rewrite

func.func @main(%x: tensor<4x32xf32>, %q: tensor<32x48xi8>, %s: tensor<48xf32>) -> tensor<4x48xf32> {
  %0 = stablehlo.convert %q : (tensor<32x48xi8>) -> tensor<32x48xf32>
  %1 = stablehlo.broadcast_in_dim %s, dims = [1] : (tensor<48xf32>) -> tensor<32x48xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<32x48xf32>
  %3 = stablehlo.dot_general %x, %2, contracting_dims = [1] x [0] : (tensor<4x32xf32>, tensor<32x48xf32>) -> tensor<4x48xf32>
  return %3 : tensor<4x48xf32>
}

// not: tensor<32x48xf32>
// check: over [4, 48, 32]
// nextln: over [4, 48]
