// ERROR: has 1 indices for a memref of rank 2
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.load %m[%n] : memref<4x4xf32>
  return
}
// -----
// ERROR: has 3 indices for a memref of rank 2
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  affine.store %x, %m[0, 0, 0] : memref<4x4xf32>
  return
}
// -----
// ERROR: each dynamic size
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.alloc() : memref<?xf32>
  return
}
// -----
// ERROR: each symbol of its layout
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.alloca()[%n] : memref<4xf32>
  return
}
// -----
// ERROR: rank 1
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.realloc %m : memref<4x4xf32> to memref<4xf32>
  return
}
// -----
// ERROR: shapes agree
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.cast %m : memref<4x4xf32> to memref<4x5xf32>
  return
}
// -----
// ERROR: one memory space
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.cast %m : memref<4x4xf32> to memref<4x4xf32, 1>
  return
}
// -----
// ERROR: one element type
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.alloc() : memref<4x4xi32>
  memref.copy %m, %r : memref<4x4xf32> to memref<4x4xi32>
  return
}
// -----
// ERROR: strides or offset
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.subview %m[1, 0] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32, strided<[4, 1]>>
  return
}
// -----
// ERROR: less any unit dimensions
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x4xf32> to memref<2xf32>
  return
}
// -----
// ERROR: the sizes that it is given
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<4x4xf32> to memref<3xf32>
  return
}
// -----
// ERROR: a permutation
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.transpose %m (i, j) -> (i, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}
// -----
// ERROR: elements are i8
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.view %m[%n][] : memref<4x4xf32> to memref<f32>
  return
}
// -----
// ERROR: a size and a stride
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r:3 = memref.extract_strided_metadata %m : memref<4x4xf32> -> memref<f32>, index, index
  return
}
// -----
// ERROR: not a `memref.global`
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.get_global @f : memref<4xf32>
  return
}
// -----
// ERROR: does not suit its type
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = memref.atomic_rmw maxs %x, %m[%n, %n] : (f32, memref<4x4xf32>) -> f32
  return
}
// -----
// ERROR: memrefs with their indices
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  memref.dma_wait %m[%n], %n : memref<4x4xf32>
  return
}
// -----
// ERROR: its memref's elements
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = affine.vector_load %m[0, 0] : memref<4x4xf32>, vector<2xi32>
  return
}
// -----
// ERROR: not affine
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = affine.load %m[%n * %n, 0] : memref<4x4xf32>
  return
}
// -----
// ERROR: an else region
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = affine.if affine_set<() : (0 == 0)>() -> f32 {
    affine.yield %x : f32
  }
  return
}
// -----
// ERROR: a step for each loop
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  affine.parallel (%i) = (0) to (4, 4) {
  }
  return
}
// -----
// ERROR: a reduction for each result
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = affine.parallel (%i) = (0) to (4) -> f32 {
    affine.yield %x : f32
  }
  return
}
// -----
// ERROR: reduces (), but its results are (f32)
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
  }
  return
}
// -----
// ERROR: has a body that takes
func.func @f(%m: memref<4x4xf32>, %n: index, %x: f32) {
  scf.forall (%i, %j) = (0) to (4) step (1) {
  }
  return
}
