// A refutation that rests on one reading of MLIR is disputed.
// ALSO WITH: --engine smt

// Only MIN rem -1 tells these apart.
// EXPECT: disputed "O2"
func.func @src_remainder(%x: i8) -> i8 {
  %z = arith.constant 0 : i8
  return %z : i8
}
func.func @tgt_remainder(%x: i8) -> i8 {
  %m = arith.constant -1 : i8
  %r = arith.remsi %x, %m : i8
  %z = arith.constant 0 : i8
  return %z : i8
}

// The divisor is never zero, but may be poison.
// EXPECT: disputed "O1"
func.func @src_poison_divisor(%x: i8) -> i8 {
  return %x : i8
}
func.func @tgt_poison_divisor(%x: i8) -> i8 {
  %o = arith.constant 1 : i8
  %d = arith.ori %x, %o : i8
  %q = arith.divui %o, %d : i8
  return %x : i8
}

// The whole function is checked again, so a second fault is not excused.
// EXPECT: refuted
func.func @src_also_wrong(%x: i8) -> i8 {
  %z = arith.constant 0 : i8
  return %z : i8
}
func.func @tgt_also_wrong(%x: i8) -> i8 {
  %m = arith.constant -1 : i8
  %k = arith.constant 77 : i8
  %r = arith.remsi %x, %m : i8
  %e = arith.cmpi eq, %x, %k : i8
  %w = arith.extui %e : i1 to i8
  return %w : i8
}

// Branching on poison is UB, and selecting on it is not.
// EXPECT: disputed "O10"
func.func @src_poison_condition(%c: i1, %x: i8, %y: i8) -> i8 {
  %r = arith.select %c, %x, %y : i8
  return %r : i8
}
func.func @tgt_poison_condition(%c: i1, %x: i8, %y: i8) -> i8 {
  %r = scf.if %c -> i8 {
    scf.yield %x : i8
  } else {
    scf.yield %y : i8
  }
  return %r : i8
}

// Folds of the index dialect must hold at 32 bits too.
// EXPECT: refuted value index_width=32
func.func @src_narrow_index() -> index {
  %n = index.constant 4294967298
  %d = index.constant 2
  %q = index.divu %n, %d
  return %q : index
}
func.func @tgt_narrow_index() -> index {
  %q = index.constant 2147483649
  return %q : index
}

// arith may assume that index has 64 bits.
// EXPECT: proved index_width=64
func.func @src_wide_index() -> index {
  %n = arith.constant 4294967298 : index
  %d = arith.constant 2 : index
  %q = arith.divui %n, %d : index
  return %q : index
}
func.func @tgt_wide_index() -> index {
  %q = arith.constant 2147483649 : index
  return %q : index
}
