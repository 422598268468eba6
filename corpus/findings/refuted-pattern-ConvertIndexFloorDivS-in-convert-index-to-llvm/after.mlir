func.func @f(%arg0: index, %arg1: index) -> index {
  %0 = builtin.unrealized_conversion_cast %arg1 : index to i64
  %1 = builtin.unrealized_conversion_cast %arg0 : index to i64
  %2 = "llvm.mlir.constant"() <{value = 0 : i64}> : () -> i64
  %3 = "llvm.mlir.constant"() <{value = 1 : i64}> : () -> i64
  %4 = "llvm.mlir.constant"() <{value = -1 : i64}> : () -> i64
  %5 = "llvm.icmp"(%0, %2) <{predicate = 2 : i64}> : (i64, i64) -> i1
  %6 = "llvm.select"(%5, %3, %4) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
  %7 = llvm.sub %6, %1 : i64
  %8 = "llvm.sdiv"(%7, %0) : (i64, i64) -> i64
  %9 = llvm.sub %4, %8 : i64
  %10 = "llvm.sdiv"(%1, %0) : (i64, i64) -> i64
  %11 = "llvm.icmp"(%1, %2) <{predicate = 2 : i64}> : (i64, i64) -> i1
  %12 = "llvm.icmp"(%11, %5) <{predicate = 1 : i64}> : (i1, i1) -> i1
  %13 = "llvm.icmp"(%1, %2) <{predicate = 1 : i64}> : (i64, i64) -> i1
  %14 = "llvm.and"(%12, %13) : (i1, i1) -> i1
  %15 = "llvm.select"(%14, %9, %10) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
  %16 = builtin.unrealized_conversion_cast %15 : i64 to index
  return %16 : index
}
