// A loop's last trip reads what lies after its buffer.
// refuses: compile -o out.wafer

fabric.kernel "k" on [1, 1] (%x, %y) {
  %b = fabric.output "b" : tensor<5xf32, #dist.layout<x = owner 0, y = owner 0>>
  %s = fabric.buffer "s" : tensor<4xf32>
  %t = fabric.buffer "t" : tensor<4xf32>
  %c1 = arith.constant 1 : i32
  %c5 = arith.constant 5 : i32
  %zero = arith.constant 0.0 : f32
  %zeros = fabric.splat %zero : f32
  fabric.copy %zeros to %s
  scf.for %i = %x to %c5 step %c1 : i32 {
    %v = fabric.load %s[%i] : f32
    fabric.store %v to %b[%i] : f32
  }
}

// check: (fabric.load, one_too_far.mlir:14) strays to address
// sameln: which is in buffer `t`
