module @jit_layer attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<9x48xf32>, %arg1: tensor<48x15xui8>, %arg2: tensor<30xf16>) -> (tensor<9x30xf32> {jax.result_info = "result[0]"}, tensor<9x30xi32> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.bitcast_convert %arg1 : (tensor<48x15xui8>) -> tensor<48x15xi8>
    %c = stablehlo.constant dense<4> : tensor<i8>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i8>) -> tensor<48x15xi8>
    %2 = stablehlo.shift_left %0, %1 : tensor<48x15xi8>
    %c_0 = stablehlo.constant dense<4> : tensor<i8>
    %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i8>) -> tensor<48x15xi8>
    %4 = stablehlo.shift_right_arithmetic %2, %3 : tensor<48x15xi8>
    %c_1 = stablehlo.constant dense<4> : tensor<i8>
    %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i8>) -> tensor<48x15xi8>
    %6 = stablehlo.shift_right_arithmetic %0, %5 : tensor<48x15xi8>
    %7 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<48x15xi8>) -> tensor<48x15x1xi8>
    %8 = stablehlo.broadcast_in_dim %6, dims = [0, 1] : (tensor<48x15xi8>) -> tensor<48x15x1xi8>
    %9 = stablehlo.concatenate %7, %8, dim = 2 : (tensor<48x15x1xi8>, tensor<48x15x1xi8>) -> tensor<48x15x2xi8>
    %10 = stablehlo.reshape %9 : (tensor<48x15x2xi8>) -> tensor<48x30xi8>
    %11 = stablehlo.abs %arg0 : tensor<9x48xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %12 = stablehlo.reduce(%11 init: %cst) applies stablehlo.maximum across dimensions = [1] : (tensor<9x48xf32>, tensor<f32>) -> tensor<9xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0] : (tensor<9xf32>) -> tensor<9x1xf32>
    %cst_2 = stablehlo.constant dense<1.270000e+02> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<9x1xf32>
    %15 = stablehlo.divide %13, %14 : tensor<9x1xf32>
    %16 = stablehlo.log %15 : tensor<9x1xf32>
    %cst_3 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %17 = stablehlo.log %cst_3 : tensor<f32>
    %18 = stablehlo.broadcast_in_dim %17, dims = [] : (tensor<f32>) -> tensor<9x1xf32>
    %19 = stablehlo.divide %16, %18 : tensor<9x1xf32>
    %20 = stablehlo.ceil %19 : tensor<9x1xf32>
    %cst_4 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<9x1xf32>
    %22 = stablehlo.power %21, %20 : tensor<9x1xf32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [0, 1] : (tensor<9x1xf32>) -> tensor<9x48xf32>
    %24 = stablehlo.divide %arg0, %23 : tensor<9x48xf32>
    %25 = call @round(%24) : (tensor<9x48xf32>) -> tensor<9x48xf32>
    %c_5 = stablehlo.constant dense<-127> : tensor<i32>
    %c_6 = stablehlo.constant dense<127> : tensor<i32>
    %26 = call @clip(%25, %c_5, %c_6) : (tensor<9x48xf32>, tensor<i32>, tensor<i32>) -> tensor<9x48xf32>
    %27 = stablehlo.convert %26 : (tensor<9x48xf32>) -> tensor<9x48xi8>
    %28 = stablehlo.dot_general %27, %10, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<9x48xi8>, tensor<48x30xi8>) -> tensor<9x30xi32>
    %29 = stablehlo.convert %28 : (tensor<9x30xi32>) -> tensor<9x30xf32>
    %30 = stablehlo.broadcast_in_dim %22, dims = [0, 1] : (tensor<9x1xf32>) -> tensor<9x30xf32>
    %31 = stablehlo.multiply %29, %30 : tensor<9x30xf32>
    %32 = stablehlo.convert %arg2 : (tensor<30xf16>) -> tensor<30xf32>
    %33 = stablehlo.broadcast_in_dim %32, dims = [1] : (tensor<30xf32>) -> tensor<1x30xf32>
    %34 = stablehlo.broadcast_in_dim %33, dims = [0, 1] : (tensor<1x30xf32>) -> tensor<9x30xf32>
    %35 = stablehlo.multiply %31, %34 : tensor<9x30xf32>
    return %35, %28 : tensor<9x30xf32>, tensor<9x30xi32>
  }
  func.func private @round(%arg0: tensor<9x48xf32>) -> tensor<9x48xf32> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<9x48xf32>
    return %0 : tensor<9x48xf32>
  }
  func.func private @clip(%arg0: tensor<9x48xf32>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<9x48xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<9x48xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<9x48xf32>
    %3 = stablehlo.convert %arg2 : (tensor<i32>) -> tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<9x48xf32>
    %5 = stablehlo.minimum %4, %2 : tensor<9x48xf32>
    return %5 : tensor<9x48xf32>
  }
}
