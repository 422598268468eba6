// T = A B, then D += T C.
func.func @two_products(%ni: index, %nj: index, %nk: index, %nl: index, %T: memref<?x900xf64>, %A: memref<?x1100xf64>, %B: memref<?x900xf64>, %C: memref<?x1200xf64>, %D: memref<?x1200xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      affine.store %zero, %T[%i, %j] : memref<?x900xf64>
      affine.for %k = 0 to %nk {
        %0 = affine.load %T[%i, %j] : memref<?x900xf64>
        %1 = affine.load %A[%i, %k] : memref<?x1100xf64>
        %2 = affine.load %B[%k, %j] : memref<?x900xf64>
        %3 = arith.mulf %1, %2 : f64
        %4 = arith.addf %0, %3 : f64
        affine.store %4, %T[%i, %j] : memref<?x900xf64>
      }
    }
  }
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nl {
      affine.for %k = 0 to %nj {
        %5 = affine.load %D[%i, %j] : memref<?x1200xf64>
        %6 = affine.load %T[%i, %k] : memref<?x900xf64>
        %7 = affine.load %C[%k, %j] : memref<?x1200xf64>
        %8 = arith.mulf %6, %7 : f64
        %9 = arith.addf %5, %8 : f64
        affine.store %9, %D[%i, %j] : memref<?x1200xf64>
      }
    }
  }
  return
}
