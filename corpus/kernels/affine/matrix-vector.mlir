// u += A x, and v += transpose(A) y.
func.func @matrix_vector(%n: index, %A: memref<?x2000xf64>, %u: memref<?xf64>, %v: memref<?xf64>, %x: memref<?xf64>, %y: memref<?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %0 = affine.load %u[%i] : memref<?xf64>
      %1 = affine.load %A[%i, %j] : memref<?x2000xf64>
      %2 = affine.load %x[%j] : memref<?xf64>
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      affine.store %4, %u[%i] : memref<?xf64>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %5 = affine.load %v[%i] : memref<?xf64>
      %6 = affine.load %A[%j, %i] : memref<?x2000xf64>
      %7 = affine.load %y[%j] : memref<?xf64>
      %8 = arith.mulf %6, %7 : f64
      %9 = arith.addf %5, %8 : f64
      affine.store %9, %v[%i] : memref<?xf64>
    }
  }
  return
}
