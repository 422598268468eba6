memref.global "private" constant @g : memref<2xi32> = dense<[1,2]> {alignment = 8}
memref.global @u : memref<2xi32> = uninitialized
memref.global @e : memref<2xi32>
func.func @f(%m: memref<?x8xf32>, %n: index, %x: f32, %t: memref<1xi32>, %b: memref<64xi8>, %l: memref<8xf32>, %s: memref<?x8xf32, 1>, %i32: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc(%n)[%n] {alignment = 8} : memref<?xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %aa = memref.alloca() : memref<f32>
  %r = memref.realloc %l(%n) : memref<8xf32> to memref<?xf32>
  %v = memref.load %m[%n, %n] : memref<?x8xf32>
  %d = memref.dim %m, %c0 : memref<?x8xf32>
  %k = memref.rank %m : memref<?x8xf32>
  %tr = memref.transpose %m (i, j) -> (j, i) : memref<?x8xf32> to memref<8x?xf32, strided<[1, 8]>>
  %q:6 = memref.extract_strided_metadata %m : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
  %p = memref.extract_aligned_pointer_as_index %m : memref<?x8xf32> -> index
  %vw = memref.view %b[%n][%n] : memref<64xi8> to memref<?xf32>
  %rc = memref.reinterpret_cast %m to offset: [%n], sizes: [2], strides: [%n] : memref<?x8xf32> to memref<2xf32, strided<[?], offset: ?>>
  %sv = memref.subview %m[%n, 0][1, 8][1, 1] : memref<?x8xf32> to memref<8xf32, strided<[1], offset: ?>>
  %cs = memref.collapse_shape %m [[0, 1]] : memref<?x8xf32> into memref<?xf32>
  %rs = memref.reshape %m(%t) : (memref<?x8xf32>, memref<1xi32>) -> memref<?xf32>
  %ca = memref.cast %m : memref<?x8xf32> to memref<*xf32>
  %ms = memref.memory_space_cast %m : memref<?x8xf32> to memref<?x8xf32, 1>
  %gg = memref.get_global @g : memref<2xi32>
  return
}
// -----
func.func @f(%m: memref<?x8xf32>, %n: index, %x: f32, %t: memref<1xi32>, %b: memref<64xi8>, %l: memref<8xf32>, %s: memref<?x8xf32, 1>, %i32: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sc = memref.alloca_scope -> f32 { memref.alloca_scope.return %x : f32 }
  memref.alloca_scope { }
  %at = memref.atomic_rmw mulf %x, %l[%n] : (f32, memref<8xf32>) -> f32
  %ga = memref.generic_atomic_rmw %l[%n] : memref<8xf32> { ^bb0(%o: f32): memref.atomic_yield %x : f32 } {a.b}
  memref.prefetch %l[%n], write, locality<1>, data : memref<8xf32>
  memref.dma_start %m[%n, %n], %s[%n, %n], %n, %t[%c0], %n, %c1 : memref<?x8xf32>, memref<?x8xf32, 1>, memref<1xi32>
  memref.dma_wait %t[%c0], %n : memref<1xi32>
  return
}
// -----
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0)>
func.func @f(%m: memref<?x8xf32>, %n: index, %x: f32, %t: memref<1xi32>, %b: memref<64xi8>, %l: memref<8xf32>, %s: memref<?x8xf32, 1>, %i32: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %aa = memref.alloca() : memref<f32>
  affine.for %i = 0 to 8 {
    %w = affine.load %m[%i + symbol(%n), %i] : memref<?x8xf32>
    affine.store %w, %m[%n, %i * 2 + %n] : memref<?x8xf32>
    %z = affine.load %aa[] : memref<f32>
    %y = affine.vector_load %l[%i] : memref<8xf32>, vector<2xf32>
    affine.vector_store %y, %l[0] : memref<8xf32>, vector<2xf32>
    affine.prefetch %l[%i + 1], read, locality<3>, instr : memref<8xf32>
    affine.dma_start %m[%i, %i], %s[%i + 1, 0], %t[0], %n, %n, %c1 : memref<?x8xf32>, memref<?x8xf32, 1>, memref<1xi32>
    affine.dma_wait %t[0], %n : memref<1xi32>
    affine.if #set(%i)[%n] { } else { }
    %f = affine.if #set(%i)[%n] -> f32 { affine.yield %x : f32 } else { affine.yield %w : f32 }
  }
  %pp:2 = affine.parallel (%i, %j) = (0, max(symbol(%n), 1)) to (min(%n, 4, %c1 + 2), 8) step (2, 1) reduce ("addf", "muli") -> (f32, i32) {
    affine.yield %x, %i32 : f32, i32
  }
  affine.parallel (%i) = (0) to (8) { }
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) { }
  return
}
// -----
func.func @f(%m: memref<8xf32>, %n: index, %x: f32, %t: tensor<8xf32>, %s: tensor<1xf32>) {
  %r:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %x) -> (f32, f32) {
    scf.reduce(%x, %x : f32, f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %a : f32 }, { ^bb0(%a: f32, %b: f32): scf.reduce.return %b : f32 }
  }
  scf.forall (%i, %j) in (%n, 4) { } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  %q = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i][1][1] : tensor<1xf32> into tensor<8xf32> }
  }
  %e = memref.expand_shape %m [[0,1]] output_shape [2, 4] : memref<8xf32> into memref<2x4xf32>
  %a, %b = memref.distinct_objects %m, %e : memref<8xf32>, memref<2x4xf32>
  %aligned = memref.assume_alignment %m, 8 : memref<8xf32>
  return
}
