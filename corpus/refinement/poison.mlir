// Poison and undefined behaviour may be refined away, and never added.
// ALSO WITH: --engine smt

// 1 + 1 overflows i2.
// EXPECT: refuted poison arguments=1
func.func @src_add_flag(%x: i2) -> i2 {
  %c = arith.constant 1 : i2
  %s = arith.addi %x, %c : i2
  return %s : i2
}
func.func @tgt_add_flag(%x: i2) -> i2 {
  %c = arith.constant 1 : i2
  %s = arith.addi %x, %c overflow<nsw> : i2
  return %s : i2
}

// Poison may become any value.
// EXPECT: proved
func.func @src_drop_flag(%x: i8, %y: i8) -> i8 {
  %s = arith.addi %x, %y overflow<nsw> : i8
  return %s : i8
}
func.func @tgt_drop_flag(%x: i8, %y: i8) -> i8 {
  %s = arith.addi %y, %x : i8
  return %s : i8
}

// Only a poison argument shows this one.
// EXPECT: refuted poison arguments=true,poison
func.func @src_poison_argument(%c: i1, %x: i1) -> i1 {
  %t = arith.constant true
  %r = arith.select %c, %t, %x : i1
  return %r : i1
}
func.func @tgt_poison_argument(%c: i1, %x: i1) -> i1 {
  %r = arith.ori %c, %x : i1
  return %r : i1
}

// A counterexample has no poison argument if one without exists.
// EXPECT: refuted value arguments=0
func.func @src_defined_argument(%x: i64) -> i64 {
  %c = arith.constant 7 : i64
  return %c : i64
}
func.func @tgt_defined_argument(%x: i64) -> i64 {
  return %x : i64
}

// Poison is kept lane by lane.
// EXPECT: refuted poison
func.func @src_lane(%x: vector<2xi4>) -> vector<2xi4> {
  %c = arith.constant dense<[1, 4]> : vector<2xi4>
  %r = arith.shli %x, %c : vector<2xi4>
  return %r : vector<2xi4>
}
func.func @tgt_lane(%x: vector<2xi4>) -> vector<2xi4> {
  %r = ub.poison : vector<2xi4>
  return %r : vector<2xi4>
}

// An unused division may be removed.
// EXPECT: proved
func.func @src_dead_division(%x: i8, %y: i8) -> i8 {
  %q = arith.divui %x, %y : i8
  return %x : i8
}
func.func @tgt_dead_division(%x: i8, %y: i8) -> i8 {
  return %x : i8
}

// An unused division may not be added.
// EXPECT: refuted ub arguments=0,0
func.func @src_new_division(%x: i8, %y: i8) -> i8 {
  return %x : i8
}
func.func @tgt_new_division(%x: i8, %y: i8) -> i8 {
  %q = arith.divui %x, %y : i8
  return %x : i8
}

// Anything refines this, which usually means a mistake in a test.
// EXPECT: proved "every input"
func.func @src_always_ub(%x: i8) -> i8 {
  %z = arith.xori %x, %x : i8
  %q = arith.divui %x, %z : i8
  return %q : i8
}
func.func @tgt_always_ub(%x: i8) -> i8 {
  return %x : i8
}

// A flag from a newer release may change the meaning, even on both sides.
// EXPECT: unsupported "saturate"
func.func @src_unknown_flag(%x: i8) -> i8 {
  %s = arith.addi %x, %x {saturate} : i8
  return %s : i8
}
func.func @tgt_unknown_flag(%x: i8) -> i8 {
  %unused = arith.constant 0 : i8
  %s = arith.addi %x, %x {saturate} : i8
  return %s : i8
}

// Any pass may drop the attribute of another dialect.
// EXPECT: proved
func.func @src_discardable(%x: i8) -> i8 {
  %s = arith.addi %x, %x {test.note} : i8
  return %s : i8
}
func.func @tgt_discardable(%x: i8) -> i8 {
  %s = arith.addi %x, %x : i8
  return %s : i8
}
