memref.global "private" @f_1 : memref<1x1xi32> = dense<2>
func.func @f(%arg0: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %0 = memref.get_global @f_1 : memref<1x1xi32>
  %1 = memref.get_global @f_1 : memref<1x1xi32>
  %2 = affine.load %0[0, 0] : memref<1x1xi32>
  affine.for %arg1 = 0 to 1 {
    affine.store %arg0, %1[%c0, 0] : memref<1x1xi32>
    %3 = affine.load %1[0, 0] : memref<1x1xi32>
    affine.store %3, %1[0, %arg1] : memref<1x1xi32>
  }
  return %2 : i32
}
