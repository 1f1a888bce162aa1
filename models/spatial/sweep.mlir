// A transport sweep. Particles of several energy groups enter a grid at two edges, and cross it at several angles.
// A cell needs what leaves its two upwind neighbours, so a wavefront crosses the PEs, and the angles follow it in a pipeline.
// The grid is swept from the north-west corner and then from the south-east one. `flux` sums what leaves each cell.

fabric.param width = 8
fabric.param height = 8
fabric.param tile = 4
fabric.param groups = 8
fabric.param angles = 3

#tiles = #dist.layout<x = split 1 by $tile, y = split 0 by $tile>
!cells = tensor<${height * tile}x${width * tile}x${groups}xf32, #tiles>
!h = !fabric.handle

// Takes a face from the upwind PE. At the edge of the grid a flux of 1 comes in.
func.func @take(%face: !h, %link: !h, %is_first: i1) {
  scf.if %is_first {
    fabric.copy 1.0 to %face
  } else {
    fabric.copy %link to %face
  }
  return
}

func.func @pass_on(%face: !h, %link: !h, %is_last: i1) {
  scf.if %is_last {
  } else {
    fabric.copy %face to %link
  }
  return
}

// Whether a PE is the first and the last of its line, for a sweep in this direction.
func.func @ends(%position: i32, %count: i32, %direction: i32) -> (i1, i1) {
  %before = arith.subi %position, %direction : i32
  %after = arith.addi %position, %direction : i32
  %is_first = arith.cmpi uge, %before, %count : i32
  %is_last = arith.cmpi uge, %after, %count : i32
  return %is_first, %is_last : i1, i1
}

// Sweeps a tile at every angle, from its index `from` to just before `to`.
func.func @sweep(%x: i32, %y: i32, %from: i32, %to: i32, %direction: i32, %along_x: !h, %along_y: !h,
                 %decay: !h, %source: !h, %flux: !h, %side: !h, %top: !h, %mask: !h) {
  %is_first_x, %is_last_x = call @ends(%x, $width, %direction) : (i32, i32, i32) -> (i1, i1)
  %is_first_y, %is_last_y = call @ends(%y, $height, %direction) : (i32, i32, i32) -> (i1, i1)
  scf.for %angle = 1 to ${angles + 1} step 1 {
    // The shares of a cell's inflow that come through its side and through its top.
    %turns = arith.sitofp %angle : i32 to f32
    %quarters = arith.divf %turns, ${angles + 1} : f32
    %radians = arith.mulf %quarters, 1.5707964 : f32
    %cosine = math.cos %radians : f32
    %sideways = math.powf %cosine, 2 : f32
    %downwards = arith.subf 1, %sideways : f32
    %of_side = fabric.splat %sideways : f32
    %of_top = fabric.splat %downwards : f32

    func.call @take(%top, %along_y, %is_first_y) : (!h, !h, i1) -> ()
    scf.for %i = %from to %to step %direction : i32 {
      func.call @take(%side, %along_x, %is_first_x) : (!h, !h, i1) -> ()
      scf.for %j = %from to %to step %direction : i32 {
        %above = fabric.view %top[%j, :]
        %kept = fabric.view %decay[%i, %j, :]
        %made = fabric.view %source[%i, %j, :]
        %sum = fabric.view %flux[%i, %j, :]
        fabric.map mul(%side, %of_side) to %side
        fabric.map muladd(%above, %of_top, %side) to %side
        fabric.map mul(%side, %kept) to %side
        fabric.map add(%side, %made) to %side
        // A sink cannot take more than comes in.
        fabric.map lt(%side, 0) to %mask
        fabric.map select(%mask, 0, %side) to %side
        fabric.copy %side to %above
        fabric.map add(%sum, %side) to %sum
      }
      func.call @pass_on(%side, %along_x, %is_last_x) : (!h, !h, i1) -> ()
    }
    func.call @pass_on(%top, %along_y, %is_last_y) : (!h, !h, i1) -> ()
  }
  return
}

fabric.kernel "sweep" on [$width, $height] (%x, %y) {
  %opacity = fabric.input "opacity" : !cells
  %source = fabric.input "source" : !cells
  %flux = fabric.output "flux" : !cells
  %decay = fabric.buffer "decay" : tensor<${tile}x${tile}x${groups}xf32>
  %side = fabric.buffer "side" : tensor<${groups}xf32>
  %top = fabric.buffer "top" : tensor<${tile}x${groups}xf32>
  %mask = fabric.buffer "mask" : tensor<${groups}xi32>

  %east = fabric.link "east" by [1, 0]
  %south = fabric.link "south" by [0, 1]
  %west = fabric.link "west" by [-1, 0]
  %north = fabric.link "north" by [0, -1]

  // Each cell lets exp(-|opacity|) of its inflow through.
  fabric.map absf(%opacity) to %decay
  fabric.map mul(%decay, -1) to %decay
  fabric.map exp(%decay) to %decay
  fabric.copy 0 to %flux

  func.call @sweep(%x, %y, 0, $tile, 1, %east, %south, %decay, %source, %flux, %side, %top, %mask)
    : (i32, i32, i32, i32, i32, !h, !h, !h, !h, !h, !h, !h, !h) -> ()
  func.call @sweep(%x, %y, ${tile - 1}, -1, -1, %west, %north, %decay, %source, %flux, %side, %top, %mask)
    : (i32, i32, i32, i32, i32, !h, !h, !h, !h, !h, !h, !h, !h) -> ()
}
