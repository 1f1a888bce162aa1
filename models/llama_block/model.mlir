module @jit_block attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<32xf32>, %arg1: tensor<56x32xf32>, %arg2: tensor<32x56xf32>, %arg3: tensor<32x16xf32>, %arg4: tensor<32xf32>, %arg5: tensor<32x32xf32>, %arg6: tensor<32x32xf32>, %arg7: tensor<32x56xf32>, %arg8: tensor<32x16xf32>, %arg9: tensor<2x12x32xf32>) -> (tensor<2x12x32xf32> {jax.result_info = "result"}) {
    %0 = chlo.square %arg9 : tensor<2x12x32xf32> -> tensor<2x12x32xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<2x12x32xf32>, tensor<f32>) -> tensor<2x12xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<2x12xf32>) -> tensor<2x12x1xf32>
    %cst_0 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x12x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<2x12x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x12x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<2x12x1xf32>
    %7 = stablehlo.rsqrt %6 : tensor<2x12x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<2x12x1xf32>) -> tensor<2x12x32xf32>
    %9 = stablehlo.multiply %arg9, %8 : tensor<2x12x32xf32>
    %10 = stablehlo.broadcast_in_dim %arg0, dims = [2] : (tensor<32xf32>) -> tensor<1x1x32xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x1x32xf32>) -> tensor<2x12x32xf32>
    %12 = stablehlo.multiply %9, %11 : tensor<2x12x32xf32>
    %13 = stablehlo.dot_general %12, %arg6, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x32xf32>) -> tensor<2x12x32xf32>
    %14 = stablehlo.reshape %13 : (tensor<2x12x32xf32>) -> tensor<2x12x4x8xf32>
    %15 = stablehlo.dot_general %12, %arg3, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x16xf32>) -> tensor<2x12x16xf32>
    %16 = stablehlo.reshape %15 : (tensor<2x12x16xf32>) -> tensor<2x12x2x8xf32>
    %17 = stablehlo.dot_general %12, %arg8, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x16xf32>) -> tensor<2x12x16xf32>
    %18 = stablehlo.reshape %17 : (tensor<2x12x16xf32>) -> tensor<2x12x2x8xf32>
    %19 = stablehlo.iota dim = 0 : tensor<12xi32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0] : (tensor<12xi32>) -> tensor<12x1x1xi32>
    %21 = stablehlo.iota dim = 0 : tensor<4xi32>
    %22 = stablehlo.negate %21 : tensor<4xi32>
    %23 = stablehlo.convert %22 : (tensor<4xi32>) -> tensor<4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %24 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %25 = stablehlo.divide %23, %24 : tensor<4xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+04> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %27 = stablehlo.power %26, %25 : tensor<4xf32>
    %28 = stablehlo.convert %20 : (tensor<12x1x1xi32>) -> tensor<12x1x1xf32>
    %29 = stablehlo.broadcast_in_dim %27, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %30 = stablehlo.broadcast_in_dim %28, dims = [0, 1, 2] : (tensor<12x1x1xf32>) -> tensor<12x1x4xf32>
    %31 = stablehlo.broadcast_in_dim %29, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<12x1x4xf32>
    %32 = stablehlo.multiply %30, %31 : tensor<12x1x4xf32>
    %33 = stablehlo.slice %14 [0:2, 0:12, 0:4, 0:4] : (tensor<2x12x4x8xf32>) -> tensor<2x12x4x4xf32>
    %34 = stablehlo.slice %14 [0:2, 0:12, 0:4, 4:8] : (tensor<2x12x4x8xf32>) -> tensor<2x12x4x4xf32>
    %35 = stablehlo.sine %32 : tensor<12x1x4xf32>
    %36 = stablehlo.cosine %32 : tensor<12x1x4xf32>
    %37 = stablehlo.broadcast_in_dim %36, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %38 = stablehlo.broadcast_in_dim %37, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x4x4xf32>
    %39 = stablehlo.multiply %33, %38 : tensor<2x12x4x4xf32>
    %40 = stablehlo.broadcast_in_dim %35, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %41 = stablehlo.broadcast_in_dim %40, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x4x4xf32>
    %42 = stablehlo.multiply %34, %41 : tensor<2x12x4x4xf32>
    %43 = stablehlo.subtract %39, %42 : tensor<2x12x4x4xf32>
    %44 = stablehlo.broadcast_in_dim %36, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %45 = stablehlo.broadcast_in_dim %44, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x4x4xf32>
    %46 = stablehlo.multiply %34, %45 : tensor<2x12x4x4xf32>
    %47 = stablehlo.broadcast_in_dim %35, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %48 = stablehlo.broadcast_in_dim %47, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x4x4xf32>
    %49 = stablehlo.multiply %33, %48 : tensor<2x12x4x4xf32>
    %50 = stablehlo.add %46, %49 : tensor<2x12x4x4xf32>
    %51 = stablehlo.concatenate %43, %50, dim = 3 : (tensor<2x12x4x4xf32>, tensor<2x12x4x4xf32>) -> tensor<2x12x4x8xf32>
    %52 = stablehlo.broadcast_in_dim %19, dims = [0] : (tensor<12xi32>) -> tensor<12x1x1xi32>
    %53 = stablehlo.iota dim = 0 : tensor<4xi32>
    %54 = stablehlo.negate %53 : tensor<4xi32>
    %55 = stablehlo.convert %54 : (tensor<4xi32>) -> tensor<4xf32>
    %cst_4 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %56 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %57 = stablehlo.divide %55, %56 : tensor<4xf32>
    %cst_5 = stablehlo.constant dense<1.000000e+04> : tensor<f32>
    %58 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %59 = stablehlo.power %58, %57 : tensor<4xf32>
    %60 = stablehlo.convert %52 : (tensor<12x1x1xi32>) -> tensor<12x1x1xf32>
    %61 = stablehlo.broadcast_in_dim %59, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %62 = stablehlo.broadcast_in_dim %60, dims = [0, 1, 2] : (tensor<12x1x1xf32>) -> tensor<12x1x4xf32>
    %63 = stablehlo.broadcast_in_dim %61, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<12x1x4xf32>
    %64 = stablehlo.multiply %62, %63 : tensor<12x1x4xf32>
    %65 = stablehlo.slice %16 [0:2, 0:12, 0:2, 0:4] : (tensor<2x12x2x8xf32>) -> tensor<2x12x2x4xf32>
    %66 = stablehlo.slice %16 [0:2, 0:12, 0:2, 4:8] : (tensor<2x12x2x8xf32>) -> tensor<2x12x2x4xf32>
    %67 = stablehlo.sine %64 : tensor<12x1x4xf32>
    %68 = stablehlo.cosine %64 : tensor<12x1x4xf32>
    %69 = stablehlo.broadcast_in_dim %68, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %70 = stablehlo.broadcast_in_dim %69, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x2x4xf32>
    %71 = stablehlo.multiply %65, %70 : tensor<2x12x2x4xf32>
    %72 = stablehlo.broadcast_in_dim %67, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %73 = stablehlo.broadcast_in_dim %72, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x2x4xf32>
    %74 = stablehlo.multiply %66, %73 : tensor<2x12x2x4xf32>
    %75 = stablehlo.subtract %71, %74 : tensor<2x12x2x4xf32>
    %76 = stablehlo.broadcast_in_dim %68, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %77 = stablehlo.broadcast_in_dim %76, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x2x4xf32>
    %78 = stablehlo.multiply %66, %77 : tensor<2x12x2x4xf32>
    %79 = stablehlo.broadcast_in_dim %67, dims = [1, 2, 3] : (tensor<12x1x4xf32>) -> tensor<1x12x1x4xf32>
    %80 = stablehlo.broadcast_in_dim %79, dims = [0, 1, 2, 3] : (tensor<1x12x1x4xf32>) -> tensor<2x12x2x4xf32>
    %81 = stablehlo.multiply %65, %80 : tensor<2x12x2x4xf32>
    %82 = stablehlo.add %78, %81 : tensor<2x12x2x4xf32>
    %83 = stablehlo.concatenate %75, %82, dim = 3 : (tensor<2x12x2x4xf32>, tensor<2x12x2x4xf32>) -> tensor<2x12x2x8xf32>
    %84 = stablehlo.reshape %51 : (tensor<2x12x4x8xf32>) -> tensor<2x12x2x2x8xf32>
    %85 = stablehlo.dot_general %84, %83, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x12x2x2x8xf32>, tensor<2x12x2x8xf32>) -> tensor<2x2x12x2x12xf32>
    %cst_6 = stablehlo.constant dense<0.353553385> : tensor<f32>
    %86 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<2x2x12x2x12xf32>
    %87 = stablehlo.multiply %85, %86 : tensor<2x2x12x2x12xf32>
    %c = stablehlo.constant dense<true> : tensor<i1>
    %88 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<2x2x12x12xi1>
    %c_7 = stablehlo.constant dense<true> : tensor<i1>
    %89 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i1>) -> tensor<12x12xi1>
    %90 = call @tril(%89) : (tensor<12x12xi1>) -> tensor<12x12xi1>
    %91 = stablehlo.broadcast_in_dim %90, dims = [2, 3] : (tensor<12x12xi1>) -> tensor<1x1x12x12xi1>
    %92 = stablehlo.broadcast_in_dim %91, dims = [0, 1, 2, 3] : (tensor<1x1x12x12xi1>) -> tensor<2x2x12x12xi1>
    %93 = stablehlo.and %88, %92 : tensor<2x2x12x12xi1>
    %cst_8 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %94 = call @_where(%93, %87, %cst_8) : (tensor<2x2x12x12xi1>, tensor<2x2x12x2x12xf32>, tensor<f32>) -> tensor<2x2x2x12x12xf32>
    %cst_9 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %95 = stablehlo.reduce(%94 init: %cst_9) applies stablehlo.maximum across dimensions = [4] : (tensor<2x2x2x12x12xf32>, tensor<f32>) -> tensor<2x2x2x12xf32>
    %cst_10 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %96 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<2x2x2x12xf32>
    %97 = stablehlo.maximum %96, %95 : tensor<2x2x2x12xf32>
    %98 = stablehlo.broadcast_in_dim %97, dims = [0, 1, 2, 3] : (tensor<2x2x2x12xf32>) -> tensor<2x2x2x12x1xf32>
    %99 = stablehlo.broadcast_in_dim %98, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x12x1xf32>) -> tensor<2x2x2x12x12xf32>
    %100 = stablehlo.subtract %94, %99 : tensor<2x2x2x12x12xf32>
    %101 = stablehlo.exponential %100 : tensor<2x2x2x12x12xf32>
    %cst_11 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %102 = stablehlo.reduce(%101 init: %cst_11) applies stablehlo.add across dimensions = [4] : (tensor<2x2x2x12x12xf32>, tensor<f32>) -> tensor<2x2x2x12xf32>
    %103 = stablehlo.broadcast_in_dim %102, dims = [0, 1, 2, 3] : (tensor<2x2x2x12xf32>) -> tensor<2x2x2x12x1xf32>
    %104 = stablehlo.broadcast_in_dim %103, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x12x1xf32>) -> tensor<2x2x2x12x12xf32>
    %105 = stablehlo.divide %101, %104 : tensor<2x2x2x12x12xf32>
    %106 = stablehlo.dot_general %18, %105, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<2x12x2x8xf32>, tensor<2x2x2x12x12xf32>) -> tensor<2x2x8x2x12xf32>
    %107 = stablehlo.transpose %106, dims = [3, 0, 4, 1, 2] : (tensor<2x2x8x2x12xf32>) -> tensor<2x2x12x2x8xf32>
    %108 = stablehlo.transpose %107, dims = [1, 2, 3, 0, 4] : (tensor<2x2x12x2x8xf32>) -> tensor<2x12x2x2x8xf32>
    %109 = stablehlo.reshape %108 : (tensor<2x12x2x2x8xf32>) -> tensor<2x12x4x8xf32>
    %110 = stablehlo.reshape %109 : (tensor<2x12x4x8xf32>) -> tensor<2x12x32xf32>
    %111 = stablehlo.dot_general %110, %arg5, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x32xf32>) -> tensor<2x12x32xf32>
    %112 = stablehlo.add %arg9, %111 : tensor<2x12x32xf32>
    %113 = chlo.square %112 : tensor<2x12x32xf32> -> tensor<2x12x32xf32>
    %cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %114 = stablehlo.reduce(%113 init: %cst_12) applies stablehlo.add across dimensions = [2] : (tensor<2x12x32xf32>, tensor<f32>) -> tensor<2x12xf32>
    %115 = stablehlo.broadcast_in_dim %114, dims = [0, 1] : (tensor<2x12xf32>) -> tensor<2x12x1xf32>
    %cst_13 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %116 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<2x12x1xf32>
    %117 = stablehlo.divide %115, %116 : tensor<2x12x1xf32>
    %cst_14 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %118 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<2x12x1xf32>
    %119 = stablehlo.add %117, %118 : tensor<2x12x1xf32>
    %120 = stablehlo.rsqrt %119 : tensor<2x12x1xf32>
    %121 = stablehlo.broadcast_in_dim %120, dims = [0, 1, 2] : (tensor<2x12x1xf32>) -> tensor<2x12x32xf32>
    %122 = stablehlo.multiply %112, %121 : tensor<2x12x32xf32>
    %123 = stablehlo.broadcast_in_dim %arg4, dims = [2] : (tensor<32xf32>) -> tensor<1x1x32xf32>
    %124 = stablehlo.broadcast_in_dim %123, dims = [0, 1, 2] : (tensor<1x1x32xf32>) -> tensor<2x12x32xf32>
    %125 = stablehlo.multiply %122, %124 : tensor<2x12x32xf32>
    %126 = stablehlo.dot_general %125, %arg2, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x56xf32>) -> tensor<2x12x56xf32>
    %127 = call @silu(%126) : (tensor<2x12x56xf32>) -> tensor<2x12x56xf32>
    %128 = stablehlo.dot_general %125, %arg7, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x32xf32>, tensor<32x56xf32>) -> tensor<2x12x56xf32>
    %129 = stablehlo.multiply %127, %128 : tensor<2x12x56xf32>
    %130 = stablehlo.dot_general %129, %arg1, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x12x56xf32>, tensor<56x32xf32>) -> tensor<2x12x32xf32>
    %131 = stablehlo.add %112, %130 : tensor<2x12x32xf32>
    return %131 : tensor<2x12x32xf32>
  }
  func.func private @tril(%arg0: tensor<12x12xi1>) -> tensor<12x12xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<12x12xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<12x12xi32>
    %2 = stablehlo.add %0, %1 : tensor<12x12xi32>
    %3 = stablehlo.iota dim = 1 : tensor<12x12xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<12x12xi32>, tensor<12x12xi32>) -> tensor<12x12xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<12x12xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<12x12xi1>, tensor<12x12xi1>
    return %6 : tensor<12x12xi1>
  }
  func.func private @_where(%arg0: tensor<2x2x12x12xi1>, %arg1: tensor<2x2x12x2x12xf32>, %arg2: tensor<f32>) -> tensor<2x2x2x12x12xf32> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<2x2x12x12xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<2x2x12x12xi1>) -> tensor<2x2x2x12x12xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<2x2x12x12xf32>) -> tensor<2x2x2x12x12xf32>
    %3 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<2x2x12x2x12xf32>) -> tensor<2x2x2x12x12xf32>
    %4 = stablehlo.select %1, %3, %2 : tensor<2x2x2x12x12xi1>, tensor<2x2x2x12x12xf32>
    return %4 : tensor<2x2x2x12x12xf32>
  }
  func.func private @silu(%arg0: tensor<2x12x56xf32>) -> tensor<2x12x56xf32> {
    %0 = stablehlo.negate %arg0 : tensor<2x12x56xf32>
    %1 = stablehlo.exponential %0 : tensor<2x12x56xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x12x56xf32>
    %3 = stablehlo.add %2, %1 : tensor<2x12x56xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x12x56xf32>
    %5 = stablehlo.divide %4, %3 : tensor<2x12x56xf32>
    %6 = stablehlo.multiply %arg0, %5 : tensor<2x12x56xf32>
    return %6 : tensor<2x12x56xf32>
  }
}
