// Equal reads merge unless something between them may write or free. Allocations never merge.
// CHANGES: cse
func.func @no_write_between(%m: memref<4xi8>, %i: index, %c: i1) -> (i8, i8, i8, memref<4xi8>) {
  %0 = memref.load %m[%i] : memref<4xi8>
  %new = memref.alloc() : memref<4xi8>
  %1 = scf.if %c -> i8 {
    %2 = affine.load %m[0] : memref<4xi8>
    scf.yield %2 : i8
  } else {
    scf.yield %0 : i8
  }
  %3 = memref.load %m[%i] : memref<4xi8>
  return %0, %1, %3, %new : i8, i8, i8, memref<4xi8>
}
func.func @writes_between(%m: memref<4xi8>, %other: memref<4xi8>, %x: i8, %c: i1) -> (i8, i8, i8, i8, i8) {
  %0 = affine.load %m[0] : memref<4xi8>
  affine.store %x, %other[0] : memref<4xi8>
  %1 = affine.load %m[0] : memref<4xi8>
  scf.if %c {
    affine.store %0, %m[0] : memref<4xi8>
  }
  %2 = affine.load %m[0] : memref<4xi8>
  linalg.fill ins(%x : i8) outs(%m : memref<4xi8>)
  %3 = affine.load %m[0] : memref<4xi8>
  memref.copy %other, %m : memref<4xi8> to memref<4xi8>
  %4 = affine.load %m[0] : memref<4xi8>
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}
func.func @write_on_an_earlier_trip(%m: memref<i8>) {
  %0 = affine.load %m[] : memref<i8>
  affine.for %i = 0 to 3 {
    %1 = affine.load %m[] : memref<i8>
    %2 = arith.addi %0, %1 : i8
    affine.store %2, %m[] : memref<i8>
  }
  return
}
func.func @allocations() -> (memref<4xi8>, memref<4xi8>) {
  %0 = memref.alloc() : memref<4xi8>
  %1 = memref.alloc() : memref<4xi8>
  return %0, %1 : memref<4xi8>, memref<4xi8>
}
func.func @tensors_are_values(%t: tensor<4xi8>, %m: memref<4xi8>, %pad: i8, %i: index) -> vector<2xi8> {
  %0 = vector.transfer_read %t[%i], %pad : tensor<4xi8>, vector<2xi8>
  vector.transfer_write %0, %m[%i] : vector<2xi8>, memref<4xi8>
  %1 = vector.transfer_read %t[%i], %pad : tensor<4xi8>, vector<2xi8>
  return %1 : vector<2xi8>
}
func.func @unused(%t: tensor<4xi8>, %m: memref<4xi8>, %old: memref<4xi8>, %x: i8, %i: index) {
  %0 = memref.alloc() : memref<4xi8>
  %1 = memref.load %m[%i] : memref<4xi8>
  %2 = linalg.fill ins(%x : i8) outs(%t : tensor<4xi8>) -> tensor<4xi8>
  %3 = memref.atomic_rmw addi %x, %m[%i] : (i8, memref<4xi8>) -> i8
  %4 = memref.realloc %old : memref<4xi8> to memref<8xi8>
  return
}
