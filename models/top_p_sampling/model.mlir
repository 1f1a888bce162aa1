module @jit_sample attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @empty_mesh = <[]> {stablehlo.mesh = {axes = []}}
  func.func public @main(%arg0: tensor<2xui32>, %arg1: tensor<4x67xf32>, %arg2: tensor<4x6xi32>) -> (tensor<4xi32> {jax.result_info = "result[0]"}, tensor<4xi32> {jax.result_info = "result[1]"}) {
    %0 = sdy.sharding_constraint %arg0 <@empty_mesh, [{}]> : tensor<2xui32>
    %1 = call @_one_hot(%arg2) : (tensor<4x6xi32>) -> tensor<4x6x67xi1>
    %c = stablehlo.constant dense<false> : tensor<i1>
    %2 = stablehlo.reduce(%1 init: %c) applies stablehlo.or across dimensions = [1] : (tensor<4x6x67xi1>, tensor<i1>) -> tensor<4x67xi1>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %4 = stablehlo.compare GT, %arg1, %3, FLOAT : (tensor<4x67xf32>, tensor<4x67xf32>) -> tensor<4x67xi1>
    %cst_0 = stablehlo.constant dense<1.300000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %6 = stablehlo.divide %arg1, %5 : tensor<4x67xf32>
    %cst_1 = stablehlo.constant dense<1.300000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %8 = stablehlo.multiply %arg1, %7 : tensor<4x67xf32>
    %9 = call @_where(%4, %6, %8) : (tensor<4x67xi1>, tensor<4x67xf32>, tensor<4x67xf32>) -> tensor<4x67xf32>
    %10 = call @_where(%2, %9, %arg1) : (tensor<4x67xi1>, tensor<4x67xf32>, tensor<4x67xf32>) -> tensor<4x67xf32>
    %cst_2 = stablehlo.constant dense<8.000000e-01> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x67xf32>
    %values, %indices = chlo.top_k(%12, k = 20) : tensor<4x67xf32> -> (tensor<4x20xf32>, tensor<4x20xi32>)
    %13 = stablehlo.slice %values [0:4, 19:20] : (tensor<4x20xf32>) -> tensor<4x1xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<4x1xf32>) -> tensor<4x67xf32>
    %15 = stablehlo.compare LT, %12, %14, FLOAT : (tensor<4x67xf32>, tensor<4x67xf32>) -> tensor<4x67xi1>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %16 = call @_where_0(%15, %cst_3, %12) : (tensor<4x67xi1>, tensor<f32>, tensor<4x67xf32>) -> tensor<4x67xf32>
    %17 = call @argsort(%16) : (tensor<4x67xf32>) -> tensor<4x67xi32>
    %18 = call @take_along_axis(%16, %17) : (tensor<4x67xf32>, tensor<4x67xi32>) -> tensor<4x67xf32>
    %cst_4 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %19 = stablehlo.reduce(%18 init: %cst_4) applies stablehlo.maximum across dimensions = [1] : (tensor<4x67xf32>, tensor<f32>) -> tensor<4xf32>
    %cst_5 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %21 = stablehlo.maximum %20, %19 : tensor<4xf32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [0] : (tensor<4xf32>) -> tensor<4x1xf32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [0, 1] : (tensor<4x1xf32>) -> tensor<4x67xf32>
    %24 = stablehlo.subtract %18, %23 : tensor<4x67xf32>
    %25 = stablehlo.exponential %24 : tensor<4x67xf32>
    %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %26 = stablehlo.reduce(%25 init: %cst_6) applies stablehlo.add across dimensions = [1] : (tensor<4x67xf32>, tensor<f32>) -> tensor<4xf32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [0] : (tensor<4xf32>) -> tensor<4x1xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1] : (tensor<4x1xf32>) -> tensor<4x67xf32>
    %29 = stablehlo.divide %25, %28 : tensor<4x67xf32>
    %30 = call @cumsum(%29) : (tensor<4x67xf32>) -> tensor<4x67xf32>
    %31 = stablehlo.subtract %30, %29 : tensor<4x67xf32>
    %cst_7 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %32 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %33 = stablehlo.compare LT, %31, %32, FLOAT : (tensor<4x67xf32>, tensor<4x67xf32>) -> tensor<4x67xi1>
    %cst_8 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %34 = call @_where_2(%33, %18, %cst_8) : (tensor<4x67xi1>, tensor<4x67xf32>, tensor<f32>) -> tensor<4x67xf32>
    %35 = call @_gumbel(%0) : (tensor<2xui32>) -> tensor<4x67xf32>
    %36 = stablehlo.add %35, %34 : tensor<4x67xf32>
    %37 = call @argmax(%36) : (tensor<4x67xf32>) -> tensor<4xi32>
    %38 = stablehlo.broadcast_in_dim %37, dims = [0] : (tensor<4xi32>) -> tensor<4x1xi32>
    %39 = call @take_along_axis_3(%17, %38) : (tensor<4x67xi32>, tensor<4x1xi32>) -> tensor<4x1xi32>
    %40 = stablehlo.reshape %39 : (tensor<4x1xi32>) -> tensor<4xi32>
    %41 = stablehlo.convert %33 : (tensor<4x67xi1>) -> tensor<4x67xi32>
    %c_9 = stablehlo.constant dense<0> : tensor<i32>
    %42 = stablehlo.reduce(%41 init: %c_9) applies stablehlo.add across dimensions = [1] : (tensor<4x67xi32>, tensor<i32>) -> tensor<4xi32>
    return %40, %42 : tensor<4xi32>, tensor<4xi32>
  }
  func.func private @_one_hot(%arg0: tensor<4x6xi32>) -> tensor<4x6x67xi1> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [0, 1] : (tensor<4x6xi32>) -> tensor<4x6x1xi32>
    %1 = stablehlo.iota dim = 2 : tensor<1x1x67xi32>
    %2 = stablehlo.broadcast_in_dim %0, dims = [0, 1, 2] : (tensor<4x6x1xi32>) -> tensor<4x6x67xi32>
    %3 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2] : (tensor<1x1x67xi32>) -> tensor<4x6x67xi32>
    %4 = stablehlo.compare EQ, %2, %3, SIGNED : (tensor<4x6x67xi32>, tensor<4x6x67xi32>) -> tensor<4x6x67xi1>
    return %4 : tensor<4x6x67xi1>
  }
  func.func private @_where(%arg0: tensor<4x67xi1>, %arg1: tensor<4x67xf32>, %arg2: tensor<4x67xf32>) -> tensor<4x67xf32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<4x67xi1>, tensor<4x67xf32>
    return %0 : tensor<4x67xf32>
  }
  func.func private @_where_0(%arg0: tensor<4x67xi1>, %arg1: tensor<f32>, %arg2: tensor<4x67xf32>) -> tensor<4x67xf32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %2 = stablehlo.select %arg0, %1, %arg2 : tensor<4x67xi1>, tensor<4x67xf32>
    return %2 : tensor<4x67xf32>
  }
  func.func private @argsort(%arg0: tensor<4x67xf32>) -> tensor<4x67xi32> {
    %0 = stablehlo.iota dim = 1 : tensor<4x67xi32>
    %1 = stablehlo.reverse %arg0, dims = [1] : tensor<4x67xf32>
    %2 = stablehlo.reverse %0, dims = [1] : tensor<4x67xi32>
    %3:2 = "stablehlo.sort"(%1, %2) <{dimension = 1 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<i32>, %arg4: tensor<i32>):
      %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %5 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %6 = stablehlo.select %5, %cst_0, %arg1 : tensor<i1>, tensor<f32>
      %7 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_1 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %8 = stablehlo.select %7, %cst_1, %6 : tensor<i1>, tensor<f32>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %9 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %10 = stablehlo.select %9, %cst_3, %arg2 : tensor<i1>, tensor<f32>
      %11 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %12 = stablehlo.select %11, %cst_4, %10 : tensor<i1>, tensor<f32>
      %13 = stablehlo.compare LT, %8, %12, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %13 : tensor<i1>
    }) : (tensor<4x67xf32>, tensor<4x67xi32>) -> (tensor<4x67xf32>, tensor<4x67xi32>)
    %4 = stablehlo.reverse %3#1, dims = [1] : tensor<4x67xi32>
    return %4 : tensor<4x67xi32>
  }
  func.func private @take_along_axis(%arg0: tensor<4x67xf32>, %arg1: tensor<4x67xi32>) -> tensor<4x67xf32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x67xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<4x67xi32>, tensor<4x67xi32>) -> tensor<4x67xi1>
    %c_0 = stablehlo.constant dense<67> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<4x67xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<4x67xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<4x67xi1>, tensor<4x67xi32>
    %5 = stablehlo.reshape %4 : (tensor<4x67xi32>) -> tensor<4x67x1xi32>
    %c_1 = stablehlo.constant dense<66> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<4x67x1xi32>
    %7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<4x67x1xi32>, tensor<4x67x1xi32>) -> tensor<4x67x1xi1>
    %8 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<4x67x1xi32>
    %10 = stablehlo.compare LE, %5, %9, SIGNED : (tensor<4x67x1xi32>, tensor<4x67x1xi32>) -> tensor<4x67x1xi1>
    %11 = stablehlo.and %7, %10 : tensor<4x67x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %12 = stablehlo.reduce(%11 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<4x67x1xi1>, tensor<i1>) -> tensor<4x67xi1>
    %13 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<4x67xf32>, tensor<4x67x1xi32>) -> tensor<4x67xf32>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %15 = stablehlo.select %12, %13, %14 : tensor<4x67xi1>, tensor<4x67xf32>
    return %15 : tensor<4x67xf32>
  }
  func.func private @cumsum(%arg0: tensor<4x67xf32>) -> tensor<4x67xf32> {
    %0 = call @cumsum_1(%arg0) : (tensor<4x67xf32>) -> tensor<4x67xf32>
    return %0 : tensor<4x67xf32>
  }
  func.func private @cumsum_1(%arg0: tensor<4x67xf32>) -> tensor<4x67xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [66, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 1, 67>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<4x67xf32>, tensor<f32>) -> tensor<4x67xf32>
    return %1 : tensor<4x67xf32>
  }
  func.func private @_where_2(%arg0: tensor<4x67xi1>, %arg1: tensor<4x67xf32>, %arg2: tensor<f32>) -> tensor<4x67xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<4x67xi1>, tensor<4x67xf32>
    return %2 : tensor<4x67xf32>
  }
  func.func private @_gumbel(%arg0: tensor<2xui32>) -> tensor<4x67xf32> {
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %cst_0 = stablehlo.constant dense<1.17549435E-38> : tensor<f32>
    %0 = call @_uniform(%arg0, %cst, %cst_0) : (tensor<2xui32>, tensor<f32>, tensor<f32>) -> tensor<4x67xf32>
    %1 = stablehlo.log %0 : tensor<4x67xf32>
    %2 = stablehlo.negate %1 : tensor<4x67xf32>
    %3 = stablehlo.log %2 : tensor<4x67xf32>
    %4 = stablehlo.negate %3 : tensor<4x67xf32>
    return %4 : tensor<4x67xf32>
  }
  func.func private @_uniform(%arg0: tensor<2xui32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<4x67xf32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<1x1xf32>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<1x1xf32>
    %3 = stablehlo.slice %arg0 [0:1] : (tensor<2xui32>) -> tensor<1xui32>
    %4 = stablehlo.reshape %3 : (tensor<1xui32>) -> tensor<ui32>
    %5 = stablehlo.slice %arg0 [1:2] : (tensor<2xui32>) -> tensor<1xui32>
    %6 = stablehlo.reshape %5 : (tensor<1xui32>) -> tensor<ui32>
    %7 = stablehlo.iota dim = 0 : tensor<4x67xui64>
    %8 = stablehlo.iota dim = 1 : tensor<4x67xui64>
    %c = stablehlo.constant dense<67> : tensor<ui64>
    %9 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui64>) -> tensor<4x67xui64>
    %10 = stablehlo.multiply %9, %7 : tensor<4x67xui64>
    %c_0 = stablehlo.constant dense<1> : tensor<ui64>
    %11 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui64>) -> tensor<4x67xui64>
    %12 = stablehlo.multiply %11, %8 : tensor<4x67xui64>
    %13 = stablehlo.add %10, %12 : tensor<4x67xui64>
    %c_1 = stablehlo.constant dense<32> : tensor<ui64>
    %14 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<ui64>) -> tensor<4x67xui64>
    %15 = stablehlo.shift_right_logical %13, %14 : tensor<4x67xui64>
    %16 = stablehlo.convert %13 : (tensor<4x67xui64>) -> tensor<4x67xui32>
    %17 = stablehlo.convert %15 : (tensor<4x67xui64>) -> tensor<4x67xui32>
    %18:2 = call @threefry2x32(%4, %6, %17, %16) : (tensor<ui32>, tensor<ui32>, tensor<4x67xui32>, tensor<4x67xui32>) -> (tensor<4x67xui32>, tensor<4x67xui32>)
    %19 = stablehlo.xor %18#0, %18#1 : tensor<4x67xui32>
    %c_2 = stablehlo.constant dense<9> : tensor<ui32>
    %20 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %21 = stablehlo.shift_right_logical %19, %20 : tensor<4x67xui32>
    %c_3 = stablehlo.constant dense<1065353216> : tensor<ui32>
    %22 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %23 = stablehlo.or %21, %22 : tensor<4x67xui32>
    %24 = stablehlo.bitcast_convert %23 : (tensor<4x67xui32>) -> tensor<4x67xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %25 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x67xf32>
    %26 = stablehlo.subtract %24, %25 : tensor<4x67xf32>
    %27 = stablehlo.subtract %2, %1 : tensor<1x1xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x67xf32>
    %29 = stablehlo.multiply %26, %28 : tensor<4x67xf32>
    %30 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x67xf32>
    %31 = stablehlo.add %29, %30 : tensor<4x67xf32>
    %32 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<4x67xf32>
    %33 = stablehlo.maximum %32, %31 : tensor<4x67xf32>
    return %33 : tensor<4x67xf32>
  }
  func.func private @threefry2x32(%arg0: tensor<ui32>, %arg1: tensor<ui32>, %arg2: tensor<4x67xui32>, %arg3: tensor<4x67xui32>) -> (tensor<4x67xui32>, tensor<4x67xui32>) {
    %c = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_0 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %0 = stablehlo.xor %arg0, %arg1 : tensor<ui32>
    %c_1 = stablehlo.constant dense<466688986> : tensor<ui32>
    %1 = stablehlo.xor %0, %c_1 : tensor<ui32>
    %2 = stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %3 = stablehlo.add %arg2, %2 : tensor<4x67xui32>
    %4 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %5 = stablehlo.add %arg3, %4 : tensor<4x67xui32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %6:9 = stablehlo.while(%iterArg = %c_3, %iterArg_4 = %c_2, %iterArg_5 = %3, %iterArg_6 = %5, %iterArg_7 = %arg1, %iterArg_8 = %1, %iterArg_9 = %arg0, %iterArg_10 = %c, %iterArg_11 = %c_0) : tensor<i32>, tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_12 = stablehlo.constant dense<5> : tensor<i32>
      %7 = stablehlo.compare LT, %iterArg, %c_12, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %7 : tensor<i1>
    } do {
      %7:8 = func.call @closed_call(%iterArg_4, %iterArg_5, %iterArg_6, %iterArg_7, %iterArg_8, %iterArg_9, %iterArg_10, %iterArg_11) : (tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>) -> (tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>)
      %c_12 = stablehlo.constant dense<1> : tensor<i32>
      %8 = stablehlo.add %iterArg, %c_12 : tensor<i32>
      stablehlo.return %8, %7#0, %7#1, %7#2, %7#3, %7#4, %7#5, %7#6, %7#7 : tensor<i32>, tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    }
    return %6#2, %6#3 : tensor<4x67xui32>, tensor<4x67xui32>
  }
  func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<4x67xui32>, %arg2: tensor<4x67xui32>, %arg3: tensor<ui32>, %arg4: tensor<ui32>, %arg5: tensor<ui32>, %arg6: tensor<4xui32>, %arg7: tensor<4xui32>) -> (tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>) {
    %c = stablehlo.constant dense<1> : tensor<i32>
    %0 = stablehlo.add %arg0, %c : tensor<i32>
    %1 = stablehlo.slice %arg6 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
    %2 = stablehlo.reshape %1 : (tensor<1xui32>) -> tensor<ui32>
    %3 = stablehlo.add %arg1, %arg2 : tensor<4x67xui32>
    %4 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %5 = stablehlo.shift_left %arg2, %4 : tensor<4x67xui32>
    %c_0 = stablehlo.constant dense<32> : tensor<ui32>
    %6 = stablehlo.subtract %c_0, %2 : tensor<ui32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %8 = stablehlo.shift_right_logical %arg2, %7 : tensor<4x67xui32>
    %9 = stablehlo.or %5, %8 : tensor<4x67xui32>
    %10 = stablehlo.xor %3, %9 : tensor<4x67xui32>
    %11 = stablehlo.slice %arg6 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
    %12 = stablehlo.reshape %11 : (tensor<1xui32>) -> tensor<ui32>
    %13 = stablehlo.add %3, %10 : tensor<4x67xui32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %15 = stablehlo.shift_left %10, %14 : tensor<4x67xui32>
    %c_1 = stablehlo.constant dense<32> : tensor<ui32>
    %16 = stablehlo.subtract %c_1, %12 : tensor<ui32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %18 = stablehlo.shift_right_logical %10, %17 : tensor<4x67xui32>
    %19 = stablehlo.or %15, %18 : tensor<4x67xui32>
    %20 = stablehlo.xor %13, %19 : tensor<4x67xui32>
    %21 = stablehlo.slice %arg6 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
    %22 = stablehlo.reshape %21 : (tensor<1xui32>) -> tensor<ui32>
    %23 = stablehlo.add %13, %20 : tensor<4x67xui32>
    %24 = stablehlo.broadcast_in_dim %22, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %25 = stablehlo.shift_left %20, %24 : tensor<4x67xui32>
    %c_2 = stablehlo.constant dense<32> : tensor<ui32>
    %26 = stablehlo.subtract %c_2, %22 : tensor<ui32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %28 = stablehlo.shift_right_logical %20, %27 : tensor<4x67xui32>
    %29 = stablehlo.or %25, %28 : tensor<4x67xui32>
    %30 = stablehlo.xor %23, %29 : tensor<4x67xui32>
    %31 = stablehlo.slice %arg6 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
    %32 = stablehlo.reshape %31 : (tensor<1xui32>) -> tensor<ui32>
    %33 = stablehlo.add %23, %30 : tensor<4x67xui32>
    %34 = stablehlo.broadcast_in_dim %32, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %35 = stablehlo.shift_left %30, %34 : tensor<4x67xui32>
    %c_3 = stablehlo.constant dense<32> : tensor<ui32>
    %36 = stablehlo.subtract %c_3, %32 : tensor<ui32>
    %37 = stablehlo.broadcast_in_dim %36, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %38 = stablehlo.shift_right_logical %30, %37 : tensor<4x67xui32>
    %39 = stablehlo.or %35, %38 : tensor<4x67xui32>
    %40 = stablehlo.xor %33, %39 : tensor<4x67xui32>
    %41 = stablehlo.broadcast_in_dim %arg3, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %42 = stablehlo.add %33, %41 : tensor<4x67xui32>
    %43 = stablehlo.broadcast_in_dim %arg4, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %44 = stablehlo.add %40, %43 : tensor<4x67xui32>
    %c_4 = stablehlo.constant dense<1> : tensor<i32>
    %45 = stablehlo.add %arg0, %c_4 : tensor<i32>
    %46 = stablehlo.convert %45 : (tensor<i32>) -> tensor<ui32>
    %47 = stablehlo.broadcast_in_dim %46, dims = [] : (tensor<ui32>) -> tensor<4x67xui32>
    %48 = stablehlo.add %44, %47 : tensor<4x67xui32>
    return %0, %42, %48, %arg4, %arg5, %arg3, %arg7, %arg6 : tensor<i32>, tensor<4x67xui32>, tensor<4x67xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
  }
  func.func private @argmax(%arg0: tensor<4x67xf32>) -> tensor<4xi32> {
    %0 = stablehlo.iota dim = 1 : tensor<4x67xi32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [1] : (tensor<4x67xf32>, tensor<4x67xi32>, tensor<f32>, tensor<i32>) -> (tensor<4xf32>, tensor<4xi32>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
      %2 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %4 = stablehlo.or %2, %3 : tensor<i1>
      %5 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %6 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %7 = stablehlo.and %5, %6 : tensor<i1>
      %8 = stablehlo.or %4, %7 : tensor<i1>
      %9 = stablehlo.select %4, %arg1, %arg3 : tensor<i1>, tensor<f32>
      %10 = stablehlo.select %8, %arg2, %arg4 : tensor<i1>, tensor<i32>
      stablehlo.return %9, %10 : tensor<f32>, tensor<i32>
    }
    return %1#1 : tensor<4xi32>
  }
  func.func private @take_along_axis_3(%arg0: tensor<4x67xi32>, %arg1: tensor<4x1xi32>) -> tensor<4x1xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x1xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<4x1xi32>, tensor<4x1xi32>) -> tensor<4x1xi1>
    %c_0 = stablehlo.constant dense<67> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<4x1xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<4x1xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<4x1xi1>, tensor<4x1xi32>
    %5 = stablehlo.reshape %4 : (tensor<4x1xi32>) -> tensor<4x1x1xi32>
    %c_1 = stablehlo.constant dense<66> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<4x1x1xi32>
    %7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<4x1x1xi32>, tensor<4x1x1xi32>) -> tensor<4x1x1xi1>
    %8 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<4x1x1xi32>
    %10 = stablehlo.compare LE, %5, %9, SIGNED : (tensor<4x1x1xi32>, tensor<4x1x1xi32>) -> tensor<4x1x1xi1>
    %11 = stablehlo.and %7, %10 : tensor<4x1x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %12 = stablehlo.reduce(%11 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<4x1x1xi1>, tensor<i1>) -> tensor<4x1xi1>
    %13 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<4x67xi32>, tensor<4x1x1xi32>) -> tensor<4x1xi32>
    %c_4 = stablehlo.constant dense<-2147483648> : tensor<i32>
    %14 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<4x1xi32>
    %15 = stablehlo.select %12, %13, %14 : tensor<4x1xi1>, tensor<4x1xi32>
    return %15 : tensor<4x1xi32>
  }
}
