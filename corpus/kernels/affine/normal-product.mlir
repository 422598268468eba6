// y = transpose(A) (A x).
func.func @normal_product(%m: index, %n: index, %A: memref<?x2100xf64>, %x: memref<?xf64>, %y: memref<?xf64>, %t: memref<?xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to %n {
    affine.store %zero, %y[%j] : memref<?xf64>
  }
  affine.for %i = 0 to %m {
    affine.store %zero, %t[%i] : memref<?xf64>
    affine.for %j = 0 to %n {
      %0 = affine.load %t[%i] : memref<?xf64>
      %1 = affine.load %A[%i, %j] : memref<?x2100xf64>
      %2 = affine.load %x[%j] : memref<?xf64>
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      affine.store %4, %t[%i] : memref<?xf64>
    }
  }
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %5 = affine.load %y[%j] : memref<?xf64>
      %6 = affine.load %A[%i, %j] : memref<?x2100xf64>
      %7 = affine.load %t[%i] : memref<?xf64>
      %8 = arith.mulf %6, %7 : f64
      %9 = arith.addf %5, %8 : f64
      affine.store %9, %y[%j] : memref<?xf64>
    }
  }
  return
}
