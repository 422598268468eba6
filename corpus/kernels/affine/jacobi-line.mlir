// Three-point smoothing, to and fro between two lines.
func.func @jacobi_line(%steps: index, %n: index, %A: memref<?xf64>, %B: memref<?xf64>) {
  %quarter = arith.constant 0.25 : f64
  %two = arith.constant 2.0 : f64
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
      %0 = affine.load %A[%i - 1] : memref<?xf64>
      %1 = affine.load %A[%i] : memref<?xf64>
      %2 = arith.mulf %two, %1 : f64
      %3 = arith.addf %0, %2 : f64
      %4 = affine.load %A[%i + 1] : memref<?xf64>
      %5 = arith.addf %3, %4 : f64
      %6 = arith.mulf %quarter, %5 : f64
      affine.store %6, %B[%i] : memref<?xf64>
    }
    affine.for %i = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
      %7 = affine.load %B[%i - 1] : memref<?xf64>
      %8 = affine.load %B[%i] : memref<?xf64>
      %9 = arith.mulf %two, %8 : f64
      %10 = arith.addf %7, %9 : f64
      %11 = affine.load %B[%i + 1] : memref<?xf64>
      %12 = arith.addf %10, %11 : f64
      %13 = arith.mulf %quarter, %12 : f64
      affine.store %13, %A[%i] : memref<?xf64>
    }
  }
  return
}
