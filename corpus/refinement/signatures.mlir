// Functions whose signatures a lowering changed.

// EXPECT: proved index_width=64
func.func @src_index(%x: index) -> index {
  %r = arith.addi %x, %x : index
  return %r : index
}
func.func @tgt_index(%x: i64) -> i64 {
  %two = arith.constant 2 : i64
  %r = arith.muli %x, %two : i64
  return %r : i64
}

// The signature shows the width of index.
// EXPECT: refuted value index_width=32
func.func @src_narrow_index(%x: index) -> index { return %x : index }
func.func @tgt_narrow_index(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

// EXPECT: unsupported "signature changed"
func.func @src_other_width(%x: i16) -> i16 { return %x : i16 }
func.func @tgt_other_width(%x: i32) -> i32 { return %x : i32 }

// EXPECT: unsupported "signature changed"
func.func @src_lost_argument(%x: i8, %y: i8) -> i8 { return %x : i8 }
func.func @tgt_lost_argument(%x: i8) -> i8 { return %x : i8 }

// A cast that a partial conversion left behind keeps the bits.
// EXPECT: proved
func.func @src_cast(%x: index) -> index {
  %r = arith.addi %x, %x : index
  return %r : index
}
func.func @tgt_cast(%x: index) -> index {
  %y = builtin.unrealized_conversion_cast %x : index to i64
  %s = arith.addi %y, %y : i64
  %r = builtin.unrealized_conversion_cast %s : i64 to index
  return %r : index
}

// The low half of a split integer comes first.
// EXPECT: proved
func.func @src_split(%x: i16) -> i8 {
  %r = arith.trunci %x : i16 to i8
  return %r : i8
}
func.func @tgt_split(%x: vector<2xi8>) -> i8 {
  %r = vector.extract %x[0] : i8 from vector<2xi8>
  return %r : i8
}

// EXPECT: refuted value
func.func @src_halves_swapped(%x: i16) -> i16 { return %x : i16 }
func.func @tgt_halves_swapped(%x: vector<2xi8>) -> vector<2xi8> {
  %r = vector.shuffle %x, %x [1, 0] : vector<2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_struct(%x: i8, %y: i8) -> (i8, i8) { return %y, %x : i8, i8 }
"llvm.func"() <{function_type = !llvm.func<struct<(i8, i8)> (i8, i8)>, sym_name = "tgt_struct"}> ({
^bb0(%x: i8, %y: i8):
  %0 = "llvm.mlir.poison"() : () -> !llvm.struct<(i8, i8)>
  %1 = "llvm.insertvalue"(%0, %y) <{position = array<i64: 0>}> : (!llvm.struct<(i8, i8)>, i8) -> !llvm.struct<(i8, i8)>
  %2 = "llvm.insertvalue"(%1, %x) <{position = array<i64: 1>}> : (!llvm.struct<(i8, i8)>, i8) -> !llvm.struct<(i8, i8)>
  "llvm.return"(%2) : (!llvm.struct<(i8, i8)>) -> ()
}) : () -> ()

// EXPECT: refuted poison
func.func @src_field_unset(%x: i8, %y: i8) -> (i8, i8) { return %y, %x : i8, i8 }
"llvm.func"() <{function_type = !llvm.func<struct<(i8, i8)> (i8, i8)>, sym_name = "tgt_field_unset"}> ({
^bb0(%x: i8, %y: i8):
  %0 = "llvm.mlir.poison"() : () -> !llvm.struct<(i8, i8)>
  %1 = "llvm.insertvalue"(%0, %y) <{position = array<i64: 0>}> : (!llvm.struct<(i8, i8)>, i8) -> !llvm.struct<(i8, i8)>
  "llvm.return"(%1) : (!llvm.struct<(i8, i8)>) -> ()
}) : () -> ()
