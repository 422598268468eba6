// The cases that C fixes are exact, even where the operand is computed.
// EXPECT: proved
func.func @src_exp_of_zero() -> f32 {
  %one = arith.constant 1.0 : f32
  %z = arith.subf %one, %one : f32
  %r = math.exp %z : f32
  return %r : f32
}
func.func @tgt_exp_of_zero() -> f32 {
  %r = arith.constant 1.0 : f32
  return %r : f32
}

// EXPECT: proved
func.func @src_power_zero(%x: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %r = math.powf %x, %z : f32
  return %r : f32
}
func.func @tgt_power_zero(%x: f32) -> f32 {
  %r = arith.constant 1.0 : f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_exp_of_zero_wrong() -> f32 {
  %c = arith.constant 0.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_exp_of_zero_wrong() -> f32 {
  %r = arith.constant 2.0 : f32
  return %r : f32
}

// An approximation may miss an exact case.
// EXPECT: tested
func.func @src_exp_of_zero_nearly() -> f32 {
  %c = arith.constant 0.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_exp_of_zero_nearly() -> f32 {
  %r = arith.constant 0.99999994 : f32
  return %r : f32
}

// EXPECT: proved
func.func @src_cube(%x: i32) -> i32 {
  %n = arith.constant 3 : i32
  %r = math.ipowi %x, %n : i32
  return %r : i32
}
func.func @tgt_cube(%x: i32) -> i32 {
  %s = arith.muli %x, %x : i32
  %r = arith.muli %s, %x : i32
  return %r : i32
}

// EXPECT: refuted value
func.func @src_not_a_cube(%x: i32) -> i32 {
  %n = arith.constant 3 : i32
  %r = math.ipowi %x, %n : i32
  return %r : i32
}
func.func @tgt_not_a_cube(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}

// Any other fold is tested, to within a tolerance.
// EXPECT: tested "inputs
func.func @src_fold() -> f32 {
  %c = arith.constant 1.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_fold() -> f32 {
  %r = arith.constant 2.71828175 : f32
  return %r : f32
}

// EXPECT: tested "2^-16 in f32"
func.func @src_fold_one_ulp_off() -> f32 {
  %c = arith.constant 1.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_fold_one_ulp_off() -> f32 {
  %r = arith.constant 2.718282 : f32
  return %r : f32
}

// Past the tolerance, but not far.
// EXPECT: unknown
func.func @src_fold_somewhat_off() -> f32 {
  %c = arith.constant 1.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_fold_somewhat_off() -> f32 {
  %r = arith.constant 2.72 : f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_fold_far_off() -> f32 {
  %c = arith.constant 1.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_fold_far_off() -> f32 {
  %r = arith.constant 2.8 : f32
  return %r : f32
}

// EXPECT: unknown
func.func @src_fold_in_single_precision() -> f64 {
  %c = arith.constant 1.0 : f64
  %r = math.exp %c : f64
  return %r : f64
}
func.func @tgt_fold_in_single_precision() -> f64 {
  %r = arith.constant 2.71828175 : f64
  return %r : f64
}

// A fold has no absolute tolerance.
// EXPECT: unknown
func.func @src_fold_of_a_small_value() -> f32 {
  %c = arith.constant -20.0 : f32
  %r = math.exp %c : f32
  return %r : f32
}
func.func @tgt_fold_of_a_small_value() -> f32 {
  %r = arith.constant 0.0 : f32
  return %r : f32
}

// Cancelling makes one unit in the last place a large part of the result.
// EXPECT: tested
func.func @src_fold_then_cancel() -> f32 {
  %one = arith.constant 1.0 : f32
  %e = math.exp %one : f32
  %k = arith.constant 2.71828 : f32
  %r = arith.subf %e, %k : f32
  return %r : f32
}
func.func @tgt_fold_then_cancel() -> f32 {
  %e = arith.constant 2.718282 : f32
  %k = arith.constant 2.71828 : f32
  %r = arith.subf %e, %k : f32
  return %r : f32
}

// EXPECT: tested
func.func @src_fold_then_compare() -> i1 {
  %one = arith.constant 1.0 : f32
  %e = math.exp %one : f32
  %k = arith.constant 2.718282 : f32
  %r = arith.cmpf oeq, %e, %k : f32
  return %r : i1
}
func.func @tgt_fold_then_compare() -> i1 {
  %e = arith.constant 2.718282 : f32
  %k = arith.constant 2.718282 : f32
  %r = arith.cmpf oeq, %e, %k : f32
  return %r : i1
}

// It overflows for large negative operands, which are not ordinary.
// EXPECT: tested "lead"
func.func @src_expansion(%x: f32) -> f32 {
  %r = math.tanh %x : f32
  return %r : f32
}
func.func @tgt_expansion(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %k = arith.constant -2.0 : f32
  %y = arith.mulf %x, %k : f32
  %e = math.exp %y : f32
  %n = arith.subf %one, %e : f32
  %d = arith.addf %one, %e : f32
  %r = arith.divf %n, %d : f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_wrong_expansion(%x: f32) -> f32 {
  %r = math.tanh %x : f32
  return %r : f32
}
func.func @tgt_wrong_expansion(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %k = arith.constant -1.0 : f32
  %y = arith.mulf %x, %k : f32
  %e = math.exp %y : f32
  %n = arith.subf %one, %e : f32
  %d = arith.addf %one, %e : f32
  %r = arith.divf %n, %d : f32
  return %r : f32
}

// A negative base has no logarithm.
// EXPECT: refuted value
func.func @src_power_by_logarithm(%x: f32, %y: f32) -> f32 {
  %r = math.powf %x, %y : f32
  return %r : f32
}
func.func @tgt_power_by_logarithm(%x: f32, %y: f32) -> f32 {
  %l = math.log %x : f32
  %p = arith.mulf %l, %y : f32
  %r = math.exp %p : f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_other_function(%x: f32) -> f32 {
  %r = math.sin %x : f32
  return %r : f32
}
func.func @tgt_other_function(%x: f32) -> f32 {
  %r = math.cos %x : f32
  return %r : f32
}

// A rewrite that leaves the functions alone gets no tolerance.
// EXPECT: refuted value
func.func @src_operand_changed(%x: f32) -> f32 {
  %k = arith.constant 0.5 : f32
  %s = arith.addf %x, %k : f32
  %r = math.exp %s : f32
  return %r : f32
}
func.func @tgt_operand_changed(%x: f32) -> f32 {
  %k = arith.constant 0.500001 : f32
  %s = arith.addf %x, %k : f32
  %r = math.exp %s : f32
  return %r : f32
}

// Under afn, no error is too large.
// EXPECT: unknown
func.func @src_approximate_function() -> f32 {
  %c = arith.constant 1.0 : f32
  %r = math.exp %c fastmath<afn> : f32
  return %r : f32
}
func.func @tgt_approximate_function() -> f32 {
  %r = arith.constant 2.8 : f32
  return %r : f32
}

// No finite input gives an ordinary operand, and none of them agrees.
// EXPECT: unknown
func.func @src_droplog(%x: f32) -> f32 {
  %k = arith.constant 10.0 : f32
  %a = math.absf %x : f32
  %s = arith.addf %a, %k : f32
  %r = math.log %s : f32
  return %r : f32
}
func.func @tgt_droplog(%x: f32) -> f32 {
  %k = arith.constant 10.0 : f32
  %a = math.absf %x : f32
  %s = arith.addf %a, %k : f32
  return %s : f32
}

// A result that no estimate reaches gets no tolerance.
// EXPECT: refuted value
func.func @src_mask(%x: f32, %k: i32) -> (f32, i32) {
  %c = arith.constant 20.0 : f32
  %a = math.absf %x : f32
  %s = arith.addf %a, %c : f32
  %e = math.rsqrt %s : f32
  %r = arith.muli %k, %k : i32
  return %e, %r : f32, i32
}
func.func @tgt_mask(%x: f32, %k: i32) -> (f32, i32) {
  %c = arith.constant 20.0 : f32
  %one = arith.constant 1.0 : f32
  %a = math.absf %x : f32
  %s = arith.addf %a, %c : f32
  %q = math.sqrt %s : f32
  %e = arith.divf %one, %q : f32
  %r = arith.addi %k, %k : i32
  return %e, %r : f32, i32
}

// The power is odd, though no f64 can hold it.
// EXPECT: tested
func.func @src_fpowi() -> f64 {
  %k = arith.constant -1.0 : f64
  %n = arith.constant 9007199254740993 : i64
  %r = math.fpowi %k, %n : f64, i64
  return %r : f64
}
func.func @tgt_fpowi() -> f64 {
  %k = arith.constant -1.0 : f64
  return %k : f64
}

// With no trips each side computes one tanh, but not the same one.
// EXPECT: tested
func.func @src_folded_and_hoisted(%x: f32, %n: i32) -> f32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %k = arith.constant 0.3 : f32
  %init = math.tanh %k : f32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %init) -> f32 : i32 {
    %t = math.tanh %x : f32
    %u = arith.addf %s, %t : f32
    scf.yield %u : f32
  }
  return %r : f32
}
func.func @tgt_folded_and_hoisted(%x: f32, %n: i32) -> f32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %init = arith.constant 0.2913127 : f32
  %t = math.tanh %x : f32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %init) -> f32 : i32 {
    %u = arith.addf %s, %t : f32
    scf.yield %u : f32
  }
  return %r : f32
}

// Two branches on one condition do not give one value.
// EXPECT: tested
func.func @src_folded_branch(%x: f32, %c: i1) -> (f32, f32) {
  %k = arith.constant 0.3 : f32
  %p = scf.if %c -> f32 { scf.yield %k : f32 } else { scf.yield %k : f32 }
  %q = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %k : f32 }
  %r = math.tanh %p : f32
  %s = math.tanh %q : f32
  return %r, %s : f32, f32
}
func.func @tgt_folded_branch(%x: f32, %c: i1) -> (f32, f32) {
  %k = arith.constant 0.3 : f32
  %r = arith.constant 0.2913127 : f32
  %q = arith.select %c, %x, %k : f32
  %s = math.tanh %q : f32
  return %r, %s : f32, f32
}
