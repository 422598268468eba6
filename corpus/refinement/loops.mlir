// A proof covers all trip counts.

func.func private @use(i8)

// The bodies are equivalent.
// EXPECT: proved
func.func @src_body(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.subi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_body(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %z = arith.constant 0 : i8
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %m = arith.subi %z, %y : i8
    %w = arith.addi %m, %v : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// A carried value may become less poisonous.
// EXPECT: proved
func.func @src_flag_dropped(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y overflow<nsw> : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_flag_dropped(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// It may not become more so.
// EXPECT: refuted poison
func.func @src_flag_added(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_flag_added(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y overflow<nsw> : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// Loops match only with equal bounds.
// EXPECT: refuted value
func.func @src_start(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_start(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %one to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// And equal steps.
// EXPECT: refuted value
func.func @src_step(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_step(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r = scf.for %i = %zero to %n step %two iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// And equal initial values.
// EXPECT: refuted
func.func @src_initial(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_initial(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %y) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// And equal signedness.
// EXPECT: refuted value
func.func @src_signedness(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %hi = arith.constant 1 : i32
  %r = scf.for %i = %n to %hi step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_signedness(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %hi = arith.constant 1 : i32
  %r = scf.for unsigned %i = %n to %hi step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// And equal captured values.
// EXPECT: refuted
func.func @src_captured(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_captured(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %x : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// Hoisted UB is checked at zero trips.
// EXPECT: refuted ub arguments=0,0,0
func.func @src_hoisted_ub(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %q = arith.remui %x, %y : i8
    %w = arith.addi %v, %q : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_hoisted_ub(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %q = arith.remui %x, %y : i8
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %q : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// A pure op may be hoisted.
// EXPECT: proved
func.func @src_hoisted(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %q = arith.muli %x, %y : i8
    %w = arith.addi %v, %q : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_hoisted(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %q = arith.muli %x, %y : i8
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %q : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// This first goes wrong at trip 1,000.
// EXPECT: refuted value
func.func @src_trip_1000(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_trip_1000(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %k = arith.constant 999 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %late = arith.cmpi eq, %i, %k : i32
    %s = arith.addi %v, %y : i8
    %w = arith.select %late, %v, %s : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// This goes wrong too late to be found, which is no proof.
// EXPECT: tested "trips"
func.func @src_trip_billion(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_trip_billion(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %k = arith.constant 1000000000 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %late = arith.cmpi eq, %i, %k : i32
    %s = arith.addi %v, %y : i8
    %w = arith.select %late, %v, %s : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// The induction variable lies within its bounds.
// EXPECT: proved
func.func @src_bounds_known(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_bounds_known(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %k = arith.constant -5 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %late = arith.cmpi eq, %i, %k : i32
    %s = arith.addi %v, %y : i8
    %w = arith.select %late, %v, %s : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// A constant trip count is unrolled in full.
// EXPECT: proved
func.func @src_unrolled(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %hi = arith.constant 100 : i32
  %r = scf.for %i = %zero to %hi step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_unrolled(%n: i32, %x: i8, %y: i8) -> i8 {
  %k = arith.constant 100 : i8
  %p = arith.muli %y, %k : i8
  %r = arith.addi %x, %p : i8
  return %r : i8
}

// So is one with a small bound.
// EXPECT: proved
func.func @src_bounded(%m: i2, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = arith.extui %m : i2 to i32
  %k = arith.constant 1 : i8
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %k : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_bounded(%m: i2, %x: i8, %y: i8) -> i8 {
  %p = arith.extui %m : i2 to i8
  %r = arith.addi %x, %p : i8
  return %r : i8
}

// A carried value that nothing uses may go.
// EXPECT: proved
func.func @src_unused_slot(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%u = %x, %v = %x) -> (i8, i8) : i32 {
    %t = arith.muli %u, %v : i8
    %w = arith.addi %v, %y : i8
    scf.yield %t, %w : i8, i8
  }
  return %r#1 : i8
}
func.func @tgt_unused_slot(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// So may one that never changes.
// EXPECT: proved
func.func @src_constant_slot(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%u = %y, %v = %x) -> (i8, i8) : i32 {
    %w = arith.addi %v, %u : i8
    scf.yield %u, %w : i8, i8
  }
  return %r#1 : i8
}
func.func @tgt_constant_slot(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// Supposing the two values equal makes every trip UB, which must not prove that they are.
// EXPECT: refuted value
func.func @src_vacuous(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = arith.constant 1 : i8
  %b = arith.constant 2 : i8
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%u = %a, %v = %b) -> (i8, i8) : i32 {
    %d = arith.subi %u, %v : i8
    %q = arith.divui %x, %d : i8
    scf.yield %v, %u : i8, i8
  }
  %ran = arith.cmpi sgt, %n, %zero : i32
  %s = arith.select %ran, %r#0, %x : i8
  return %s : i8
}
func.func @tgt_vacuous(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = arith.constant 1 : i8
  %b = arith.constant 2 : i8
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%u = %a, %v = %b) -> (i8, i8) : i32 {
    %d = arith.subi %u, %v : i8
    %q = arith.divui %x, %d : i8
    scf.yield %v, %u : i8, i8
  }
  %ran = arith.cmpi sgt, %n, %zero : i32
  %s = arith.select %ran, %r#1, %x : i8
  return %s : i8
}

// A loop with no effect may go.
// EXPECT: proved
func.func @src_dead(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    scf.yield %w : i8
  }
  return %x : i8
}
func.func @tgt_dead(%n: i32, %x: i8, %y: i8) -> i8 {
  return %x : i8
}

// One with an event may not.
// EXPECT: unknown
func.func @src_dead_event(%n: i32, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> i8 : i32 {
    %w = arith.addi %v, %y : i8
    func.call @use(%w) : (i8) -> ()
    scf.yield %w : i8
  }
  return %x : i8
}
func.func @tgt_dead_event(%n: i32, %x: i8, %y: i8) -> i8 {
  return %x : i8
}

// A loop that may not end cannot be added. Running out of fuel is not UB.
// EXPECT: unknown
func.func @src_new_loop(%c: i1) {
  cf.cond_br %c, ^out, ^out
^out:
  return
}
func.func @tgt_new_loop(%c: i1) {
  cf.br ^spin
^spin:
  cf.cond_br %c, ^spin, ^out
^out:
  return
}

// One call before a loop is not one on each trip.
// EXPECT: unknown
func.func @src_event_sunk(%c: i1, %x: i8) {
  call @use(%x) : (i8) -> ()
  cf.br ^spin
^spin:
  cf.cond_br %c, ^spin, ^out
^out:
  return
}
func.func @tgt_event_sunk(%c: i1, %x: i8) {
  cf.br ^spin
^spin:
  call @use(%x) : (i8) -> ()
  cf.cond_br %c, ^spin, ^out
^out:
  return
}

// Loops match only with equal exit conditions.
// EXPECT: refuted value
func.func @src_exit(%x: i8, %y: i8) -> i8 {
  %r = scf.while (%v = %x) : (i8) -> i8 {
    %go = arith.cmpi ult, %v, %y : i8
    scf.condition(%go) %v : i8
  } do {
  ^bb0(%u: i8):
    %k = arith.constant 3 : i8
    %w = arith.addi %u, %k : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_exit(%x: i8, %y: i8) -> i8 {
  %r = scf.while (%v = %x) : (i8) -> i8 {
    %go = arith.cmpi ule, %v, %y : i8
    scf.condition(%go) %v : i8
  } do {
  ^bb0(%u: i8):
    %k = arith.constant 3 : i8
    %w = arith.addi %u, %k : i8
    scf.yield %w : i8
  }
  return %r : i8
}

// A loop of regions may run in step with a loop of blocks.
// EXPECT: proved
func.func @src_lowered(%x: i8, %y: i8) -> i8 {
  %r = scf.while (%v = %x) : (i8) -> i8 {
    %go = arith.cmpi ult, %v, %y : i8
    scf.condition(%go) %v : i8
  } do {
  ^bb0(%u: i8):
    %k = arith.constant 3 : i8
    %w = arith.addi %u, %k : i8
    scf.yield %w : i8
  }
  return %r : i8
}
func.func @tgt_lowered(%x: i8, %y: i8) -> i8 {
  %k = arith.constant 3 : i8
  cf.br ^head(%x : i8)
^head(%v: i8):
  %go = arith.cmpi ult, %v, %y : i8
  %w = arith.addi %v, %k : i8
  cf.cond_br %go, ^head(%w : i8), ^out
^out:
  return %v : i8
}

// A value used after a loop is that of the last trip.
// EXPECT: refuted value
func.func @src_escaping(%x: i8, %y: i8) -> i8 {
  %k = arith.constant 3 : i8
  cf.br ^head(%x : i8)
^head(%v: i8):
  %go = arith.cmpi ult, %v, %y : i8
  %w = arith.addi %v, %k : i8
  cf.cond_br %go, ^head(%w : i8), ^out
^out:
  return %v : i8
}
func.func @tgt_escaping(%x: i8, %y: i8) -> i8 {
  %k = arith.constant 3 : i8
  cf.br ^head(%x : i8)
^head(%v: i8):
  %go = arith.cmpi ult, %v, %y : i8
  %w = arith.addi %v, %k : i8
  cf.cond_br %go, ^head(%w : i8), ^out
^out:
  return %x : i8
}

// So is a value that leaves it through casts.
// EXPECT: proved
func.func @src_escaping_cast(%x: i8) -> i8 {
  cf.br ^head(%x : i8)
^head(%v: i8):
  %a = builtin.unrealized_conversion_cast %v : i8 to i16
  %b = builtin.unrealized_conversion_cast %a : i16 to i32
  %k = arith.constant 1 : i8
  %w = arith.addi %v, %k : i8
  %go = arith.cmpi ult, %v, %k : i8
  cf.cond_br %go, ^head(%w : i8), ^out
^out:
  %r = builtin.unrealized_conversion_cast %b : i32 to i8
  return %r : i8
}
func.func @tgt_escaping_cast(%x: i8) -> i8 {
  %k = arith.constant 1 : i8
  %r = arith.maxui %x, %k : i8
  return %r : i8
}

// Recursion is proved by induction too.
// EXPECT: proved
func.func @src_recursion(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %done = arith.cmpi eq, %n, %zero : i8
  %r = scf.if %done -> i8 {
    scf.yield %one : i8
  } else {
    %m = arith.subi %n, %one : i8
    %f = func.call @src_recursion(%m) : (i8) -> i8
    %p = arith.muli %n, %f : i8
    scf.yield %p : i8
  }
  return %r : i8
}
func.func @tgt_recursion(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %done = arith.cmpi eq, %n, %zero : i8
  %r = scf.if %done -> i8 {
    scf.yield %one : i8
  } else {
    %m = arith.subi %n, %one : i8
    %f = func.call @tgt_recursion(%m) : (i8) -> i8
    %p = arith.muli %f, %n : i8
    scf.yield %p : i8
  }
  return %r : i8
}

// And refuted by unrolling.
// EXPECT: refuted value arguments=1
func.func @src_recursion_wrong(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %done = arith.cmpi eq, %n, %zero : i8
  %r = scf.if %done -> i8 {
    scf.yield %one : i8
  } else {
    %m = arith.subi %n, %one : i8
    %f = func.call @src_recursion_wrong(%m) : (i8) -> i8
    %p = arith.muli %n, %f : i8
    scf.yield %p : i8
  }
  return %r : i8
}
func.func @tgt_recursion_wrong(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %done = arith.cmpi eq, %n, %zero : i8
  %r = scf.if %done -> i8 {
    scf.yield %one : i8
  } else {
    %m = arith.subi %n, %one : i8
    %f = func.call @tgt_recursion_wrong(%m) : (i8) -> i8
    %p = arith.addi %f, %n : i8
    scf.yield %p : i8
  }
  return %r : i8
}

// A recursive call returns bits, and a caller may read the sign of a NaN.
// EXPECT: refuted value
func.func @src_recursion_nan(%c: i1) -> f16 {
  %nan = arith.constant 0x7E00 : f16
  %one = arith.constant 1.0 : f16
  %r = scf.if %c -> f16 {
    %no = arith.constant false
    %f = func.call @src_recursion_nan(%no) : (i1) -> f16
    %s = math.copysign %one, %f : f16
    scf.yield %s : f16
  } else {
    scf.yield %nan : f16
  }
  return %r : f16
}
func.func @tgt_recursion_nan(%c: i1) -> f16 {
  %nan = arith.constant 0xFE00 : f16
  %one = arith.constant 1.0 : f16
  %r = scf.if %c -> f16 {
    %no = arith.constant false
    %f = func.call @tgt_recursion_nan(%no) : (i1) -> f16
    %s = math.copysign %one, %f : f16
    scf.yield %s : f16
  } else {
    scf.yield %nan : f16
  }
  return %r : f16
}

// A carried value as wide as the counter never changes, and the loop is dropped.
// EXPECT: proved
func.func @src_idle(%n: i8, %a: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> i8 : i8 {
    %same = arith.maxsi %x, %x : i8
    scf.yield %same : i8
  }
  return %r : i8
}
func.func @tgt_idle(%n: i8, %a: i8) -> i8 {
  return %a : i8
}

// It keeps its value or becomes poison.
// EXPECT: proved
func.func @src_decays(%n: index, %a: i8, %b: i8) -> i8 {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> i8 {
    %up = arith.addi %x, %b overflow<nsw> : i8
    %same = arith.subi %up, %b : i8
    scf.yield %same : i8
  }
  return %r : i8
}
func.func @tgt_decays(%n: index, %a: i8, %b: i8) -> i8 {
  return %a : i8
}

// Poison that a later trip replaces by another value is no such decay.
// EXPECT: refuted value
func.func @src_recovers(%n: index, %a: i8) -> i8 {
  %one = arith.constant 1 : index
  %late = arith.constant 5 : index
  %poison = ub.poison : i8
  %zero = arith.constant 0 : i8
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> i8 {
    %is_late = arith.cmpi sgt, %i, %late : index
    %next = arith.select %is_late, %zero, %poison : i8
    scf.yield %next : i8
  }
  return %r : i8
}
func.func @tgt_recovers(%n: index, %a: i8) -> i8 {
  return %a : i8
}
