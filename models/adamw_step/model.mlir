module @jit_step attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<23x12xf32>, %arg1: tensor<16xf32>, %arg2: tensor<12x16xf32>, %arg3: tensor<5xf32>, %arg4: tensor<16x5xf32>, %arg5: tensor<i32>, %arg6: tensor<23x12xf32>, %arg7: tensor<16xf32>, %arg8: tensor<12x16xf32>, %arg9: tensor<5xf32>, %arg10: tensor<16x5xf32>, %arg11: tensor<23x12xf32>, %arg12: tensor<16xf32>, %arg13: tensor<12x16xf32>, %arg14: tensor<5xf32>, %arg15: tensor<16x5xf32>, %arg16: tensor<i32>, %arg17: tensor<10x6xi32>, %arg18: tensor<10xi32>) -> (tensor<23x12xf32> {jax.result_info = "result[0]['params']['layers_0']['embedding']"}, tensor<16xf32> {jax.result_info = "result[0]['params']['layers_2']['bias']"}, tensor<12x16xf32> {jax.result_info = "result[0]['params']['layers_2']['kernel']"}, tensor<5xf32> {jax.result_info = "result[0]['params']['layers_4']['bias']"}, tensor<16x5xf32> {jax.result_info = "result[0]['params']['layers_4']['kernel']"}, tensor<i32> {jax.result_info = "result[1][1][0].count"}, tensor<23x12xf32> {jax.result_info = "result[1][1][0].mu['params']['layers_0']['embedding']"}, tensor<16xf32> {jax.result_info = "result[1][1][0].mu['params']['layers_2']['bias']"}, tensor<12x16xf32> {jax.result_info = "result[1][1][0].mu['params']['layers_2']['kernel']"}, tensor<5xf32> {jax.result_info = "result[1][1][0].mu['params']['layers_4']['bias']"}, tensor<16x5xf32> {jax.result_info = "result[1][1][0].mu['params']['layers_4']['kernel']"}, tensor<23x12xf32> {jax.result_info = "result[1][1][0].nu['params']['layers_0']['embedding']"}, tensor<16xf32> {jax.result_info = "result[1][1][0].nu['params']['layers_2']['bias']"}, tensor<12x16xf32> {jax.result_info = "result[1][1][0].nu['params']['layers_2']['kernel']"}, tensor<5xf32> {jax.result_info = "result[1][1][0].nu['params']['layers_4']['bias']"}, tensor<16x5xf32> {jax.result_info = "result[1][1][0].nu['params']['layers_4']['kernel']"}, tensor<i32> {jax.result_info = "result[1][1][2].count"}, tensor<f32> {jax.result_info = "result[2]"}) {
    %0:2 = call @_take(%arg0, %arg17) : (tensor<23x12xf32>, tensor<10x6xi32>) -> (tensor<10x6x12xf32>, tensor<10x6x1xi32>)
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0#0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<10x6x12xf32>, tensor<f32>) -> tensor<10x12xf32>
    %cst_0 = stablehlo.constant dense<6.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<10x12xf32>
    %3 = stablehlo.divide %1, %2 : tensor<10x12xf32>
    %4 = stablehlo.dot_general %3, %arg2, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<10x12xf32>, tensor<12x16xf32>) -> tensor<10x16xf32>
    %5 = stablehlo.reshape %arg1 : (tensor<16xf32>) -> tensor<1x16xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<1x16xf32>) -> tensor<10x16xf32>
    %7 = stablehlo.add %4, %6 : tensor<10x16xf32>
    %8 = stablehlo.multiply %7, %7 : tensor<10x16xf32>
    %9 = stablehlo.multiply %8, %7 : tensor<10x16xf32>
    %10 = stablehlo.multiply %7, %7 : tensor<10x16xf32>
    %cst_1 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %12 = stablehlo.multiply %11, %10 : tensor<10x16xf32>
    %cst_2 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %13 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %14 = stablehlo.multiply %13, %9 : tensor<10x16xf32>
    %15 = stablehlo.add %7, %14 : tensor<10x16xf32>
    %cst_3 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %16 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %17 = stablehlo.multiply %16, %15 : tensor<10x16xf32>
    %18 = stablehlo.tanh %17 : tensor<10x16xf32>
    %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %19 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %20 = stablehlo.subtract %19, %18 : tensor<10x16xf32>
    %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %22 = stablehlo.add %21, %18 : tensor<10x16xf32>
    %cst_6 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %24 = stablehlo.multiply %23, %22 : tensor<10x16xf32>
    %25 = stablehlo.multiply %7, %24 : tensor<10x16xf32>
    %26 = stablehlo.dot_general %25, %arg4, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<10x16xf32>, tensor<16x5xf32>) -> tensor<10x5xf32>
    %27 = stablehlo.reshape %arg3 : (tensor<5xf32>) -> tensor<1x5xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1] : (tensor<1x5xf32>) -> tensor<10x5xf32>
    %29 = stablehlo.add %26, %28 : tensor<10x5xf32>
    %30 = stablehlo.broadcast_in_dim %arg18, dims = [0] : (tensor<10xi32>) -> tensor<10x1xi32>
    %31:2 = call @take_along_axis(%29, %30) : (tensor<10x5xf32>, tensor<10x1xi32>) -> (tensor<10x1xf32>, tensor<10x1x1xi32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %32:2 = call @_take_0(%31#0, %c) : (tensor<10x1xf32>, tensor<i32>) -> (tensor<10xf32>, tensor<1xi32>)
    %cst_7 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %33 = stablehlo.reduce(%29 init: %cst_7) applies stablehlo.maximum across dimensions = [1] : (tensor<10x5xf32>, tensor<f32>) -> tensor<10xf32>
    %34 = stablehlo.reshape %33 : (tensor<10xf32>) -> tensor<10x1xf32>
    %35 = stablehlo.broadcast_in_dim %34, dims = [0, 1] : (tensor<10x1xf32>) -> tensor<10x5xf32>
    %36 = stablehlo.compare EQ, %29, %35, FLOAT : (tensor<10x5xf32>, tensor<10x5xf32>) -> tensor<10x5xi1>
    %37 = stablehlo.convert %36 : (tensor<10x5xi1>) -> tensor<10x5xf32>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %38 = stablehlo.reduce(%37 init: %cst_8) applies stablehlo.add across dimensions = [1] : (tensor<10x5xf32>, tensor<f32>) -> tensor<10xf32>
    %cst_9 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %39 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %40 = stablehlo.maximum %39, %33 : tensor<10xf32>
    %41 = stablehlo.compare EQ, %33, %40, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
    %cst_10 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %42 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %cst_11 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %43 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %44 = stablehlo.select %41, %42, %43 : tensor<10xi1>, tensor<10xf32>
    %cst_12 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %45 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %46 = stablehlo.compare EQ, %45, %40, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
    %cst_13 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %47 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %cst_14 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %48 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %49 = stablehlo.select %46, %47, %48 : tensor<10xi1>, tensor<10xf32>
    %50 = stablehlo.divide %44, %49 : tensor<10xf32>
    %51 = stablehlo.is_finite %40 : (tensor<10xf32>) -> tensor<10xi1>
    %cst_15 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %52 = stablehlo.broadcast_in_dim %cst_15, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %53 = stablehlo.select %51, %40, %52 : tensor<10xi1>, tensor<10xf32>
    %cst_16 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %54 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %55 = stablehlo.broadcast_in_dim %53, dims = [0] : (tensor<10xf32>) -> tensor<10x1xf32>
    %56 = stablehlo.broadcast_in_dim %55, dims = [0, 1] : (tensor<10x1xf32>) -> tensor<10x5xf32>
    %57 = stablehlo.subtract %29, %56 : tensor<10x5xf32>
    %58 = stablehlo.exponential %57 : tensor<10x5xf32>
    %cst_17 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %59 = stablehlo.reduce(%58 init: %cst_17) applies stablehlo.add across dimensions = [1] : (tensor<10x5xf32>, tensor<f32>) -> tensor<10xf32>
    %60 = stablehlo.sign %59 : tensor<10xf32>
    %61 = stablehlo.abs %59 : tensor<10xf32>
    %cst_18 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %62 = stablehlo.broadcast_in_dim %cst_18, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %63 = stablehlo.compare GE, %59, %62, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
    %64 = stablehlo.log %61 : tensor<10xf32>
    %65 = stablehlo.add %64, %53 : tensor<10xf32>
    %66 = stablehlo.subtract %65, %32#0 : tensor<10xf32>
    %cst_19 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %67 = stablehlo.reduce(%66 init: %cst_19) applies stablehlo.add across dimensions = [0] : (tensor<10xf32>, tensor<f32>) -> tensor<f32>
    %cst_20 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
    %68 = stablehlo.divide %67, %cst_20 : tensor<f32>
    %cst_21 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %cst_22 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
    %69 = stablehlo.divide %cst_21, %cst_22 : tensor<f32>
    %70 = stablehlo.broadcast_in_dim %69, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %71 = stablehlo.negate %70 : tensor<10xf32>
    %72 = stablehlo.divide %70, %61 : tensor<10xf32>
    %cst_23 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %73 = stablehlo.broadcast_in_dim %cst_23, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %74 = stablehlo.select %63, %73, %72 : tensor<10xi1>, tensor<10xf32>
    %75 = stablehlo.select %63, %72, %73 : tensor<10xi1>, tensor<10xf32>
    %76 = stablehlo.negate %74 : tensor<10xf32>
    %77 = stablehlo.add %75, %76 : tensor<10xf32>
    %78 = stablehlo.broadcast_in_dim %77, dims = [0] : (tensor<10xf32>) -> tensor<10x5xf32>
    %79 = stablehlo.multiply %78, %58 : tensor<10x5xf32>
    %80 = call @_take_2(%32#1, %71) : (tensor<1xi32>, tensor<10xf32>) -> tensor<10x1xf32>
    %81 = call @take_along_axis_3(%31#1, %80) : (tensor<10x1x1xi32>, tensor<10x1xf32>) -> tensor<10x5xf32>
    %82 = stablehlo.add %79, %81 : tensor<10x5xf32>
    %cst_24 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %83 = stablehlo.reduce(%82 init: %cst_24) applies stablehlo.add across dimensions = [0] : (tensor<10x5xf32>, tensor<f32>) -> tensor<5xf32>
    %84 = stablehlo.reshape %83 : (tensor<5xf32>) -> tensor<1x5xf32>
    %85 = stablehlo.reshape %84 : (tensor<1x5xf32>) -> tensor<5xf32>
    %86 = stablehlo.dot_general %82, %25, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<10x5xf32>, tensor<10x16xf32>) -> tensor<5x16xf32>
    %87 = stablehlo.transpose %86, dims = [1, 0] : (tensor<5x16xf32>) -> tensor<16x5xf32>
    %88 = stablehlo.dot_general %82, %arg4, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<10x5xf32>, tensor<16x5xf32>) -> tensor<10x16xf32>
    %89 = stablehlo.multiply %7, %88 : tensor<10x16xf32>
    %90 = stablehlo.multiply %88, %24 : tensor<10x16xf32>
    %cst_25 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %91 = stablehlo.broadcast_in_dim %cst_25, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %92 = stablehlo.multiply %91, %89 : tensor<10x16xf32>
    %93 = stablehlo.multiply %92, %20 : tensor<10x16xf32>
    %94 = stablehlo.multiply %93, %18 : tensor<10x16xf32>
    %95 = stablehlo.add %93, %94 : tensor<10x16xf32>
    %cst_26 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %96 = stablehlo.broadcast_in_dim %cst_26, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %97 = stablehlo.multiply %96, %95 : tensor<10x16xf32>
    %98 = stablehlo.add %90, %97 : tensor<10x16xf32>
    %cst_27 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %99 = stablehlo.broadcast_in_dim %cst_27, dims = [] : (tensor<f32>) -> tensor<10x16xf32>
    %100 = stablehlo.multiply %99, %97 : tensor<10x16xf32>
    %101 = stablehlo.multiply %100, %12 : tensor<10x16xf32>
    %102 = stablehlo.add %98, %101 : tensor<10x16xf32>
    %cst_28 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %103 = stablehlo.reduce(%102 init: %cst_28) applies stablehlo.add across dimensions = [0] : (tensor<10x16xf32>, tensor<f32>) -> tensor<16xf32>
    %104 = stablehlo.reshape %103 : (tensor<16xf32>) -> tensor<1x16xf32>
    %105 = stablehlo.reshape %104 : (tensor<1x16xf32>) -> tensor<16xf32>
    %106 = stablehlo.dot_general %102, %3, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<10x16xf32>, tensor<10x12xf32>) -> tensor<16x12xf32>
    %107 = stablehlo.transpose %106, dims = [1, 0] : (tensor<16x12xf32>) -> tensor<12x16xf32>
    %108 = stablehlo.dot_general %102, %arg2, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<10x16xf32>, tensor<12x16xf32>) -> tensor<10x12xf32>
    %cst_29 = stablehlo.constant dense<6.000000e+00> : tensor<f32>
    %109 = stablehlo.broadcast_in_dim %cst_29, dims = [] : (tensor<f32>) -> tensor<10x12xf32>
    %110 = stablehlo.divide %108, %109 : tensor<10x12xf32>
    %111 = stablehlo.broadcast_in_dim %110, dims = [0, 2] : (tensor<10x12xf32>) -> tensor<10x6x12xf32>
    %112 = call @_take_4(%0#1, %111) : (tensor<10x6x1xi32>, tensor<10x6x12xf32>) -> tensor<23x12xf32>
    %113 = chlo.square %112 : tensor<23x12xf32> -> tensor<23x12xf32>
    %cst_30 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %114 = stablehlo.broadcast_in_dim %cst_30, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %115 = chlo.square %114 : tensor<23x12xf32> -> tensor<23x12xf32>
    %116 = stablehlo.add %113, %115 : tensor<23x12xf32>
    %117 = chlo.square %105 : tensor<16xf32> -> tensor<16xf32>
    %cst_31 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %118 = stablehlo.broadcast_in_dim %cst_31, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %119 = chlo.square %118 : tensor<16xf32> -> tensor<16xf32>
    %120 = stablehlo.add %117, %119 : tensor<16xf32>
    %121 = chlo.square %107 : tensor<12x16xf32> -> tensor<12x16xf32>
    %cst_32 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %122 = stablehlo.broadcast_in_dim %cst_32, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %123 = chlo.square %122 : tensor<12x16xf32> -> tensor<12x16xf32>
    %124 = stablehlo.add %121, %123 : tensor<12x16xf32>
    %125 = chlo.square %85 : tensor<5xf32> -> tensor<5xf32>
    %cst_33 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %126 = stablehlo.broadcast_in_dim %cst_33, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %127 = chlo.square %126 : tensor<5xf32> -> tensor<5xf32>
    %128 = stablehlo.add %125, %127 : tensor<5xf32>
    %129 = chlo.square %87 : tensor<16x5xf32> -> tensor<16x5xf32>
    %cst_34 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %130 = stablehlo.broadcast_in_dim %cst_34, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %131 = chlo.square %130 : tensor<16x5xf32> -> tensor<16x5xf32>
    %132 = stablehlo.add %129, %131 : tensor<16x5xf32>
    %cst_35 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %133 = stablehlo.reduce(%116 init: %cst_35) applies stablehlo.add across dimensions = [0, 1] : (tensor<23x12xf32>, tensor<f32>) -> tensor<f32>
    %cst_36 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %134 = stablehlo.reduce(%120 init: %cst_36) applies stablehlo.add across dimensions = [0] : (tensor<16xf32>, tensor<f32>) -> tensor<f32>
    %cst_37 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %135 = stablehlo.reduce(%124 init: %cst_37) applies stablehlo.add across dimensions = [0, 1] : (tensor<12x16xf32>, tensor<f32>) -> tensor<f32>
    %cst_38 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %136 = stablehlo.reduce(%128 init: %cst_38) applies stablehlo.add across dimensions = [0] : (tensor<5xf32>, tensor<f32>) -> tensor<f32>
    %cst_39 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %137 = stablehlo.reduce(%132 init: %cst_39) applies stablehlo.add across dimensions = [0, 1] : (tensor<16x5xf32>, tensor<f32>) -> tensor<f32>
    %cst_40 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %138 = stablehlo.add %cst_40, %133 : tensor<f32>
    %139 = stablehlo.add %138, %134 : tensor<f32>
    %140 = stablehlo.add %139, %135 : tensor<f32>
    %141 = stablehlo.add %140, %136 : tensor<f32>
    %142 = stablehlo.add %141, %137 : tensor<f32>
    %143 = stablehlo.sqrt %142 : tensor<f32>
    %cst_41 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %144 = stablehlo.compare LT, %143, %cst_41, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_42 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %145 = call @_where_5(%144, %cst_42, %142) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %146 = stablehlo.sqrt %145 : tensor<f32>
    %147 = stablehlo.broadcast_in_dim %146, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %148 = stablehlo.divide %112, %147 : tensor<23x12xf32>
    %cst_43 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %149 = stablehlo.broadcast_in_dim %cst_43, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %150 = stablehlo.multiply %148, %149 : tensor<23x12xf32>
    %151 = stablehlo.select %144, %112, %150 : tensor<i1>, tensor<23x12xf32>
    %152 = stablehlo.broadcast_in_dim %146, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %153 = stablehlo.divide %105, %152 : tensor<16xf32>
    %cst_44 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %154 = stablehlo.broadcast_in_dim %cst_44, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %155 = stablehlo.multiply %153, %154 : tensor<16xf32>
    %156 = stablehlo.select %144, %105, %155 : tensor<i1>, tensor<16xf32>
    %157 = stablehlo.broadcast_in_dim %146, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %158 = stablehlo.divide %107, %157 : tensor<12x16xf32>
    %cst_45 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %159 = stablehlo.broadcast_in_dim %cst_45, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %160 = stablehlo.multiply %158, %159 : tensor<12x16xf32>
    %161 = stablehlo.select %144, %107, %160 : tensor<i1>, tensor<12x16xf32>
    %162 = stablehlo.broadcast_in_dim %146, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %163 = stablehlo.divide %85, %162 : tensor<5xf32>
    %cst_46 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %164 = stablehlo.broadcast_in_dim %cst_46, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %165 = stablehlo.multiply %163, %164 : tensor<5xf32>
    %166 = stablehlo.select %144, %85, %165 : tensor<i1>, tensor<5xf32>
    %167 = stablehlo.broadcast_in_dim %146, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %168 = stablehlo.divide %87, %167 : tensor<16x5xf32>
    %cst_47 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %169 = stablehlo.broadcast_in_dim %cst_47, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %170 = stablehlo.multiply %168, %169 : tensor<16x5xf32>
    %171 = stablehlo.select %144, %87, %170 : tensor<i1>, tensor<16x5xf32>
    %cst_48 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %172 = stablehlo.broadcast_in_dim %cst_48, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %173 = stablehlo.multiply %172, %151 : tensor<23x12xf32>
    %cst_49 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %174 = stablehlo.broadcast_in_dim %cst_49, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %175 = stablehlo.multiply %174, %arg6 : tensor<23x12xf32>
    %176 = stablehlo.add %173, %175 : tensor<23x12xf32>
    %cst_50 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %177 = stablehlo.broadcast_in_dim %cst_50, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %178 = stablehlo.multiply %177, %156 : tensor<16xf32>
    %cst_51 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %179 = stablehlo.broadcast_in_dim %cst_51, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %180 = stablehlo.multiply %179, %arg7 : tensor<16xf32>
    %181 = stablehlo.add %178, %180 : tensor<16xf32>
    %cst_52 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %182 = stablehlo.broadcast_in_dim %cst_52, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %183 = stablehlo.multiply %182, %161 : tensor<12x16xf32>
    %cst_53 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %184 = stablehlo.broadcast_in_dim %cst_53, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %185 = stablehlo.multiply %184, %arg8 : tensor<12x16xf32>
    %186 = stablehlo.add %183, %185 : tensor<12x16xf32>
    %cst_54 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %187 = stablehlo.broadcast_in_dim %cst_54, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %188 = stablehlo.multiply %187, %166 : tensor<5xf32>
    %cst_55 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %189 = stablehlo.broadcast_in_dim %cst_55, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %190 = stablehlo.multiply %189, %arg9 : tensor<5xf32>
    %191 = stablehlo.add %188, %190 : tensor<5xf32>
    %cst_56 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %192 = stablehlo.broadcast_in_dim %cst_56, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %193 = stablehlo.multiply %192, %171 : tensor<16x5xf32>
    %cst_57 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %194 = stablehlo.broadcast_in_dim %cst_57, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %195 = stablehlo.multiply %194, %arg10 : tensor<16x5xf32>
    %196 = stablehlo.add %193, %195 : tensor<16x5xf32>
    %197 = stablehlo.multiply %151, %151 : tensor<23x12xf32>
    %cst_58 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %198 = stablehlo.broadcast_in_dim %cst_58, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %199 = stablehlo.multiply %198, %197 : tensor<23x12xf32>
    %cst_59 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %200 = stablehlo.broadcast_in_dim %cst_59, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %201 = stablehlo.multiply %200, %arg11 : tensor<23x12xf32>
    %202 = stablehlo.add %199, %201 : tensor<23x12xf32>
    %203 = stablehlo.multiply %156, %156 : tensor<16xf32>
    %cst_60 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %204 = stablehlo.broadcast_in_dim %cst_60, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %205 = stablehlo.multiply %204, %203 : tensor<16xf32>
    %cst_61 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %206 = stablehlo.broadcast_in_dim %cst_61, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %207 = stablehlo.multiply %206, %arg12 : tensor<16xf32>
    %208 = stablehlo.add %205, %207 : tensor<16xf32>
    %209 = stablehlo.multiply %161, %161 : tensor<12x16xf32>
    %cst_62 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %210 = stablehlo.broadcast_in_dim %cst_62, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %211 = stablehlo.multiply %210, %209 : tensor<12x16xf32>
    %cst_63 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %212 = stablehlo.broadcast_in_dim %cst_63, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %213 = stablehlo.multiply %212, %arg13 : tensor<12x16xf32>
    %214 = stablehlo.add %211, %213 : tensor<12x16xf32>
    %215 = stablehlo.multiply %166, %166 : tensor<5xf32>
    %cst_64 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %216 = stablehlo.broadcast_in_dim %cst_64, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %217 = stablehlo.multiply %216, %215 : tensor<5xf32>
    %cst_65 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %218 = stablehlo.broadcast_in_dim %cst_65, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %219 = stablehlo.multiply %218, %arg14 : tensor<5xf32>
    %220 = stablehlo.add %217, %219 : tensor<5xf32>
    %221 = stablehlo.multiply %171, %171 : tensor<16x5xf32>
    %cst_66 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %222 = stablehlo.broadcast_in_dim %cst_66, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %223 = stablehlo.multiply %222, %221 : tensor<16x5xf32>
    %cst_67 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %224 = stablehlo.broadcast_in_dim %cst_67, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %225 = stablehlo.multiply %224, %arg15 : tensor<16x5xf32>
    %226 = stablehlo.add %223, %225 : tensor<16x5xf32>
    %c_68 = stablehlo.constant dense<2147483647> : tensor<i32>
    %227 = stablehlo.compare LT, %arg5, %c_68, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_69 = stablehlo.constant dense<1> : tensor<i32>
    %228 = stablehlo.add %arg5, %c_69 : tensor<i32>
    %c_70 = stablehlo.constant dense<2147483647> : tensor<i32>
    %229 = call @_where_6(%227, %228, %c_70) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %230 = stablehlo.convert %229 : (tensor<i32>) -> tensor<f32>
    %cst_71 = stablehlo.constant dense<0.899999976> : tensor<f32>
    %231 = stablehlo.convert %229 : (tensor<i32>) -> tensor<f32>
    %232 = stablehlo.power %cst_71, %231 : tensor<f32>
    %cst_72 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %233 = stablehlo.subtract %cst_72, %232 : tensor<f32>
    %234 = stablehlo.broadcast_in_dim %233, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %235 = stablehlo.divide %176, %234 : tensor<23x12xf32>
    %236 = stablehlo.broadcast_in_dim %233, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %237 = stablehlo.divide %181, %236 : tensor<16xf32>
    %238 = stablehlo.broadcast_in_dim %233, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %239 = stablehlo.divide %186, %238 : tensor<12x16xf32>
    %240 = stablehlo.broadcast_in_dim %233, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %241 = stablehlo.divide %191, %240 : tensor<5xf32>
    %242 = stablehlo.broadcast_in_dim %233, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %243 = stablehlo.divide %196, %242 : tensor<16x5xf32>
    %244 = stablehlo.convert %229 : (tensor<i32>) -> tensor<f32>
    %cst_73 = stablehlo.constant dense<9.990000e-01> : tensor<f32>
    %245 = stablehlo.convert %229 : (tensor<i32>) -> tensor<f32>
    %246 = stablehlo.power %cst_73, %245 : tensor<f32>
    %cst_74 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %247 = stablehlo.subtract %cst_74, %246 : tensor<f32>
    %248 = stablehlo.broadcast_in_dim %247, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %249 = stablehlo.divide %202, %248 : tensor<23x12xf32>
    %250 = stablehlo.broadcast_in_dim %247, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %251 = stablehlo.divide %208, %250 : tensor<16xf32>
    %252 = stablehlo.broadcast_in_dim %247, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %253 = stablehlo.divide %214, %252 : tensor<12x16xf32>
    %254 = stablehlo.broadcast_in_dim %247, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %255 = stablehlo.divide %220, %254 : tensor<5xf32>
    %256 = stablehlo.broadcast_in_dim %247, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %257 = stablehlo.divide %226, %256 : tensor<16x5xf32>
    %cst_75 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %258 = stablehlo.broadcast_in_dim %cst_75, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %259 = stablehlo.add %249, %258 : tensor<23x12xf32>
    %260 = stablehlo.sqrt %259 : tensor<23x12xf32>
    %cst_76 = stablehlo.constant dense<9.99999993E-9> : tensor<f32>
    %261 = stablehlo.broadcast_in_dim %cst_76, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %262 = stablehlo.add %260, %261 : tensor<23x12xf32>
    %263 = stablehlo.divide %235, %262 : tensor<23x12xf32>
    %cst_77 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %264 = stablehlo.broadcast_in_dim %cst_77, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %265 = stablehlo.add %251, %264 : tensor<16xf32>
    %266 = stablehlo.sqrt %265 : tensor<16xf32>
    %cst_78 = stablehlo.constant dense<9.99999993E-9> : tensor<f32>
    %267 = stablehlo.broadcast_in_dim %cst_78, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %268 = stablehlo.add %266, %267 : tensor<16xf32>
    %269 = stablehlo.divide %237, %268 : tensor<16xf32>
    %cst_79 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %270 = stablehlo.broadcast_in_dim %cst_79, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %271 = stablehlo.add %253, %270 : tensor<12x16xf32>
    %272 = stablehlo.sqrt %271 : tensor<12x16xf32>
    %cst_80 = stablehlo.constant dense<9.99999993E-9> : tensor<f32>
    %273 = stablehlo.broadcast_in_dim %cst_80, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %274 = stablehlo.add %272, %273 : tensor<12x16xf32>
    %275 = stablehlo.divide %239, %274 : tensor<12x16xf32>
    %cst_81 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %276 = stablehlo.broadcast_in_dim %cst_81, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %277 = stablehlo.add %255, %276 : tensor<5xf32>
    %278 = stablehlo.sqrt %277 : tensor<5xf32>
    %cst_82 = stablehlo.constant dense<9.99999993E-9> : tensor<f32>
    %279 = stablehlo.broadcast_in_dim %cst_82, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %280 = stablehlo.add %278, %279 : tensor<5xf32>
    %281 = stablehlo.divide %241, %280 : tensor<5xf32>
    %cst_83 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %282 = stablehlo.broadcast_in_dim %cst_83, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %283 = stablehlo.add %257, %282 : tensor<16x5xf32>
    %284 = stablehlo.sqrt %283 : tensor<16x5xf32>
    %cst_84 = stablehlo.constant dense<9.99999993E-9> : tensor<f32>
    %285 = stablehlo.broadcast_in_dim %cst_84, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %286 = stablehlo.add %284, %285 : tensor<16x5xf32>
    %287 = stablehlo.divide %243, %286 : tensor<16x5xf32>
    %cst_85 = stablehlo.constant dense<9.99999974E-5> : tensor<f32>
    %288 = stablehlo.broadcast_in_dim %cst_85, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %289 = stablehlo.multiply %288, %arg0 : tensor<23x12xf32>
    %290 = stablehlo.add %263, %289 : tensor<23x12xf32>
    %cst_86 = stablehlo.constant dense<9.99999974E-5> : tensor<f32>
    %291 = stablehlo.broadcast_in_dim %cst_86, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %292 = stablehlo.multiply %291, %arg1 : tensor<16xf32>
    %293 = stablehlo.add %269, %292 : tensor<16xf32>
    %cst_87 = stablehlo.constant dense<9.99999974E-5> : tensor<f32>
    %294 = stablehlo.broadcast_in_dim %cst_87, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %295 = stablehlo.multiply %294, %arg2 : tensor<12x16xf32>
    %296 = stablehlo.add %275, %295 : tensor<12x16xf32>
    %cst_88 = stablehlo.constant dense<9.99999974E-5> : tensor<f32>
    %297 = stablehlo.broadcast_in_dim %cst_88, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %298 = stablehlo.multiply %297, %arg3 : tensor<5xf32>
    %299 = stablehlo.add %281, %298 : tensor<5xf32>
    %cst_89 = stablehlo.constant dense<9.99999974E-5> : tensor<f32>
    %300 = stablehlo.broadcast_in_dim %cst_89, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %301 = stablehlo.multiply %300, %arg4 : tensor<16x5xf32>
    %302 = stablehlo.add %287, %301 : tensor<16x5xf32>
    %c_90 = stablehlo.constant dense<0> : tensor<i32>
    %303 = stablehlo.subtract %arg16, %c_90 : tensor<i32>
    %c_91 = stablehlo.constant dense<0> : tensor<i32>
    %c_92 = stablehlo.constant dense<2> : tensor<i32>
    %304 = call @clip(%303, %c_91, %c_92) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %305 = stablehlo.convert %304 : (tensor<i32>) -> tensor<f32>
    %cst_93 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %306 = stablehlo.divide %305, %cst_93 : tensor<f32>
    %cst_94 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %307 = stablehlo.subtract %cst_94, %306 : tensor<f32>
    %cst_95 = stablehlo.constant dense<-9.000000e-02> : tensor<f32>
    %308 = stablehlo.multiply %cst_95, %307 : tensor<f32>
    %cst_96 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %309 = stablehlo.add %308, %cst_96 : tensor<f32>
    %c_97 = stablehlo.constant dense<2> : tensor<i32>
    %310 = stablehlo.compare LT, %arg16, %c_97, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_98 = stablehlo.constant dense<2> : tensor<i32>
    %311 = stablehlo.subtract %arg16, %c_98 : tensor<i32>
    %312 = stablehlo.convert %311 : (tensor<i32>) -> tensor<f32>
    %cst_99 = stablehlo.constant dense<1.800000e+01> : tensor<f32>
    %313 = stablehlo.minimum %312, %cst_99 : tensor<f32>
    %cst_100 = stablehlo.constant dense<3.14159274> : tensor<f32>
    %314 = stablehlo.multiply %cst_100, %313 : tensor<f32>
    %cst_101 = stablehlo.constant dense<1.800000e+01> : tensor<f32>
    %315 = stablehlo.divide %314, %cst_101 : tensor<f32>
    %316 = stablehlo.cosine %315 : tensor<f32>
    %cst_102 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %317 = stablehlo.add %cst_102, %316 : tensor<f32>
    %cst_103 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %318 = stablehlo.multiply %cst_103, %317 : tensor<f32>
    %cst_104 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %319 = stablehlo.power %318, %cst_104 : tensor<f32>
    %cst_105 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %320 = stablehlo.multiply %cst_105, %319 : tensor<f32>
    %cst_106 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %321 = stablehlo.add %320, %cst_106 : tensor<f32>
    %cst_107 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %322 = stablehlo.multiply %cst_107, %321 : tensor<f32>
    %323 = call @_where_7(%310, %309, %322) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %cst_108 = stablehlo.constant dense<-1.000000e+00> : tensor<f32>
    %324 = stablehlo.multiply %cst_108, %323 : tensor<f32>
    %325 = stablehlo.broadcast_in_dim %324, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %326 = stablehlo.multiply %325, %290 : tensor<23x12xf32>
    %327 = stablehlo.broadcast_in_dim %324, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %328 = stablehlo.multiply %327, %293 : tensor<16xf32>
    %329 = stablehlo.broadcast_in_dim %324, dims = [] : (tensor<f32>) -> tensor<12x16xf32>
    %330 = stablehlo.multiply %329, %296 : tensor<12x16xf32>
    %331 = stablehlo.broadcast_in_dim %324, dims = [] : (tensor<f32>) -> tensor<5xf32>
    %332 = stablehlo.multiply %331, %299 : tensor<5xf32>
    %333 = stablehlo.broadcast_in_dim %324, dims = [] : (tensor<f32>) -> tensor<16x5xf32>
    %334 = stablehlo.multiply %333, %302 : tensor<16x5xf32>
    %c_109 = stablehlo.constant dense<2147483647> : tensor<i32>
    %335 = stablehlo.compare LT, %arg16, %c_109, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_110 = stablehlo.constant dense<1> : tensor<i32>
    %336 = stablehlo.add %arg16, %c_110 : tensor<i32>
    %c_111 = stablehlo.constant dense<2147483647> : tensor<i32>
    %337 = call @_where_6(%335, %336, %c_111) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %338 = stablehlo.add %arg0, %326 : tensor<23x12xf32>
    %339 = stablehlo.add %arg1, %328 : tensor<16xf32>
    %340 = stablehlo.add %arg2, %330 : tensor<12x16xf32>
    %341 = stablehlo.add %arg3, %332 : tensor<5xf32>
    %342 = stablehlo.add %arg4, %334 : tensor<16x5xf32>
    return %338, %339, %340, %341, %342, %229, %176, %181, %186, %191, %196, %202, %208, %214, %220, %226, %337, %68 : tensor<23x12xf32>, tensor<16xf32>, tensor<12x16xf32>, tensor<5xf32>, tensor<16x5xf32>, tensor<i32>, tensor<23x12xf32>, tensor<16xf32>, tensor<12x16xf32>, tensor<5xf32>, tensor<16x5xf32>, tensor<23x12xf32>, tensor<16xf32>, tensor<12x16xf32>, tensor<5xf32>, tensor<16x5xf32>, tensor<i32>, tensor<f32>
  }
  func.func private @_take(%arg0: tensor<23x12xf32>, %arg1: tensor<10x6xi32>) -> (tensor<10x6x12xf32>, tensor<10x6x1xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<10x6xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<10x6xi32>, tensor<10x6xi32>) -> tensor<10x6xi1>
    %c_0 = stablehlo.constant dense<23> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<10x6xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<10x6xi32>
    %4 = call @_where(%1, %3, %arg1) : (tensor<10x6xi1>, tensor<10x6xi32>, tensor<10x6xi32>) -> tensor<10x6xi32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<10x6xi32>) -> tensor<10x6x1xi32>
    %c_1 = stablehlo.constant dense<22> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<10x6x1xi32>
    %7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<10x6x1xi32>, tensor<10x6x1xi32>) -> tensor<10x6x1xi1>
    %8 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<10x6x1xi32>
    %10 = stablehlo.compare LE, %5, %9, SIGNED : (tensor<10x6x1xi32>, tensor<10x6x1xi32>) -> tensor<10x6x1xi1>
    %11 = stablehlo.and %7, %10 : tensor<10x6x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %12 = stablehlo.reduce(%11 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<10x6x1xi1>, tensor<i1>) -> tensor<10x6xi1>
    %13 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 12>}> : (tensor<23x12xf32>, tensor<10x6x1xi32>) -> tensor<10x6x12xf32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [0, 1] : (tensor<10x6xi1>) -> tensor<10x6x12xi1>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10x6x12xf32>
    %16 = stablehlo.select %14, %13, %15 : tensor<10x6x12xi1>, tensor<10x6x12xf32>
    return %16, %5 : tensor<10x6x12xf32>, tensor<10x6x1xi32>
  }
  func.func private @_where(%arg0: tensor<10x6xi1>, %arg1: tensor<10x6xi32>, %arg2: tensor<10x6xi32>) -> tensor<10x6xi32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<10x6xi1>, tensor<10x6xi32>
    return %0 : tensor<10x6xi32>
  }
  func.func private @take_along_axis(%arg0: tensor<10x5xf32>, %arg1: tensor<10x1xi32>) -> (tensor<10x1xf32>, tensor<10x1x1xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<10x1xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<10x1xi32>, tensor<10x1xi32>) -> tensor<10x1xi1>
    %c_0 = stablehlo.constant dense<5> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<10x1xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<10x1xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<10x1xi1>, tensor<10x1xi32>
    %5 = stablehlo.reshape %4 : (tensor<10x1xi32>) -> tensor<10x1x1xi32>
    %c_1 = stablehlo.constant dense<4> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<10x1x1xi32>
    %7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<10x1x1xi32>, tensor<10x1x1xi32>) -> tensor<10x1x1xi1>
    %8 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<10x1x1xi32>
    %10 = stablehlo.compare LE, %5, %9, SIGNED : (tensor<10x1x1xi32>, tensor<10x1x1xi32>) -> tensor<10x1x1xi1>
    %11 = stablehlo.and %7, %10 : tensor<10x1x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %12 = stablehlo.reduce(%11 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<10x1x1xi1>, tensor<i1>) -> tensor<10x1xi1>
    %13 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<10x5xf32>, tensor<10x1x1xi32>) -> tensor<10x1xf32>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10x1xf32>
    %15 = stablehlo.select %12, %13, %14 : tensor<10x1xi1>, tensor<10x1xf32>
    return %15, %5 : tensor<10x1xf32>, tensor<10x1x1xi32>
  }
  func.func private @_take_0(%arg0: tensor<10x1xf32>, %arg1: tensor<i32>) -> (tensor<10xf32>, tensor<1xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.compare LT, %arg1, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.add %arg1, %c_0 : tensor<i32>
    %2 = call @_where_1(%0, %1, %arg1) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<1xi32>
    %4 = stablehlo.convert %3 : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %6 = stablehlo.compare GE, %4, %5, SIGNED : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    %7 = stablehlo.compare LE, %4, %c_1, SIGNED : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    %8 = stablehlo.and %6, %7 : tensor<1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %9 = stablehlo.reduce(%8 init: %c_3) applies stablehlo.and across dimensions = [0] : (tensor<1xi1>, tensor<i1>) -> tensor<i1>
    %10 = "stablehlo.gather"(%arg0, %4) <{dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1]>, indices_are_sorted = false, slice_sizes = array<i64: 10, 1>}> : (tensor<10x1xf32>, tensor<1xi32>) -> tensor<10xf32>
    %11 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<i1>) -> tensor<10xi1>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10xf32>
    %13 = stablehlo.select %11, %10, %12 : tensor<10xi1>, tensor<10xf32>
    return %13, %3 : tensor<10xf32>, tensor<1xi32>
  }
  func.func private @_where_1(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @_take_2(%arg0: tensor<1xi32>, %arg1: tensor<10xf32>) -> tensor<10x1xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10x1xf32>
    %1 = "stablehlo.scatter"(%0, %arg0, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = false}> ({
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      %2 = stablehlo.add %arg2, %arg3 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<10x1xf32>, tensor<1xi32>, tensor<10xf32>) -> tensor<10x1xf32>
    return %1 : tensor<10x1xf32>
  }
  func.func private @take_along_axis_3(%arg0: tensor<10x1x1xi32>, %arg1: tensor<10x1xf32>) -> tensor<10x5xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<10x5xf32>
    %1 = "stablehlo.scatter"(%0, %arg0, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>, unique_indices = false}> ({
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      %2 = stablehlo.add %arg2, %arg3 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<10x5xf32>, tensor<10x1x1xi32>, tensor<10x1xf32>) -> tensor<10x5xf32>
    return %1 : tensor<10x5xf32>
  }
  func.func private @_take_4(%arg0: tensor<10x6x1xi32>, %arg1: tensor<10x6x12xf32>) -> tensor<23x12xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<23x12xf32>
    %1 = "stablehlo.scatter"(%0, %arg0, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 2>, unique_indices = false}> ({
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      %2 = stablehlo.add %arg2, %arg3 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<23x12xf32>, tensor<10x6x1xi32>, tensor<10x6x12xf32>) -> tensor<23x12xf32>
    return %1 : tensor<23x12xf32>
  }
  func.func private @_where_5(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.select %arg0, %0, %arg2 : tensor<i1>, tensor<f32>
    return %1 : tensor<f32>
  }
  func.func private @_where_6(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @clip(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.convert %arg1 : tensor<i32>
    %1 = stablehlo.maximum %0, %arg0 : tensor<i32>
    %2 = stablehlo.convert %arg2 : tensor<i32>
    %3 = stablehlo.minimum %2, %1 : tensor<i32>
    return %3 : tensor<i32>
  }
  func.func private @_where_7(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.select %arg0, %arg1, %0 : tensor<i1>, tensor<f32>
    return %1 : tensor<f32>
  }
}
