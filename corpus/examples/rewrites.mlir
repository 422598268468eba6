// Each @src is paired with its @tgt. Remove an `overflow` flag from a @src to see a counterexample.

func.func @src_cancel(%x: i64, %y: i64) -> i64 {
  %product = arith.muli %x, %y overflow<nuw> : i64
  %quotient = arith.divui %product, %y : i64
  return %quotient : i64
}
func.func @tgt_cancel(%x: i64, %y: i64) -> i64 {
  return %x : i64
}

func.func @src_successor(%x: i32) -> i1 {
  %one = arith.constant 1 : i32
  %next = arith.addi %x, %one overflow<nsw> : i32
  %greater = arith.cmpi sgt, %next, %x : i32
  return %greater : i1
}
func.func @tgt_successor(%x: i32) -> i1 {
  %true = arith.constant true
  return %true : i1
}

func.func @src_hoist(%n: index, %x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %sum = scf.for %i = %zero to %n step %one iter_args(%partial = %x) -> i32 {
    %square = arith.muli %y, %y : i32
    %next = arith.addi %partial, %square : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
func.func @tgt_hoist(%n: index, %x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %square = arith.muli %y, %y : i32
  %sum = scf.for %i = %zero to %n step %one iter_args(%partial = %x) -> i32 {
    %next = arith.addi %partial, %square : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
