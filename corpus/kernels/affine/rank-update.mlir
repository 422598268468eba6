// The lower triangle of C += alpha A transpose(A).
func.func @rank_update(%n: index, %m: index, %alpha: f64, %C: memref<?x1200xf64>, %A: memref<?x1000xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d) -> (d + 1)>(%i) {
      affine.for %k = 0 to %m {
        %0 = affine.load %C[%i, %j] : memref<?x1200xf64>
        %1 = affine.load %A[%i, %k] : memref<?x1000xf64>
        %2 = arith.mulf %alpha, %1 : f64
        %3 = affine.load %A[%j, %k] : memref<?x1000xf64>
        %4 = arith.mulf %2, %3 : f64
        %5 = arith.addf %0, %4 : f64
        affine.store %5, %C[%i, %j] : memref<?x1200xf64>
      }
    }
  }
  return
}
