func.func @f(%arg0: vector<i8>) -> vector<1x[1]x1xi8> {
  %0 = "llvm.mlir.constant"() <{value = 0 : i32}> : () -> i32
  %1 = "llvm.mlir.poison"() : () -> vector<1xi8>
  %2 = "llvm.mlir.constant"() <{value = 0 : i64}> : () -> i64
  %3 = ub.poison : vector<[1]x1xi8>
  %4 = ub.poison : vector<1x[1]x1xi8>
  %5 = builtin.unrealized_conversion_cast %arg0 : vector<i8> to vector<1xi8>
  %6 = "llvm.extractelement"(%5, %2) : (vector<1xi8>, i64) -> i8
  %7 = "llvm.insertelement"(%1, %6, %0) : (vector<1xi8>, i8, i32) -> vector<1xi8>
  %8 = vector.insert %7, %3 [0] : vector<1xi8> into vector<[1]x1xi8>
  %9 = vector.insert %8, %4 [0] : vector<[1]x1xi8> into vector<1x[1]x1xi8>
  return %9 : vector<1x[1]x1xi8>
}
