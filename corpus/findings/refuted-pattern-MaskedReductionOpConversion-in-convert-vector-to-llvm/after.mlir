func.func @f(%arg0: vector<2xi1>, %arg1: vector<2xf32>) -> f32 {
  %0 = "llvm.mlir.constant"() <{value = dense<-1.401300e-45> : vector<2xf32>}> : () -> vector<2xf32>
  %1 = "llvm.select"(%arg0, %arg1, %0) <{fastmathFlags = #llvm.fastmath<none>}> : (vector<2xi1>, vector<2xf32>, vector<2xf32>) -> vector<2xf32>
  %2 = "llvm.intr.vector.reduce.fmaximum"(%1) <{fastmathFlags = #llvm.fastmath<none>}> : (vector<2xf32>) -> f32
  return %2 : f32
}
