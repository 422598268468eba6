// Accesses use the source of a `memref.cast`, where they stay valid and mean the same.
// CHANGES: canonicalize
func.func @scalars(%m: memref<4xi8>, %x: i8, %i: index) -> (i8, i8) {
  %c = memref.cast %m : memref<4xi8> to memref<?xi8, strided<[?], offset: ?>>
  %0 = memref.load %c[%i] : memref<?xi8, strided<[?], offset: ?>>
  memref.store %x, %c[%i] : memref<?xi8, strided<[?], offset: ?>>
  %1 = memref.atomic_rmw addi %x, %c[%i] : (i8, memref<?xi8, strided<[?], offset: ?>>) -> i8
  memref.prefetch %c[%i], read, locality<1>, data : memref<?xi8, strided<[?], offset: ?>>
  return %0, %1 : i8, i8
}
func.func @affine(%m: memref<?xi8>, %x: i8) -> i8 {
  %c = memref.cast %m : memref<?xi8> to memref<4xi8>
  %0 = affine.load %c[1] : memref<4xi8>
  affine.store %x, %c[2] : memref<4xi8>
  affine.prefetch %c[3], read, locality<1>, data : memref<4xi8>
  return %0 : i8
}
// UNLIKE MLIR, which has no fold for these two ops.
func.func @affine_vectors(%m: memref<4xi8>) {
  %c = memref.cast %m : memref<4xi8> to memref<?xi8>
  %0 = affine.vector_load %c[0] : memref<?xi8>, vector<2xi8>
  affine.vector_store %0, %c[2] : memref<?xi8>, vector<2xi8>
  return
}
func.func @vectors(%m: memref<4xi8>, %mask: vector<2xi1>, %i: index, %j: index) {
  %c = memref.cast %m : memref<4xi8> to memref<?xi8>
  %0 = vector.load %c[%i] : memref<?xi8>, vector<2xi8>
  vector.store %0, %c[%j] : memref<?xi8>, vector<2xi8>
  %1 = vector.maskedload %c[%j], %mask, %0 : memref<?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  vector.maskedstore %c[%i], %mask, %1 : memref<?xi8>, vector<2xi1>, vector<2xi8>
  return
}
func.func @transfers(%m: memref<4xi8>, %pad: i8, %i: index, %j: index) {
  %c = memref.cast %m : memref<4xi8> to memref<?xi8>
  %0 = vector.transfer_read %c[%i], %pad : memref<?xi8>, vector<2xi8>
  vector.transfer_write %0, %c[%j] : vector<2xi8>, memref<?xi8>
  return
}
// UNLIKE MLIR, which drops the unit stride that the load needs, and so makes it invalid.
func.func @unit_stride(%m: memref<4xi8, strided<[?]>>, %i: index) -> vector<2xi8> {
  %c = memref.cast %m : memref<4xi8, strided<[?]>> to memref<4xi8>
  %0 = vector.load %c[%i] : memref<4xi8>, vector<2xi8>
  return %0 : vector<2xi8>
}
func.func @copy(%a: memref<4xi8>, %b: memref<4xi8>) {
  %c = memref.cast %a : memref<4xi8> to memref<?xi8>
  %d = memref.cast %b : memref<4xi8> to memref<?xi8>
  memref.copy %c, %d : memref<?xi8> to memref<?xi8>
  return
}
// UNLIKE MLIR, which makes a copy between sizes that disagree, and so is invalid.
func.func @copy_of_other_sizes(%a: memref<4xi8>, %b: memref<5xi8>) {
  %c = memref.cast %a : memref<4xi8> to memref<?xi8>
  %d = memref.cast %b : memref<5xi8> to memref<?xi8>
  memref.copy %c, %d : memref<?xi8> to memref<?xi8>
  return
}
func.func @dealloc(%m: memref<4xi8>) {
  %c = memref.cast %m : memref<4xi8> to memref<*xi8>
  memref.dealloc %c : memref<*xi8>
  return
}
func.func @unranked_source(%m: memref<*xi8>, %i: index) -> i8 {
  %c = memref.cast %m : memref<*xi8> to memref<4xi8>
  %0 = memref.load %c[%i] : memref<4xi8>
  return %0 : i8
}
func.func @dma(%a: memref<4xi8>, %b: memref<4xi8, 1>, %tag: memref<1xi32>) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %c = memref.cast %a : memref<4xi8> to memref<?xi8>
  %t = memref.cast %tag : memref<1xi32> to memref<?xi32>
  memref.dma_start %c[%two], %b[%zero], %two, %t[%zero] : memref<?xi8>, memref<4xi8, 1>, memref<?xi32>
  memref.dma_wait %t[%zero], %two : memref<?xi32>
  affine.dma_start %b[0], %c[0], %t[0], %two : memref<4xi8, 1>, memref<?xi8>, memref<?xi32>
  affine.dma_wait %t[0], %two : memref<?xi32>
  return
}
func.func @linalg(%a: memref<2x3xi8>, %b: memref<3x2xi8>, %out: memref<2x2xi8>, %x: i8) {
  %c = memref.cast %a : memref<2x3xi8> to memref<?x?xi8>
  %d = memref.cast %out : memref<2x2xi8> to memref<?x2xi8>
  linalg.fill ins(%x : i8) outs(%d : memref<?x2xi8>)
  linalg.matmul ins(%c, %b : memref<?x?xi8>, memref<3x2xi8>) outs(%d : memref<?x2xi8>)
  return
}
// UNLIKE MLIR, which makes an op whose sizes disagree, and so is invalid.
func.func @linalg_of_other_sizes(%a: memref<4xi8>, %b: memref<5xi8>) {
  %c = memref.cast %a : memref<4xi8> to memref<?xi8>
  linalg.add ins(%c, %c : memref<?xi8>, memref<?xi8>) outs(%b : memref<5xi8>)
  return
}
