module @jit_apply attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<6xf32>, %arg1: tensor<3x3x1x6xf32>, %arg2: tensor<1xf32>, %arg3: tensor<120x1xf32>, %arg4: tensor<2x9x7x3xf32>) -> (tensor<6xf32> {jax.result_info = "result[0]['params']['Conv_0']['bias']"}, tensor<3x3x1x6xf32> {jax.result_info = "result[0]['params']['Conv_0']['kernel']"}, tensor<1xf32> {jax.result_info = "result[0]['params']['Dense_0']['bias']"}, tensor<120x1xf32> {jax.result_info = "result[0]['params']['Dense_0']['kernel']"}, tensor<2x9x7x3xf32> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.convolution(%arg4, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 3 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x9x7x3xf32>, tensor<3x3x1x6xf32>) -> tensor<2x9x7x6xf32>
    %1 = stablehlo.reshape %arg0 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x9x7x6xf32>
    %3 = stablehlo.add %0, %2 : tensor<2x9x7x6xf32>
    %4:2 = call @leaky_relu(%3) : (tensor<2x9x7x6xf32>) -> (tensor<2x9x7x6xf32>, tensor<2x9x7x6xi1>)
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
    %6 = "stablehlo.reduce_window"(%4#0, %5) <{base_dilations = array<i64: 1, 1, 1, 1>, padding = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi64>, window_dilations = array<i64: 1, 1, 1, 1>, window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
    ^bb0(%arg5: tensor<f32>, %arg6: tensor<f32>):
      %40 = stablehlo.maximum %arg5, %arg6 : tensor<f32>
      stablehlo.return %40 : tensor<f32>
    }) : (tensor<2x9x7x6xf32>, tensor<f32>) -> tensor<2x5x4x6xf32>
    %7 = stablehlo.reshape %6 : (tensor<2x5x4x6xf32>) -> tensor<2x120xf32>
    %8 = stablehlo.dot_general %7, %arg3, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x120xf32>, tensor<120x1xf32>) -> tensor<2x1xf32>
    %9 = stablehlo.reshape %arg2 : (tensor<1xf32>) -> tensor<1x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<2x1xf32>
    %11 = stablehlo.add %8, %10 : tensor<2x1xf32>
    %12 = stablehlo.tanh %11 : tensor<2x1xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %13 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x1xf32>
    %14 = stablehlo.subtract %13, %12 : tensor<2x1xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %15 = stablehlo.reduce(%12 init: %cst_1) applies stablehlo.add across dimensions = [0, 1] : (tensor<2x1xf32>, tensor<f32>) -> tensor<f32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %16 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<2x1xf32>
    %17 = stablehlo.multiply %16, %14 : tensor<2x1xf32>
    %18 = stablehlo.multiply %17, %12 : tensor<2x1xf32>
    %19 = stablehlo.add %17, %18 : tensor<2x1xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %20 = stablehlo.reduce(%19 init: %cst_3) applies stablehlo.add across dimensions = [0] : (tensor<2x1xf32>, tensor<f32>) -> tensor<1xf32>
    %21 = stablehlo.reshape %20 : (tensor<1xf32>) -> tensor<1x1xf32>
    %22 = stablehlo.reshape %21 : (tensor<1x1xf32>) -> tensor<1xf32>
    %23 = stablehlo.dot_general %19, %7, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x1xf32>, tensor<2x120xf32>) -> tensor<1x120xf32>
    %24 = stablehlo.transpose %23, dims = [1, 0] : (tensor<1x120xf32>) -> tensor<120x1xf32>
    %25 = stablehlo.dot_general %19, %arg3, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x1xf32>, tensor<120x1xf32>) -> tensor<2x120xf32>
    %26 = stablehlo.reshape %25 : (tensor<2x120xf32>) -> tensor<2x5x4x6xf32>
    %cst_4 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %27 = stablehlo.pad %4#0, %cst_4, low = [0, 1, 1, 0], high = [0, 1, 1, 0], interior = [0, 0, 0, 0] : (tensor<2x9x7x6xf32>, tensor<f32>) -> tensor<2x11x9x6xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %28 = "stablehlo.select_and_scatter"(%27, %26, %cst_5) <{padding = dense<0> : tensor<4x2xi64>, window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
    ^bb0(%arg5: tensor<f32>, %arg6: tensor<f32>):
      %40 = stablehlo.compare GE, %arg5, %arg6, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %40 : tensor<i1>
    }, {
    ^bb0(%arg5: tensor<f32>, %arg6: tensor<f32>):
      %40 = stablehlo.add %arg5, %arg6 : tensor<f32>
      stablehlo.return %40 : tensor<f32>
    }) : (tensor<2x11x9x6xf32>, tensor<2x5x4x6xf32>, tensor<f32>) -> tensor<2x11x9x6xf32>
    %29 = stablehlo.slice %28 [0:2, 1:10, 1:8, 0:6] : (tensor<2x11x9x6xf32>) -> tensor<2x9x7x6xf32>
    %30 = call @leaky_relu_0(%4#1, %29) : (tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>) -> tensor<2x9x7x6xf32>
    %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %31 = stablehlo.reduce(%30 init: %cst_6) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x9x7x6xf32>, tensor<f32>) -> tensor<6xf32>
    %32 = stablehlo.reshape %31 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %33 = stablehlo.reshape %32 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %34 = stablehlo.convolution(%arg4, %30) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 3 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x9x7x3xf32>, tensor<2x9x7x6xf32>) -> tensor<3x3x1x6xf32>
    %35 = stablehlo.reshape %arg1 : (tensor<3x3x1x6xf32>) -> tensor<3x3x1x3x2xf32>
    %36 = stablehlo.transpose %35, dims = [0, 1, 3, 2, 4] : (tensor<3x3x1x3x2xf32>) -> tensor<3x3x3x1x2xf32>
    %37 = stablehlo.reshape %36 : (tensor<3x3x3x1x2xf32>) -> tensor<3x3x3x2xf32>
    %38 = stablehlo.reverse %37, dims = [0, 1] : tensor<3x3x3x2xf32>
    %39 = stablehlo.convolution(%30, %38) dim_numbers = [b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 3 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x9x7x6xf32>, tensor<3x3x3x2xf32>) -> tensor<2x9x7x3xf32>
    return %33, %34, %22, %24, %39 : tensor<6xf32>, tensor<3x3x1x6xf32>, tensor<1xf32>, tensor<120x1xf32>, tensor<2x9x7x3xf32>
  }
  func.func private @leaky_relu(%arg0: tensor<2x9x7x6xf32>) -> (tensor<2x9x7x6xf32>, tensor<2x9x7x6xi1>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x9x7x6xf32>
    %1 = stablehlo.compare GE, %arg0, %0, FLOAT : (tensor<2x9x7x6xf32>, tensor<2x9x7x6xf32>) -> tensor<2x9x7x6xi1>
    %cst_0 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x9x7x6xf32>
    %3 = stablehlo.multiply %2, %arg0 : tensor<2x9x7x6xf32>
    %4 = call @_where(%1, %arg0, %3) : (tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>, tensor<2x9x7x6xf32>) -> tensor<2x9x7x6xf32>
    return %4, %1 : tensor<2x9x7x6xf32>, tensor<2x9x7x6xi1>
  }
  func.func private @_where(%arg0: tensor<2x9x7x6xi1>, %arg1: tensor<2x9x7x6xf32>, %arg2: tensor<2x9x7x6xf32>) -> tensor<2x9x7x6xf32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>
    return %0 : tensor<2x9x7x6xf32>
  }
  func.func private @leaky_relu_0(%arg0: tensor<2x9x7x6xi1>, %arg1: tensor<2x9x7x6xf32>) -> tensor<2x9x7x6xf32> {
    %0:2 = call @_where_1(%arg0, %arg1) : (tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>) -> (tensor<2x9x7x6xf32>, tensor<2x9x7x6xf32>)
    %cst = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x9x7x6xf32>
    %2 = stablehlo.multiply %1, %0#1 : tensor<2x9x7x6xf32>
    %3 = stablehlo.add %0#0, %2 : tensor<2x9x7x6xf32>
    return %3 : tensor<2x9x7x6xf32>
  }
  func.func private @_where_1(%arg0: tensor<2x9x7x6xi1>, %arg1: tensor<2x9x7x6xf32>) -> (tensor<2x9x7x6xf32>, tensor<2x9x7x6xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x9x7x6xf32>
    %1 = stablehlo.select %arg0, %0, %arg1 : tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>
    %2 = stablehlo.select %arg0, %arg1, %0 : tensor<2x9x7x6xi1>, tensor<2x9x7x6xf32>
    return %2, %1 : tensor<2x9x7x6xf32>, tensor<2x9x7x6xf32>
  }
}
