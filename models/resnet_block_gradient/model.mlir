module @jit_loss attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<6xf32>, %arg1: tensor<6xf32>, %arg2: tensor<6xf32>, %arg3: tensor<6xf32>, %arg4: tensor<3x3x3x6xf32>, %arg5: tensor<3x3x6x6xf32>, %arg6: tensor<6xf32>, %arg7: tensor<1x1x3x6xf32>, %arg8: tensor<6xf32>, %arg9: tensor<6xf32>, %arg10: tensor<6xf32>, %arg11: tensor<6xf32>, %arg12: tensor<2x8x8x3xf32>) -> (tensor<f32> {jax.result_info = "result[0][0]"}, tensor<6xf32> {jax.result_info = "result[0][1]['batch_stats']['BatchNorm_0']['mean']"}, tensor<6xf32> {jax.result_info = "result[0][1]['batch_stats']['BatchNorm_0']['var']"}, tensor<6xf32> {jax.result_info = "result[0][1]['batch_stats']['BatchNorm_1']['mean']"}, tensor<6xf32> {jax.result_info = "result[0][1]['batch_stats']['BatchNorm_1']['var']"}, tensor<6xf32> {jax.result_info = "result[1]['BatchNorm_0']['bias']"}, tensor<6xf32> {jax.result_info = "result[1]['BatchNorm_0']['scale']"}, tensor<6xf32> {jax.result_info = "result[1]['BatchNorm_1']['bias']"}, tensor<6xf32> {jax.result_info = "result[1]['BatchNorm_1']['scale']"}, tensor<3x3x3x6xf32> {jax.result_info = "result[1]['Conv_0']['kernel']"}, tensor<3x3x6x6xf32> {jax.result_info = "result[1]['Conv_1']['kernel']"}, tensor<6xf32> {jax.result_info = "result[1]['Conv_2']['bias']"}, tensor<1x1x3x6xf32> {jax.result_info = "result[1]['Conv_2']['kernel']"}) {
    %0 = stablehlo.convolution(%arg12, %arg4) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x8x8x3xf32>, tensor<3x3x3x6xf32>) -> tensor<2x4x4x6xf32>
    %1 = chlo.square %0 : tensor<2x4x4x6xf32> -> tensor<2x4x4x6xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %3 = stablehlo.multiply %2, %0 : tensor<2x4x4x6xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.reduce(%0 init: %cst_0) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_1 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %6 = stablehlo.divide %4, %5 : tensor<6xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%1 init: %cst_2) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_3 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %9 = stablehlo.divide %7, %8 : tensor<6xf32>
    %10 = chlo.square %6 : tensor<6xf32> -> tensor<6xf32>
    %cst_4 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %12 = stablehlo.multiply %11, %6 : tensor<6xf32>
    %13 = stablehlo.subtract %9, %10 : tensor<6xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %15 = stablehlo.maximum %14, %13 : tensor<6xf32>
    %16 = stablehlo.compare EQ, %13, %15, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %cst_6 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %17 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %18 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %19 = stablehlo.select %16, %17, %18 : tensor<6xi1>, tensor<6xf32>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %21 = stablehlo.compare EQ, %20, %15, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %cst_9 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %22 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_10 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %24 = stablehlo.select %21, %22, %23 : tensor<6xi1>, tensor<6xf32>
    %25 = stablehlo.divide %19, %24 : tensor<6xf32>
    %cst_11 = stablehlo.constant dense<9.900000e-01> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %27 = stablehlo.multiply %26, %arg8 : tensor<6xf32>
    %cst_12 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %28 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %29 = stablehlo.multiply %28, %6 : tensor<6xf32>
    %30 = stablehlo.add %27, %29 : tensor<6xf32>
    %cst_13 = stablehlo.constant dense<9.900000e-01> : tensor<f32>
    %31 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %32 = stablehlo.multiply %31, %arg9 : tensor<6xf32>
    %cst_14 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %33 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %34 = stablehlo.multiply %33, %15 : tensor<6xf32>
    %35 = stablehlo.add %32, %34 : tensor<6xf32>
    %36 = stablehlo.broadcast_in_dim %6, dims = [3] : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %37 = stablehlo.broadcast_in_dim %15, dims = [3] : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %38 = stablehlo.broadcast_in_dim %36, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %39 = stablehlo.subtract %0, %38 : tensor<2x4x4x6xf32>
    %cst_15 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %40 = stablehlo.broadcast_in_dim %cst_15, dims = [] : (tensor<f32>) -> tensor<1x1x1x6xf32>
    %41 = stablehlo.add %37, %40 : tensor<1x1x1x6xf32>
    %42 = stablehlo.rsqrt %41 : tensor<1x1x1x6xf32>
    %43 = stablehlo.divide %42, %41 : tensor<1x1x1x6xf32>
    %cst_16 = stablehlo.constant dense<-5.000000e-01> : tensor<f32>
    %44 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<f32>) -> tensor<1x1x1x6xf32>
    %45 = stablehlo.multiply %44, %43 : tensor<1x1x1x6xf32>
    %46 = stablehlo.reshape %arg1 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %47 = stablehlo.multiply %42, %46 : tensor<1x1x1x6xf32>
    %48 = stablehlo.broadcast_in_dim %47, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %49 = stablehlo.multiply %39, %48 : tensor<2x4x4x6xf32>
    %50 = stablehlo.reshape %arg0 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %51 = stablehlo.broadcast_in_dim %50, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %52 = stablehlo.add %49, %51 : tensor<2x4x4x6xf32>
    %53 = call @relu(%52) : (tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xf32>
    %cst_17 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %54 = stablehlo.broadcast_in_dim %cst_17, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %55 = stablehlo.compare GT, %52, %54, FLOAT : (tensor<2x4x4x6xf32>, tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xi1>
    %cst_18 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %56 = stablehlo.broadcast_in_dim %cst_18, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %57 = stablehlo.convolution(%53, %arg5) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x4x4x6xf32>, tensor<3x3x6x6xf32>) -> tensor<2x4x4x6xf32>
    %58 = chlo.square %57 : tensor<2x4x4x6xf32> -> tensor<2x4x4x6xf32>
    %cst_19 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %59 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %60 = stablehlo.multiply %59, %57 : tensor<2x4x4x6xf32>
    %cst_20 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %61 = stablehlo.reduce(%57 init: %cst_20) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_21 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %62 = stablehlo.broadcast_in_dim %cst_21, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %63 = stablehlo.divide %61, %62 : tensor<6xf32>
    %cst_22 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %64 = stablehlo.reduce(%58 init: %cst_22) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_23 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %65 = stablehlo.broadcast_in_dim %cst_23, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %66 = stablehlo.divide %64, %65 : tensor<6xf32>
    %67 = chlo.square %63 : tensor<6xf32> -> tensor<6xf32>
    %cst_24 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %68 = stablehlo.broadcast_in_dim %cst_24, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %69 = stablehlo.multiply %68, %63 : tensor<6xf32>
    %70 = stablehlo.subtract %66, %67 : tensor<6xf32>
    %cst_25 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %71 = stablehlo.broadcast_in_dim %cst_25, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %72 = stablehlo.maximum %71, %70 : tensor<6xf32>
    %73 = stablehlo.compare EQ, %70, %72, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %cst_26 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %74 = stablehlo.broadcast_in_dim %cst_26, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_27 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %75 = stablehlo.broadcast_in_dim %cst_27, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %76 = stablehlo.select %73, %74, %75 : tensor<6xi1>, tensor<6xf32>
    %cst_28 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %77 = stablehlo.broadcast_in_dim %cst_28, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %78 = stablehlo.compare EQ, %77, %72, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %cst_29 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %79 = stablehlo.broadcast_in_dim %cst_29, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_30 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %80 = stablehlo.broadcast_in_dim %cst_30, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %81 = stablehlo.select %78, %79, %80 : tensor<6xi1>, tensor<6xf32>
    %82 = stablehlo.divide %76, %81 : tensor<6xf32>
    %cst_31 = stablehlo.constant dense<9.900000e-01> : tensor<f32>
    %83 = stablehlo.broadcast_in_dim %cst_31, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %84 = stablehlo.multiply %83, %arg10 : tensor<6xf32>
    %cst_32 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %85 = stablehlo.broadcast_in_dim %cst_32, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %86 = stablehlo.multiply %85, %63 : tensor<6xf32>
    %87 = stablehlo.add %84, %86 : tensor<6xf32>
    %cst_33 = stablehlo.constant dense<9.900000e-01> : tensor<f32>
    %88 = stablehlo.broadcast_in_dim %cst_33, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %89 = stablehlo.multiply %88, %arg11 : tensor<6xf32>
    %cst_34 = stablehlo.constant dense<0.00999999977> : tensor<f32>
    %90 = stablehlo.broadcast_in_dim %cst_34, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %91 = stablehlo.multiply %90, %72 : tensor<6xf32>
    %92 = stablehlo.add %89, %91 : tensor<6xf32>
    %93 = stablehlo.broadcast_in_dim %63, dims = [3] : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %94 = stablehlo.broadcast_in_dim %72, dims = [3] : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %95 = stablehlo.broadcast_in_dim %93, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %96 = stablehlo.subtract %57, %95 : tensor<2x4x4x6xf32>
    %cst_35 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %97 = stablehlo.broadcast_in_dim %cst_35, dims = [] : (tensor<f32>) -> tensor<1x1x1x6xf32>
    %98 = stablehlo.add %94, %97 : tensor<1x1x1x6xf32>
    %99 = stablehlo.rsqrt %98 : tensor<1x1x1x6xf32>
    %100 = stablehlo.divide %99, %98 : tensor<1x1x1x6xf32>
    %cst_36 = stablehlo.constant dense<-5.000000e-01> : tensor<f32>
    %101 = stablehlo.broadcast_in_dim %cst_36, dims = [] : (tensor<f32>) -> tensor<1x1x1x6xf32>
    %102 = stablehlo.multiply %101, %100 : tensor<1x1x1x6xf32>
    %103 = stablehlo.reshape %arg3 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %104 = stablehlo.multiply %99, %103 : tensor<1x1x1x6xf32>
    %105 = stablehlo.broadcast_in_dim %104, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %106 = stablehlo.multiply %96, %105 : tensor<2x4x4x6xf32>
    %107 = stablehlo.reshape %arg2 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %108 = stablehlo.broadcast_in_dim %107, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %109 = stablehlo.add %106, %108 : tensor<2x4x4x6xf32>
    %110 = stablehlo.convolution(%arg12, %arg7) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[0, 0], [0, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x8x8x3xf32>, tensor<1x1x3x6xf32>) -> tensor<2x4x4x6xf32>
    %111 = stablehlo.reshape %arg6 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %112 = stablehlo.broadcast_in_dim %111, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %113 = stablehlo.add %110, %112 : tensor<2x4x4x6xf32>
    %114 = stablehlo.add %109, %113 : tensor<2x4x4x6xf32>
    %115 = call @relu(%114) : (tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xf32>
    %cst_37 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %116 = stablehlo.broadcast_in_dim %cst_37, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %117 = stablehlo.compare GT, %114, %116, FLOAT : (tensor<2x4x4x6xf32>, tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xi1>
    %cst_38 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %118 = stablehlo.broadcast_in_dim %cst_38, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %119 = stablehlo.multiply %115, %115 : tensor<2x4x4x6xf32>
    %cst_39 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %120 = stablehlo.broadcast_in_dim %cst_39, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %121 = stablehlo.multiply %120, %115 : tensor<2x4x4x6xf32>
    %cst_40 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %122 = stablehlo.reduce(%119 init: %cst_40) applies stablehlo.add across dimensions = [0, 1, 2, 3] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<f32>
    %cst_41 = stablehlo.constant dense<1.920000e+02> : tensor<f32>
    %123 = stablehlo.divide %122, %cst_41 : tensor<f32>
    %cst_42 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %cst_43 = stablehlo.constant dense<1.920000e+02> : tensor<f32>
    %124 = stablehlo.divide %cst_42, %cst_43 : tensor<f32>
    %125 = stablehlo.broadcast_in_dim %124, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %126 = stablehlo.multiply %125, %121 : tensor<2x4x4x6xf32>
    %cst_44 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %127 = stablehlo.broadcast_in_dim %cst_44, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %128 = stablehlo.select %117, %126, %127 : tensor<2x4x4x6xi1>, tensor<2x4x4x6xf32>
    %cst_45 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %129 = stablehlo.reduce(%128 init: %cst_45) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %130 = stablehlo.reshape %129 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %131 = stablehlo.reshape %130 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %132 = stablehlo.convolution(%arg12, %128) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[0, -1], [0, -1]], lhs_dilate = [1, 1], rhs_dilate = [2, 2], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x8x8x3xf32>, tensor<2x4x4x6xf32>) -> tensor<1x1x3x6xf32>
    %cst_46 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %133 = stablehlo.reduce(%128 init: %cst_46) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %134 = stablehlo.reshape %133 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %135 = stablehlo.reshape %134 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %136 = stablehlo.multiply %96, %128 : tensor<2x4x4x6xf32>
    %cst_47 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %137 = stablehlo.reduce(%136 init: %cst_47) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %138 = stablehlo.reshape %137 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %139 = stablehlo.broadcast_in_dim %104, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %140 = stablehlo.multiply %128, %139 : tensor<2x4x4x6xf32>
    %141 = stablehlo.multiply %99, %138 : tensor<1x1x1x6xf32>
    %142 = stablehlo.multiply %138, %103 : tensor<1x1x1x6xf32>
    %143 = stablehlo.reshape %141 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %144 = stablehlo.multiply %142, %102 : tensor<1x1x1x6xf32>
    %145 = stablehlo.negate %140 : tensor<2x4x4x6xf32>
    %cst_48 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %146 = stablehlo.reduce(%145 init: %cst_48) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %147 = stablehlo.reshape %146 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %cst_49 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %148 = stablehlo.reduce(%144 init: %cst_49) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x1x1x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_50 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %149 = stablehlo.reduce(%147 init: %cst_50) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x1x1x6xf32>, tensor<f32>) -> tensor<6xf32>
    %150 = stablehlo.multiply %148, %82 : tensor<6xf32>
    %151 = stablehlo.negate %150 : tensor<6xf32>
    %152 = stablehlo.multiply %151, %69 : tensor<6xf32>
    %153 = stablehlo.add %149, %152 : tensor<6xf32>
    %cst_51 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %154 = stablehlo.broadcast_in_dim %cst_51, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %155 = stablehlo.divide %150, %154 : tensor<6xf32>
    %156 = stablehlo.broadcast_in_dim %155, dims = [3] : (tensor<6xf32>) -> tensor<2x4x4x6xf32>
    %cst_52 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %157 = stablehlo.broadcast_in_dim %cst_52, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %158 = stablehlo.divide %153, %157 : tensor<6xf32>
    %159 = stablehlo.broadcast_in_dim %158, dims = [3] : (tensor<6xf32>) -> tensor<2x4x4x6xf32>
    %160 = stablehlo.add %140, %159 : tensor<2x4x4x6xf32>
    %161 = stablehlo.multiply %156, %60 : tensor<2x4x4x6xf32>
    %162 = stablehlo.add %160, %161 : tensor<2x4x4x6xf32>
    %163 = stablehlo.convolution(%53, %162) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x4x4x6xf32>, tensor<2x4x4x6xf32>) -> tensor<3x3x6x6xf32>
    %164 = stablehlo.reverse %arg5, dims = [0, 1] : tensor<3x3x6x6xf32>
    %165 = stablehlo.convolution(%162, %164) dim_numbers = [b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x4x4x6xf32>, tensor<3x3x6x6xf32>) -> tensor<2x4x4x6xf32>
    %cst_53 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %166 = stablehlo.broadcast_in_dim %cst_53, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %167 = stablehlo.select %55, %165, %166 : tensor<2x4x4x6xi1>, tensor<2x4x4x6xf32>
    %cst_54 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %168 = stablehlo.reduce(%167 init: %cst_54) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %169 = stablehlo.reshape %168 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %170 = stablehlo.reshape %169 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %171 = stablehlo.multiply %39, %167 : tensor<2x4x4x6xf32>
    %cst_55 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %172 = stablehlo.reduce(%171 init: %cst_55) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %173 = stablehlo.reshape %172 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %174 = stablehlo.broadcast_in_dim %47, dims = [0, 1, 2, 3] : (tensor<1x1x1x6xf32>) -> tensor<2x4x4x6xf32>
    %175 = stablehlo.multiply %167, %174 : tensor<2x4x4x6xf32>
    %176 = stablehlo.multiply %42, %173 : tensor<1x1x1x6xf32>
    %177 = stablehlo.multiply %173, %46 : tensor<1x1x1x6xf32>
    %178 = stablehlo.reshape %176 : (tensor<1x1x1x6xf32>) -> tensor<6xf32>
    %179 = stablehlo.multiply %177, %45 : tensor<1x1x1x6xf32>
    %180 = stablehlo.negate %175 : tensor<2x4x4x6xf32>
    %cst_56 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %181 = stablehlo.reduce(%180 init: %cst_56) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x4x4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %182 = stablehlo.reshape %181 : (tensor<6xf32>) -> tensor<1x1x1x6xf32>
    %cst_57 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %183 = stablehlo.reduce(%179 init: %cst_57) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x1x1x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_58 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %184 = stablehlo.reduce(%182 init: %cst_58) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x1x1x6xf32>, tensor<f32>) -> tensor<6xf32>
    %185 = stablehlo.multiply %183, %25 : tensor<6xf32>
    %186 = stablehlo.negate %185 : tensor<6xf32>
    %187 = stablehlo.multiply %186, %12 : tensor<6xf32>
    %188 = stablehlo.add %184, %187 : tensor<6xf32>
    %cst_59 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %189 = stablehlo.broadcast_in_dim %cst_59, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %190 = stablehlo.divide %185, %189 : tensor<6xf32>
    %191 = stablehlo.broadcast_in_dim %190, dims = [3] : (tensor<6xf32>) -> tensor<2x4x4x6xf32>
    %cst_60 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %192 = stablehlo.broadcast_in_dim %cst_60, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %193 = stablehlo.divide %188, %192 : tensor<6xf32>
    %194 = stablehlo.broadcast_in_dim %193, dims = [3] : (tensor<6xf32>) -> tensor<2x4x4x6xf32>
    %195 = stablehlo.add %175, %194 : tensor<2x4x4x6xf32>
    %196 = stablehlo.multiply %191, %3 : tensor<2x4x4x6xf32>
    %197 = stablehlo.add %195, %196 : tensor<2x4x4x6xf32>
    %198 = stablehlo.convolution(%arg12, %197) dim_numbers = [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {stride = [1, 1], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [2, 2], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x8x8x3xf32>, tensor<2x4x4x6xf32>) -> tensor<3x3x3x6xf32>
    return %123, %30, %35, %87, %92, %170, %178, %135, %143, %198, %163, %131, %132 : tensor<f32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<3x3x3x6xf32>, tensor<3x3x6x6xf32>, tensor<6xf32>, tensor<1x1x3x6xf32>
  }
  func.func private @relu(%arg0: tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x4x4x6xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<2x4x4x6xf32>
    return %1 : tensor<2x4x4x6xf32>
  }
}
