// A buffer is read on the first trip, and written only afterwards.
// refuses: compile -o out.wafer

fabric.kernel "k" on [4, 1] (%x, %y) {
  %a = fabric.input "a" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %last = fabric.buffer "last" : tensor<4xf32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  scf.for %i = %zero to %three step %one : i32 {
    fabric.map add(%a, %last) to %b
    fabric.copy %b to %last
  }
}

// check: read_before_write.mlir:12:
// sameln: PE (0, 0) reads `last` before anything has written it
