// An output that nothing writes holds nothing.
// refuses: compile -o out.wafer

fabric.kernel "k" on [4, 1] (%x, %y) {
  %a = fabric.input "a" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %c = fabric.output "c" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  fabric.map add(%a, %a) to %b
}

// check: unwritten.mlir:7:
// sameln: nothing writes the output `c`
