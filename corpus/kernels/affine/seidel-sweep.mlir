// One Gauss-Seidel sweep in place, so each cell reads two new neighbours.
func.func @seidel_sweep(%n: index, %A: memref<?x2000xf64>) {
  %quarter = arith.constant 0.25 : f64
  affine.for %i = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
    affine.for %j = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
      %0 = affine.load %A[%i - 1, %j] : memref<?x2000xf64>
      %1 = affine.load %A[%i, %j - 1] : memref<?x2000xf64>
      %2 = arith.addf %0, %1 : f64
      %3 = affine.load %A[%i, %j + 1] : memref<?x2000xf64>
      %4 = arith.addf %2, %3 : f64
      %5 = affine.load %A[%i + 1, %j] : memref<?x2000xf64>
      %6 = arith.addf %4, %5 : f64
      %7 = arith.mulf %quarter, %6 : f64
      affine.store %7, %A[%i, %j] : memref<?x2000xf64>
    }
  }
  return
}
