// What has no effect leaves a loop, a parallel one too. Reads and allocations stay.
// CHANGES: loop-invariant-code-motion
func.func @sequential(%m: memref<?xi8>, %x: i8, %n: index) {
  affine.for %i = 0 to %n {
    %square = arith.muli %x, %x : i8
    %new = memref.alloc() : memref<i8>
    %0 = affine.load %m[0] : memref<?xi8>
    %1 = arith.addi %0, %square : i8
    affine.store %1, %m[0] : memref<?xi8>
    memref.dealloc %new : memref<i8>
  }
  return
}
func.func @parallel(%m: memref<2x2x2xi8>, %x: i8) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  affine.parallel (%i) = (0) to (2) {
    scf.parallel (%j) = (%zero) to (%two) step (%one) {
      scf.forall (%k) in (2) {
        %square = arith.muli %x, %x : i8
        memref.store %square, %m[%i, %j, %k] : memref<2x2x2xi8>
      }
    }
  }
  return
}
