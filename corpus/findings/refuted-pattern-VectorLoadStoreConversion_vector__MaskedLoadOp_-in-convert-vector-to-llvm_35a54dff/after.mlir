func.func @f(%arg0: memref<1x1x2xi8, strided<[?, ?, ?], offset: ?>>, %arg1: vector<2xi1>, %arg2: vector<2xi8>) -> vector<2xi8> {
  %0 = builtin.unrealized_conversion_cast %arg0 : memref<1x1x2xi8, strided<[?, ?, ?], offset: ?>> to !llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>
  %c0 = arith.constant 0 : index
  %1 = builtin.unrealized_conversion_cast %c0 : index to i64
  %2 = "llvm.extractvalue"(%0) <{position = array<i64: 1>}> : (!llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>) -> !llvm.ptr
  %3 = "llvm.extractvalue"(%0) <{position = array<i64: 2>}> : (!llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>) -> i64
  %4 = "llvm.getelementptr"(%2, %3) <{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
  %5 = "llvm.extractvalue"(%0) <{position = array<i64: 4, 0>}> : (!llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>) -> i64
  %6 = llvm.mul %1, %5 : i64
  %7 = "llvm.extractvalue"(%0) <{position = array<i64: 4, 1>}> : (!llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>) -> i64
  %8 = llvm.mul %1, %7 : i64
  %9 = llvm.add %6, %8 : i64
  %10 = "llvm.extractvalue"(%0) <{position = array<i64: 4, 2>}> : (!llvm.struct<(ptr, ptr, i64, array<3 x i64>, array<3 x i64>)>) -> i64
  %11 = llvm.mul %1, %10 : i64
  %12 = llvm.add %9, %11 : i64
  %13 = "llvm.getelementptr"(%4, %12) <{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
  %14 = "llvm.intr.masked.load"(%13, %arg1, %arg2) <{alignment = 1 : i32}> : (!llvm.ptr, vector<2xi1>, vector<2xi8>) -> vector<2xi8>
  return %14 : vector<2xi8>
}
