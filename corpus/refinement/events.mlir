// Calls to declarations and unknown ops are ordered events with fresh results.
// ALSO WITH: --engine smt

func.func private @rand() -> i8
func.func private @use(i8)
func.func private @stop()

// Two calls need not agree.
// EXPECT: refuted value
func.func @src_fresh() -> i8 {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  %d = arith.subi %a, %b : i8
  return %d : i8
}
func.func @tgt_fresh() -> i8 {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  %z = arith.constant 0 : i8
  return %z : i8
}

// The arithmetic between events is checked.
// EXPECT: proved
func.func @src_between() {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  %d = arith.addi %a, %b : i8
  %e = arith.subi %d, %b : i8
  call @use(%e) : (i8) -> ()
  return
}
func.func @tgt_between() {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  call @use(%a) : (i8) -> ()
  return
}

// A callee sees its operands.
// EXPECT: refuted value
func.func @src_operand() {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  call @use(%b) : (i8) -> ()
  return
}
func.func @tgt_operand() {
  %a = call @rand() : () -> i8
  %b = call @rand() : () -> i8
  call @use(%a) : (i8) -> ()
  return
}

// The compiler may know that a call does nothing.
// EXPECT: unknown "no longer runs"
func.func @src_removed() {
  call @stop() : () -> ()
  return
}
func.func @tgt_removed() {
  return
}

// Nor is an added event proved.
// EXPECT: unknown "now runs"
func.func @src_added() {
  return
}
func.func @tgt_added() {
  call @stop() : () -> ()
  return
}

// Nor a reordered one.
// EXPECT: unknown
func.func @src_reordered(%x: i8) {
  call @stop() : () -> ()
  call @use(%x) : (i8) -> ()
  return
}
func.func @tgt_reordered(%x: i8) {
  call @use(%x) : (i8) -> ()
  call @stop() : () -> ()
  return
}

// A call may never return.
// EXPECT: unknown "does not return"
func.func @src_hoisted(%x: i8, %y: i8) -> i8 {
  call @stop() : () -> ()
  %q = arith.divui %x, %y : i8
  return %q : i8
}
func.func @tgt_hoisted(%x: i8, %y: i8) -> i8 {
  %q = arith.divui %x, %y : i8
  call @stop() : () -> ()
  return %q : i8
}

// UB after a call does not excuse its operand.
// EXPECT: unknown
func.func @src_ub_after(%x: i8, %y: i8) {
  call @use(%x) : (i8) -> ()
  ub.unreachable
}
func.func @tgt_ub_after(%x: i8, %y: i8) {
  call @use(%y) : (i8) -> ()
  ub.unreachable
}

// Events match on their path condition.
// EXPECT: unknown
func.func @src_path(%c: i1, %d: i1) {
  %e = arith.andi %c, %d : i1
  scf.if %e {
    func.call @stop() : () -> ()
  }
  return
}
func.func @tgt_path(%c: i1, %d: i1) {
  scf.if %c {
    func.call @stop() : () -> ()
  }
  return
}

// Branches may be swapped.
// EXPECT: proved
func.func @src_swapped(%c: i1, %x: i8) {
  %t = arith.constant true
  %n = arith.xori %c, %t : i1
  scf.if %n {
    func.call @stop() : () -> ()
  } else {
    func.call @use(%x) : (i8) -> ()
  }
  return
}
func.func @tgt_swapped(%c: i1, %x: i8) {
  scf.if %c {
    func.call @use(%x) : (i8) -> ()
  } else {
    func.call @stop() : () -> ()
  }
  return
}

// Like calls on two paths may become one.
// EXPECT: proved
func.func @src_merged(%c: i1, %x: i8, %y: i8) {
  cf.cond_br %c, ^a, ^b
^a:
  call @use(%x) : (i8) -> ()
  return
^b:
  call @use(%y) : (i8) -> ()
  return
}
func.func @tgt_merged(%c: i1, %x: i8, %y: i8) {
  %s = arith.select %c, %x, %y : i8
  call @use(%s) : (i8) -> ()
  return
}

// Events match on their attributes.
// EXPECT: unknown "toy.op"
func.func @src_attribute(%x: i8) -> i8 {
  %r = "toy.op"(%x) {k = 1} : (i8) -> i8
  return %r : i8
}
func.func @tgt_attribute(%x: i8) -> i8 {
  %r = "toy.op"(%x) {k = 2} : (i8) -> i8
  return %r : i8
}

// The compiler may know that this op gives its operand.
// EXPECT: unknown "toy.op"
func.func @src_through_unknown(%x: i8) -> i8 {
  %r = "toy.op"(%x) {k = 1} : (i8) -> i8
  return %r : i8
}
func.func @tgt_through_unknown(%x: i8) -> i8 {
  %r = "toy.op"(%x) {k = 1} : (i8) -> i8
  return %x : i8
}

// The arithmetic in an unknown op is checked.
// EXPECT: proved
func.func @src_region(%x: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    %s = arith.xori %e, %x : i8
    %t = arith.xori %s, %x : i8
    "toy.yield"(%t) : (i8) -> ()
  }) : () -> ()
  return
}
func.func @tgt_region(%x: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    "toy.yield"(%e) : (i8) -> ()
  }) : () -> ()
  return
}

// A fault there is a lead.
// EXPECT: unknown
func.func @src_region_wrong(%x: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    %s = arith.xori %e, %x : i8
    "toy.yield"(%s) : (i8) -> ()
  }) : () -> ()
  return
}
func.func @tgt_region_wrong(%x: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    "toy.yield"(%e) : (i8) -> ()
  }) : () -> ()
  return
}

// The region may never run.
// EXPECT: unknown
func.func @src_region_hoisted(%x: i8, %y: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    %q = arith.divui %x, %y : i8
    "toy.yield"(%q) : (i8) -> ()
  }) : () -> ()
  return
}
func.func @tgt_region_hoisted(%x: i8, %y: i8) {
  "toy.region"() ({
  ^bb0(%e: i8):
    %q = arith.divui %x, %y : i8
    "toy.yield"(%q) : (i8) -> ()
  }) : () -> ()
  %again = arith.divui %x, %y : i8
  return
}

// Inverse casts cancel.
// EXPECT: proved
func.func @src_cast_pair(%x: i64) -> i64 {
  %n = builtin.unrealized_conversion_cast %x : i64 to i8
  %w = builtin.unrealized_conversion_cast %n : i8 to i64
  return %w : i64
}
func.func @tgt_cast_pair(%x: i64) -> i64 {
  return %x : i64
}

// Any other cast is opaque.
// EXPECT: unknown
func.func @src_cast_opaque(%x: i64) -> i8 {
  %n = builtin.unrealized_conversion_cast %x : i64 to i8
  return %n : i8
}
func.func @tgt_cast_opaque(%x: i64) -> i8 {
  %n = arith.trunci %x : i64 to i8
  return %n : i8
}

// A failed assertion is observable.
// EXPECT: refuted abort arguments=false
func.func @src_assert_lost(%c: i1) {
  cf.assert %c, "no"
  return
}
func.func @tgt_assert_lost(%c: i1) {
  return
}

// It also guards what follows.
// EXPECT: refuted ub
func.func @src_assert_hoisted(%x: i8, %y: i8) -> i8 {
  %z = arith.constant 0 : i8
  %c = arith.cmpi ne, %y, %z : i8
  cf.assert %c, "no"
  %q = arith.divui %x, %y : i8
  return %q : i8
}
func.func @tgt_assert_hoisted(%x: i8, %y: i8) -> i8 {
  %z = arith.constant 0 : i8
  %c = arith.cmpi ne, %y, %z : i8
  %q = arith.divui %x, %y : i8
  cf.assert %c, "no"
  return %q : i8
}

// Another message is not the same behaviour.
// EXPECT: unknown "message"
func.func @src_assert_message(%c: i1) {
  cf.assert %c, "no"
  return
}
func.func @tgt_assert_message(%c: i1) {
  cf.assert %c, "other"
  return
}

// An input lies within its bounds.
// EXPECT: proved
func.func @src_bounded() -> i1 {
  %x = test.with_bounds {umin = 0 : i8, umax = 9 : i8, smin = 0 : i8, smax = 9 : i8} : i8
  %k = arith.constant 10 : i8
  %c = arith.cmpi ult, %x, %k : i8
  return %c : i1
}
func.func @tgt_bounded() -> i1 {
  %t = arith.constant true
  return %t : i1
}

// It is an input, not a choice that a pass may make.
// EXPECT: refuted value arguments=9
func.func @src_bounded_wrong() -> i1 {
  %x = test.with_bounds {umin = 0 : i8, umax = 9 : i8, smin = 0 : i8, smax = 9 : i8} : i8
  %k = arith.constant 9 : i8
  %c = arith.cmpi ult, %x, %k : i8
  return %c : i1
}
func.func @tgt_bounded_wrong() -> i1 {
  %t = arith.constant true
  return %t : i1
}

// Bounds that no value meets would leave no input to check.
// EXPECT: unsupported "allow no value"
func.func @src_empty_bounds(%x: i8, %c: i1) -> i8 {
  scf.if %c {
    %w = test.with_bounds {umin = 5 : i8, umax = 6 : i8, smin = 8 : i8, smax = 9 : i8} : i8
  }
  return %x : i8
}
func.func @tgt_empty_bounds(%x: i8, %c: i1) -> i8 {
  %seven = arith.constant 7 : i8
  return %seven : i8
}

// The compiler may know what an added call returns, even where UB and an endless loop would follow.
func.func private @is_infinite(f32) -> i1
// EXPECT: unknown "now runs"
func.func @src_added_before_loop(%x: f32, %again: i1) {
  %c = math.isinf %x : f32
  scf.if %c {
    scf.while : () -> () {
      scf.condition(%again)
    } do {
      scf.yield
    }
  }
  return
}
func.func @tgt_added_before_loop(%x: f32, %again: i1) {
  %c = func.call @is_infinite(%x) : (f32) -> i1
  scf.if %c {
    scf.while : () -> () {
      scf.condition(%again)
    } do {
      scf.yield
    }
  }
  return
}
