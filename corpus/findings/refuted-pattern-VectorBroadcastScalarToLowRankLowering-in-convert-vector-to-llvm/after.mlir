func.func @f(%arg0: i8) -> vector<[1]xi8> {
  %0 = "llvm.mlir.poison"() : () -> vector<[1]xi8>
  %1 = "llvm.mlir.constant"() <{value = 0 : i32}> : () -> i32
  %2 = "llvm.insertelement"(%0, %arg0, %1) : (vector<[1]xi8>, i8, i32) -> vector<[1]xi8>
  return %2 : vector<[1]xi8>
}
