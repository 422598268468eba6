// C = alpha A B + beta C.
func.func @scaled_product(%ni: index, %nj: index, %nk: index, %alpha: f64, %beta: f64, %C: memref<?x1100xf64>, %A: memref<?x1200xf64>, %B: memref<?x1100xf64>) {
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      %0 = affine.load %C[%i, %j] : memref<?x1100xf64>
      %1 = arith.mulf %0, %beta : f64
      affine.store %1, %C[%i, %j] : memref<?x1100xf64>
    }
  }
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      affine.for %k = 0 to %nk {
        %2 = affine.load %C[%i, %j] : memref<?x1100xf64>
        %3 = affine.load %A[%i, %k] : memref<?x1200xf64>
        %4 = arith.mulf %alpha, %3 : f64
        %5 = affine.load %B[%k, %j] : memref<?x1100xf64>
        %6 = arith.mulf %4, %5 : f64
        %7 = arith.addf %2, %6 : f64
        affine.store %7, %C[%i, %j] : memref<?x1100xf64>
      }
    }
  }
  return
}
