// EXPECT: proved
func.func @src_to_blocks(%lb: index, %n: index, %step: index, %x: f32) -> f32 {
  %r = scf.for %i = %lb to %n step %step iter_args(%s = %x) -> f32 {
    %t = arith.mulf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt_to_blocks(%lb: index, %n: index, %step: index, %x: f32) -> f32 {
  cf.br ^head(%lb, %x : index, f32)
^head(%i: index, %s: f32):
  %go = arith.cmpi slt, %i, %n : index
  cf.cond_br %go, ^body, ^done
^body:
  %t = arith.mulf %s, %x : f32
  %j = arith.addi %i, %step : index
  cf.br ^head(%j, %t : index, f32)
^done:
  return %s : f32
}

// The lowering makes one trip more.
// EXPECT: refuted value
func.func @src_to_blocks_inclusive(%n: i8, %x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r = scf.for %i = %zero to %n step %one iter_args(%s = %x) -> i8 : i8 {
    %t = arith.addi %s, %x : i8
    scf.yield %t : i8
  }
  return %r : i8
}
func.func @tgt_to_blocks_inclusive(%n: i8, %x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  cf.br ^head(%zero, %x : i8, i8)
^head(%i: i8, %s: i8):
  %go = arith.cmpi sle, %i, %n : i8
  cf.cond_br %go, ^body, ^done
^body:
  %t = arith.addi %s, %x : i8
  %j = arith.addi %i, %one : i8
  cf.br ^head(%j, %t : i8, i8)
^done:
  return %s : i8
}

// The test of the loop has an event, and moves to the end of the body.
func.func private @more(i32) -> i1
// EXPECT: proved
func.func @src_rotated(%x: i32) -> i32 {
  %r = scf.while (%s = %x) : (i32) -> i32 {
    %go = func.call @more(%s) : (i32) -> i1
    scf.condition(%go) %s : i32
  } do {
  ^bb0(%s: i32):
    %t = arith.muli %s, %x : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_rotated(%x: i32) -> i32 {
  %first = func.call @more(%x) : (i32) -> i1
  %r = scf.if %first -> i32 {
    %last = scf.while (%s = %x) : (i32) -> i32 {
      %t = arith.muli %s, %x : i32
      %go = func.call @more(%t) : (i32) -> i1
      scf.condition(%go) %t : i32
    } do {
    ^bb0(%s: i32):
      scf.yield %s : i32
    }
    scf.yield %last : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// The counter is shifted and scaled.
func.func private @use(i64)
// EXPECT: proved
func.func @src_scaled(%count: i16) {
  %n = arith.extui %count : i16 to i64
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %c7 = arith.constant 7 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    %scaled = arith.muli %i, %c3 : i64
    %j = arith.addi %scaled, %c7 : i64
    func.call @use(%j) : (i64) -> ()
  }
  return
}
func.func @tgt_scaled(%count: i16) {
  %n = arith.extui %count : i16 to i64
  %c3 = arith.constant 3 : i64
  %c7 = arith.constant 7 : i64
  %scaled = arith.muli %n, %c3 : i64
  %end = arith.addi %scaled, %c7 : i64
  scf.for %j = %c7 to %end step %c3 : i64 {
    func.call @use(%j) : (i64) -> ()
  }
  return
}

// Shifting the bound may overflow.
// EXPECT: refuted
func.func @src_shifted(%n: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> i8 : i8 {
    %j = arith.addi %i, %c1 : i8
    scf.yield %j : i8
  }
  return %r : i8
}
func.func @tgt_shifted(%n: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %end = arith.addi %n, %c1 : i8
  %r = scf.for %j = %c1 to %end step %c1 iter_args(%s = %c0) -> i8 : i8 {
    scf.yield %j : i8
  }
  return %r : i8
}

// Unrolled by 2, with a loop for the rest.
// EXPECT: proved
func.func @src_unrolled(%count: i31, %x: i32) -> i32 {
  %n = arith.extui %count : i31 to i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.muli %s, %i : i32
    %u = arith.addi %t, %x : i32
    scf.yield %u : i32
  }
  return %r : i32
}
func.func @tgt_unrolled(%count: i31, %x: i32) -> i32 {
  %n = arith.extui %count : i31 to i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %odd = arith.remui %n, %c2 : i32
  %even = arith.subi %n, %odd : i32
  %main = scf.for %i = %c0 to %even step %c2 iter_args(%s = %x) -> i32 : i32 {
    %t = arith.muli %s, %i : i32
    %u = arith.addi %t, %x : i32
    %j = arith.addi %i, %c1 : i32
    %v = arith.muli %u, %j : i32
    %w = arith.addi %v, %x : i32
    scf.yield %w : i32
  }
  %r = scf.for %i = %even to %n step %c1 iter_args(%s = %main) -> i32 : i32 {
    %t = arith.muli %s, %i : i32
    %u = arith.addi %t, %x : i32
    scf.yield %u : i32
  }
  return %r : i32
}

// The same with no loop for the rest, which is wrong only once the count is large and odd.
// EXPECT: refuted value
func.func @src_rest_forgotten(%count: i4, %x: i32) -> i32 {
  %low = arith.extui %count : i4 to i32
  %many = arith.constant 1000 : i32
  %n = arith.addi %low, %many : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %u = arith.addi %s, %i : i32
    scf.yield %u : i32
  }
  return %r : i32
}
func.func @tgt_rest_forgotten(%count: i4, %x: i32) -> i32 {
  %low = arith.extui %count : i4 to i32
  %many = arith.constant 1000 : i32
  %n = arith.addi %low, %many : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %r = scf.for %i = %c0 to %n step %c2 iter_args(%s = %x) -> i32 : i32 {
    %u = arith.addi %s, %i : i32
    %j = arith.addi %i, %c1 : i32
    %w = arith.addi %u, %j : i32
    scf.yield %w : i32
  }
  return %r : i32
}

// The first trip is peeled.
// EXPECT: proved
func.func @src_peeled(%n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    func.call @use(%i) : (i64) -> ()
  }
  return
}
func.func @tgt_peeled(%n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %any = arith.cmpi sgt, %n, %c0 : i64
  scf.if %any {
    func.call @use(%c0) : (i64) -> ()
  }
  scf.for %i = %c1 to %n step %c1 : i64 {
    func.call @use(%i) : (i64) -> ()
  }
  return
}

// The peeled trip runs even when the loop would not have.
// EXPECT: unknown "now runs"
func.func @src_peeled_unguarded(%n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    func.call @use(%i) : (i64) -> ()
  }
  return
}
func.func @tgt_peeled_unguarded(%n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  func.call @use(%c0) : (i64) -> ()
  scf.for %i = %c1 to %n step %c1 : i64 {
    func.call @use(%i) : (i64) -> ()
  }
  return
}

// A cycle of blocks that never ends keeps what follows from running (O13).
func.func private @launch()
// EXPECT: unknown
func.func @src_endless_cycle(%ok: i1) {
  cf.cond_br %ok, ^go, ^halt
^halt:
  cf.br ^halt
^go:
  call @launch() : () -> ()
  return
}
func.func @tgt_endless_cycle(%ok: i1) {
  call @launch() : () -> ()
  return
}

// MLIR itself deletes an scf loop that has no effects.
// EXPECT: proved
func.func @src_endless_while(%stuck: i1) {
  scf.while : () -> () {
    scf.condition(%stuck)
  } do {
    scf.yield
  }
  call @launch() : () -> ()
  return
}
func.func @tgt_endless_while(%stuck: i1) {
  call @launch() : () -> ()
  return
}

// A value from before the loop, which a cast in the header reads, is not carried by the loop.
// EXPECT: refuted value
func.func @src_cast_in_header(%a: i32, %b: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %same = arith.cmpi eq, %a, %b : i32
  cf.cond_br %same, ^head(%c0 : i32), ^exit
^head(%i: i32):
  %wide = builtin.unrealized_conversion_cast %a : i32 to i64
  %go = arith.cmpi slt, %i, %n : i32
  cf.cond_br %go, ^body, ^exit
^body:
  %back = builtin.unrealized_conversion_cast %wide : i64 to i32
  %j = arith.addi %i, %c1 : i32
  cf.br ^head(%j : i32)
^exit:
  return %a : i32
}
func.func @tgt_cast_in_header(%a: i32, %b: i32, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %same = arith.cmpi eq, %a, %b : i32
  cf.cond_br %same, ^head(%c0 : i32), ^exit
^head(%i: i32):
  %wide = builtin.unrealized_conversion_cast %b : i32 to i64
  %go = arith.cmpi slt, %i, %n : i32
  cf.cond_br %go, ^body, ^exit
^body:
  %back = builtin.unrealized_conversion_cast %wide : i64 to i32
  %j = arith.addi %i, %c1 : i32
  cf.br ^head(%j : i32)
^exit:
  return %b : i32
}

// A break leaves with the value that the header had on this trip, and the test with the next.
// EXPECT: proved
func.func @src_rotated_break(%x: i8, %n: i8) -> i8 {
  cf.br ^head(%x : i8)
^head(%i: i8):
  %go = arith.cmpi ult, %i, %n : i8
  cf.cond_br %go, ^body, ^exit
^body:
  %j = arith.muli %i, %x : i8
  %stuck = arith.cmpi eq, %j, %x : i8
  cf.cond_br %stuck, ^exit, ^head(%j : i8)
^exit:
  return %i : i8
}
func.func @tgt_rotated_break(%x: i8, %n: i8) -> i8 {
  %first = arith.cmpi ult, %x, %n : i8
  cf.cond_br %first, ^body(%x : i8), ^exit(%x : i8)
^body(%i: i8):
  %j = arith.muli %i, %x : i8
  %stuck = arith.cmpi eq, %j, %x : i8
  %go = arith.cmpi ult, %j, %n : i8
  %false = arith.constant false
  %again = arith.select %stuck, %false, %go : i1
  %last = arith.select %stuck, %i, %j : i8
  cf.cond_br %again, ^body(%j : i8), ^exit(%last : i8)
^exit(%r: i8):
  return %r : i8
}

// EXPECT: refuted value
func.func @src_rotated_break_late(%x: i8, %n: i8) -> i8 {
  cf.br ^head(%x : i8)
^head(%i: i8):
  %go = arith.cmpi ult, %i, %n : i8
  cf.cond_br %go, ^body, ^exit
^body:
  %j = arith.muli %i, %x : i8
  %stuck = arith.cmpi eq, %j, %x : i8
  cf.cond_br %stuck, ^exit, ^head(%j : i8)
^exit:
  return %i : i8
}
func.func @tgt_rotated_break_late(%x: i8, %n: i8) -> i8 {
  %first = arith.cmpi ult, %x, %n : i8
  cf.cond_br %first, ^body(%x : i8), ^exit(%x : i8)
^body(%i: i8):
  %j = arith.muli %i, %x : i8
  %stuck = arith.cmpi eq, %j, %x : i8
  %go = arith.cmpi ult, %j, %n : i8
  %false = arith.constant false
  %again = arith.select %stuck, %false, %go : i1
  cf.cond_br %again, ^body(%j : i8), ^exit(%j : i8)
^exit(%r: i8):
  return %r : i8
}
