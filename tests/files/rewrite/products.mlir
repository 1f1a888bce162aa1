// Two matrices and a vector are multiplied from the right.
// succeeds: opt --passes legalize,rewrite --fast-math

func.func @main(%a: tensor<48x40xf32>, %b: tensor<40x32xf32>, %x: tensor<32xf32>) -> tensor<48xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<48x40xf32>, tensor<40x32xf32>) -> tensor<48x32xf32>
  %1 = stablehlo.dot_general %0, %x, contracting_dims = [1] x [0] : (tensor<48x32xf32>, tensor<32xf32>) -> tensor<48xf32>
  return %1 : tensor<48xf32>
}

// check: over [40, 32]
// nextln: over [48, 40]
// nextln: return
