// Structured ops on buffers.

#i = affine_map<(i) -> (i)>
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#out = affine_map<(i, j, k) -> (i, j)>
!b = memref<?xi32>
!m = memref<?x?xi32>

// EXPECT: proved
func.func @src_matmul(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}
func.func @tgt_matmul(%a: !m, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#lhs, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: i32, %y: i32, %s: i32):
    %p = arith.muli %x, %y : i32
    %n = arith.addi %s, %p : i32
    linalg.yield %n : i32
  }
  return
}

// EXPECT: refuted
func.func @src_lost_fill(%x: i32, %a: !b) {
  linalg.fill ins(%x : i32) outs(%a : !b)
  return
}
func.func @tgt_lost_fill(%x: i32, %a: !b) {
  return
}

// EXPECT: proved
func.func @src_overwritten_fill(%x: i32, %y: i32, %a: !b) {
  linalg.fill ins(%x : i32) outs(%a : !b)
  linalg.fill ins(%y : i32) outs(%a : !b)
  return
}
func.func @tgt_overwritten_fill(%x: i32, %y: i32, %a: !b) {
  linalg.fill ins(%y : i32) outs(%a : !b)
  return
}

// An op may work exactly in place.
// EXPECT: proved
func.func @src_in_place(%a: !b) {
  linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]}
      outs(%a : !b) {
  ^bb0(%o: i32):
    %s = arith.addi %o, %o : i32
    linalg.yield %s : i32
  }
  return
}
func.func @tgt_in_place(%a: !b) {
  linalg.add ins(%a, %a : !b, !b) outs(%a : !b)
  return
}

// Any other overlap with an output is a race.
// EXPECT: disputed "O21"
func.func @src_transposed_in_place(%a: memref<2x2xi32>) {
  %t = memref.alloca() : memref<2x2xi32>
  linalg.transpose ins(%a : memref<2x2xi32>) outs(%t : memref<2x2xi32>) permutation = [1, 0]
  linalg.copy ins(%t : memref<2x2xi32>) outs(%a : memref<2x2xi32>)
  return
}
func.func @tgt_transposed_in_place(%a: memref<2x2xi32>) {
  linalg.transpose ins(%a : memref<2x2xi32>) outs(%a : memref<2x2xi32>) permutation = [1, 0]
  return
}

// Cells that no iteration writes are kept, on any reading.
// EXPECT: refuted
func.func @src_diagonal(%x: i32, %a: memref<2x2xi32>, %n: memref<2xi32>) {
  linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%n : memref<2xi32>) outs(%a : memref<2x2xi32>) {
  ^bb0(%unused: i32, %o: i32):
    linalg.yield %x : i32
  }
  return
}
func.func @tgt_diagonal(%x: i32, %a: memref<2x2xi32>, %n: memref<2xi32>) {
  linalg.fill ins(%x : i32) outs(%a : memref<2x2xi32>)
  return
}

// Before is UB if its output overlaps an input, so the loads of after need not allow for its stores.
// EXPECT: proved
func.func @src_apart(%a: memref<2xf32>, %c: memref<f32>) {
  linalg.dot ins(%a, %a : memref<2xf32>, memref<2xf32>) outs(%c : memref<f32>)
  return
}
func.func @tgt_apart(%a: memref<2xf32>, %c: memref<f32>) {
  affine.for %i = 0 to 2 {
    %x = memref.load %a[%i] : memref<2xf32>
    %total = memref.load %c[] : memref<f32>
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %total, %square : f32
    memref.store %sum, %c[] : memref<f32>
  }
  return
}

// But two arguments may be one buffer, on which an op works in place.
// EXPECT: disputed "O17"
func.func @src_coincide(%a: memref<1xi32>, %c: memref<1xi32>) -> i32 {
  %zero = arith.constant 0 : index
  linalg.add ins(%a, %a : memref<1xi32>, memref<1xi32>) outs(%c : memref<1xi32>)
  %x = memref.load %a[%zero] : memref<1xi32>
  return %x : i32
}
func.func @tgt_coincide(%a: memref<1xi32>, %c: memref<1xi32>) -> i32 {
  %zero = arith.constant 0 : index
  %x = memref.load %a[%zero] : memref<1xi32>
  linalg.add ins(%a, %a : memref<1xi32>, memref<1xi32>) outs(%c : memref<1xi32>)
  return %x : i32
}

// One argument is no slice of another, however static their sizes are.
// EXPECT: proved
func.func @src_large(%a: memref<700x1400xi32>, %c: memref<700x1400xi32>) {
  linalg.add ins(%a, %a : memref<700x1400xi32>, memref<700x1400xi32>) outs(%c : memref<700x1400xi32>)
  return
}
func.func @tgt_large(%a: memref<700x1400xi32>, %c: memref<700x1400xi32>) {
  linalg.map { arith.addi } ins(%a, %a : memref<700x1400xi32>, memref<700x1400xi32>) outs(%c : memref<700x1400xi32>)
  return
}

// A nest that never runs is defined however its maps are spelt.
// EXPECT: proved
func.func @src_empty_nest(%b: memref<3xf32>, %c: memref<0xf32>) {
  return
}
func.func @tgt_empty_nest(%b: memref<3xf32>, %c: memref<0xf32>) {
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0 * 2)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      ins(%b : memref<3xf32>) outs(%c : memref<0xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  }
  return
}
