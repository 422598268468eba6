// LU factorization in place, without pivoting.
func.func @lu_elimination(%n: index, %A: memref<?x1100xf64>) {
  affine.for %k = 0 to %n {
    affine.for %i = affine_map<(d) -> (d + 1)>(%k) to %n {
      %0 = affine.load %A[%i, %k] : memref<?x1100xf64>
      %1 = affine.load %A[%k, %k] : memref<?x1100xf64>
      %2 = arith.divf %0, %1 : f64
      affine.store %2, %A[%i, %k] : memref<?x1100xf64>
    }
    affine.for %i = affine_map<(d) -> (d + 1)>(%k) to %n {
      affine.for %j = affine_map<(d) -> (d + 1)>(%k) to %n {
        %3 = affine.load %A[%i, %j] : memref<?x1100xf64>
        %4 = affine.load %A[%i, %k] : memref<?x1100xf64>
        %5 = affine.load %A[%k, %j] : memref<?x1100xf64>
        %6 = arith.mulf %4, %5 : f64
        %7 = arith.subf %3, %6 : f64
        affine.store %7, %A[%i, %j] : memref<?x1100xf64>
      }
    }
  }
  return
}
