// Five-point smoothing into a second grid, which is then copied back.
func.func @jacobi_grid(%steps: index, %n: index, %A: memref<?x1300xf64>, %B: memref<?x1300xf64>) {
  %fifth = arith.constant 0.2 : f64
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
        %0 = affine.load %A[%i, %j] : memref<?x1300xf64>
        %1 = affine.load %A[%i, %j - 1] : memref<?x1300xf64>
        %2 = arith.addf %0, %1 : f64
        %3 = affine.load %A[%i, %j + 1] : memref<?x1300xf64>
        %4 = arith.addf %2, %3 : f64
        %5 = affine.load %A[%i - 1, %j] : memref<?x1300xf64>
        %6 = arith.addf %4, %5 : f64
        %7 = affine.load %A[%i + 1, %j] : memref<?x1300xf64>
        %8 = arith.addf %6, %7 : f64
        %9 = arith.mulf %fifth, %8 : f64
        affine.store %9, %B[%i, %j] : memref<?x1300xf64>
      }
    }
    affine.for %i = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s] -> (s - 1)>()[%n] {
        %10 = affine.load %B[%i, %j] : memref<?x1300xf64>
        affine.store %10, %A[%i, %j] : memref<?x1300xf64>
      }
    }
  }
  return
}
