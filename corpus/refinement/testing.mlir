// A float loop that goes wrong past where unrolling gives up.
// EXPECT: refuted value method=sampling
func.func @src_float_loop(%x: f32, %n: i32) -> f32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> f32 : i32 {
    %late = arith.constant 1500 : i32
    %is_late = arith.cmpi sgt, %i, %late : i32
    %sum = arith.addf %s, %x : f32
    %other = arith.addf %s, %x : f32
    %t = arith.select %is_late, %other, %sum : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt_float_loop(%x: f32, %n: i32) -> f32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> f32 : i32 {
    %late = arith.constant 1500 : i32
    %is_late = arith.cmpi sgt, %i, %late : i32
    %sum = arith.addf %s, %x : f32
    %other = arith.subf %s, %x : f32
    %t = arith.select %is_late, %other, %sum : f32
    scf.yield %t : f32
  }
  return %r : f32
}

// No induction matches a loop with its closed form.
// EXPECT: tested "proved_up_to_trips"
func.func @src_closed_form(%x: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.xori %s, %c1 : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_closed_form(%x: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %trips = arith.maxsi %n, %c0 : i32
  %c1 = arith.constant 1 : i32
  %is_odd = arith.andi %trips, %c1 : i32
  %r = arith.xori %x, %is_odd : i32
  return %r : i32
}

// No input reaches one of the new ops.
// EXPECT: unknown
func.func @src_unreached(%x: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.xori %s, %c1 : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_unreached(%x: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %trips = arith.maxsi %n, %c0 : i32
  %c1 = arith.constant 1 : i32
  %is_odd = arith.andi %trips, %c1 : i32
  %r = arith.xori %x, %is_odd : i32
  %k = arith.constant 1000003 : i32
  %square = arith.muli %n, %n : i32
  %mixed = arith.addi %square, %k : i32
  %never = arith.cmpi eq, %mixed, %c0 : i32
  %t = scf.if %never -> i32 {
    scf.yield %c0 : i32
  } else {
    scf.yield %r : i32
  }
  return %t : i32
}

// Before is defined for one value of %x.
// EXPECT: tested
func.func @src_rarely_defined(%x: i32, %n: i32) -> i32 {
  %k = arith.constant 777777 : i32
  %ok = arith.cmpi eq, %x, %k : i32
  %one = arith.extui %ok : i1 to i32
  %q = arith.divui %one, %one : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.xori %s, %c1 : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_rarely_defined(%x: i32, %n: i32) -> i32 {
  %k = arith.constant 777777 : i32
  %ok = arith.cmpi eq, %x, %k : i32
  %one = arith.extui %ok : i1 to i32
  %q = arith.divui %one, %one : i32
  %c0 = arith.constant 0 : i32
  %trips = arith.maxsi %n, %c0 : i32
  %c1 = arith.constant 1 : i32
  %is_odd = arith.andi %trips, %c1 : i32
  %r = arith.xori %x, %is_odd : i32
  return %r : i32
}

// The bound is the same, and long, on every input.
// EXPECT: refuted value
func.func @src_constant_bound(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %n = arith.constant 100000 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.addi %s, %i : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_constant_bound(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %n = arith.constant 100001 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.addi %s, %i : i32
    scf.yield %t : i32
  }
  return %r : i32
}

// Before may give any NaN, so the sign of the one that after gives does not count.
// EXPECT: tested
func.func @src_nan_bits(%x: f32) -> f32 {
  %c = arith.constant 1.0 : f32
  %e = math.exp %c : f32
  %r = arith.mulf %x, %e : f32
  return %r : f32
}
func.func @tgt_nan_bits(%x: f32) -> f32 {
  %e = arith.constant -2.71828175 : f32
  %p = arith.mulf %x, %e : f32
  %r = arith.negf %p : f32
  return %r : f32
}

// Whichever NaN before gives, it is one.
// EXPECT: refuted value
func.func @src_nan_lost(%x: f32) -> f32 {
  %e = math.exp %x : f32
  %z = arith.constant 1.0 : f32
  %r = arith.maximumf %e, %z : f32
  return %r : f32
}
func.func @tgt_nan_lost(%x: f32) -> f32 {
  %e = math.exp %x : f32
  %z = arith.constant 1.0 : f32
  %r = arith.maxnumf %e, %z : f32
  return %r : f32
}

// The operands that were swapped come from two branches that look alike, and no run gets that far.
// EXPECT: unknown
func.func @src_unreached_swap(%n: i32, %a: i32, %b: i32, %c: i1) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %big = arith.constant 100000000 : i32
  %p = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  %q = scf.if %c -> i32 { scf.yield %b : i32 } else { scf.yield %a : i32 }
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> i32 : i32 {
    %t = arith.cmpi eq, %i, %big : i32
    %u = scf.if %t -> i32 {
      %d = arith.subi %p, %q : i32
      scf.yield %d : i32
    } else { scf.yield %s : i32 }
    scf.yield %u : i32
  }
  return %r : i32
}
func.func @tgt_unreached_swap(%n: i32, %a: i32, %b: i32, %c: i1) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %big = arith.constant 100000000 : i32
  %p = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  %q = scf.if %c -> i32 { scf.yield %b : i32 } else { scf.yield %a : i32 }
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> i32 : i32 {
    %t = arith.cmpi eq, %i, %big : i32
    %u = scf.if %t -> i32 {
      %d = arith.subi %q, %p : i32
      scf.yield %d : i32
    } else { scf.yield %s : i32 }
    scf.yield %u : i32
  }
  return %r : i32
}

func.func private @a()
func.func private @b()

// Nor does any run reach the calls that changed places.
// EXPECT: unknown
func.func @src_order(%n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %big = arith.constant 100000000 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %t = arith.cmpi eq, %i, %big : i32
    scf.if %t {
      func.call @a() : () -> ()
      func.call @b() : () -> ()
    }
  }
  return
}
func.func @tgt_order(%n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %big = arith.constant 100000000 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %t = arith.cmpi eq, %i, %big : i32
    scf.if %t {
      func.call @b() : () -> ()
      func.call @a() : () -> ()
    }
  }
  return
}
