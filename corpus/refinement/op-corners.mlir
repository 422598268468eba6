// Corners of single ops and of the prover's limits.

// The largest f8E3M4 is 15.5, which rounds up to infinity.
// EXPECT: refuted value "15.5"
func.func @src_round_isinf(%x: f8E3M4) -> i1 {
  %c = math.ceil %x : f8E3M4
  %r = math.isinf %c : f8E3M4
  return %r : i1
}
func.func @tgt_round_isinf(%x: f8E3M4) -> i1 {
  %r = math.isinf %x : f8E3M4
  return %r : i1
}

// The outer bound of linearize_index is not used, so 0 is no UB.
// EXPECT: refuted value
func.func @src_linearize(%a: index, %b: index) -> index {
  %n = arith.constant 0 : index
  %r = affine.linearize_index [%a, %b] by (%n, 4) : index
  return %r : index
}
func.func @tgt_linearize(%a: index, %b: index) -> index {
  %r = arith.constant 42 : index
  return %r : index
}
// EXPECT: refuted value
func.func @src_linearize_dyn(%b: index, %n: index) -> index {
  %z = arith.constant 0 : index
  %r = affine.linearize_index [%z, %b] by (%n) : index
  return %r : index
}
func.func @tgt_linearize_dyn(%b: index, %n: index) -> index {
  %z = arith.constant 0 : index
  %k = arith.constant 42 : index
  %c = arith.cmpi eq, %n, %z : index
  %r = arith.select %c, %k, %b : index
  return %r : index
}

// Bounds in reverse order may give poison.
// EXPECT: unknown
func.func @src_clampf(%x: f32) -> i32 {
  %z = arith.constant 0 : i32
  %i = arith.bitcast %x : f32 to i32
  %r = arith.andi %i, %z : i32
  return %r : i32
}
func.func @tgt_clampf(%x: f32) -> i32 {
  %z = arith.constant 0 : i32
  %lo = arith.constant 1.0 : f32
  %hi = arith.constant 0.0 : f32
  %c = math.clampf %x to [%lo, %hi] : f32
  %i = arith.bitcast %c : f32 to i32
  %r = arith.andi %i, %z : i32
  return %r : i32
}

// Under nsz, two zeros of one sign keep it.
// EXPECT: disputed value points=O6
func.func @src_nsz_maximum() -> f32 {
  %z = arith.constant 0.0 : f32
  %r = arith.maximumnumf %z, %z fastmath<nsz> : f32
  return %r : f32
}
func.func @tgt_nsz_maximum() -> f32 {
  %z = arith.constant -0.0 : f32
  return %z : f32
}

// As a circuit this takes gigabytes, so the solver is not asked.
// EXPECT: tested "too large for the solver"
func.func @src_remainder(%x: f128, %y: f128) -> f128 {
  %r = arith.remf %x, %y : f128
  return %r : f128
}
func.func @tgt_remainder(%x: f128, %y: f128) -> f128 {
  %n = arith.negf %y : f128
  %r = arith.remf %x, %n : f128
  return %r : f128
}

// Under nsz, either of two opposite zeros may win.
// EXPECT: proved
func.func @src_opposite_zeros() -> f32 {
  %p = arith.constant 0.0 : f32
  %n = arith.constant -0.0 : f32
  %r = arith.maximumf %p, %n fastmath<nsz> : f32
  return %r : f32
}
func.func @tgt_opposite_zeros() -> f32 {
  %n = arith.constant -0.0 : f32
  return %n : f32
}

// With no UB on its basis, linearize_index may leave a loop that never runs.
// EXPECT: proved
func.func @src_hoisted(%a: index, %b: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
    %l = affine.linearize_index [%c0, %b] by (%n) : index
    scf.yield %l : index
  }
  return %r : index
}
func.func @tgt_hoisted(%arg0: index, %arg1: index, %arg2: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = affine.linearize_index [%c0, %arg1] by (%arg2) : index
  %1 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %c0) -> (index) {
    scf.yield %0 : index
  }
  return %1 : index
}
