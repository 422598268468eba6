// The flags with no exact meaning are compared op by op, and never refute.

// The same flags on the same ops.
// EXPECT: proved
func.func @src_kept(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.mulf %s, %c fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt_kept(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.mulf %s, %c fastmath<reassoc> : f32
  return %r : f32
}

// Exact evaluation is always allowed.
// EXPECT: proved
func.func @src_dropped(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.mulf %s, %c fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt_dropped(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}

// An op gains a flag.
// EXPECT: unknown
func.func @src_gained(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}
func.func @tgt_gained(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}

// A flag moves to another op.
// EXPECT: unknown
func.func @src_moved(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}
func.func @tgt_moved(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b : f32
  %r = arith.mulf %s, %c fastmath<reassoc> : f32
  return %r : f32
}

// The flagged copy of an op takes the place of the exact one.
// EXPECT: unknown
func.func @src_merged(%a: f32, %b: f32) -> (f32, f32) {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %t = arith.addf %a, %b : f32
  return %s, %t : f32, f32
}
func.func @tgt_merged(%a: f32, %b: f32) -> (f32, f32) {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  return %s, %s : f32, f32
}

// The flags allow this, though the bits change.
// EXPECT: unknown
func.func @src_regrouped(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.addf %s, %c fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt_regrouped(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %b, %c : f32
  %r = arith.addf %a, %s : f32
  return %r : f32
}

// This flag has an exact meaning.
// EXPECT: refuted poison
func.func @src_nnan(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}
func.func @tgt_nnan(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf %a, %b fastmath<nnan> : f32
  %r = arith.mulf %s, %c : f32
  return %r : f32
}

// A transcendental is an unknown pure function.
// EXPECT: proved
func.func @src_sine_kept(%a: f32, %b: f32) -> (f32, f32) {
  %s = arith.maximumf %a, %a : f32
  %x = math.sin %b : f32
  %y = math.sin %b : f32
  return %x, %y : f32, f32
}
func.func @tgt_sine_kept(%a: f32, %b: f32) -> (f32, f32) {
  %x = math.sin %b : f32
  return %x, %x : f32, f32
}

// The cases that C fixes are exact.
// EXPECT: proved
func.func @src_sine_folded() -> f32 {
  %z = arith.constant 0.0 : f32
  %x = math.sin %z : f32
  return %x : f32
}
func.func @tgt_sine_folded() -> f32 {
  %z = arith.constant 0.0 : f32
  return %z : f32
}

// A result that the type cannot hold is never grounds to refute.
// EXPECT: unknown "cannot hold"
func.func @src_unrepresentable() -> f4E2M1FN {
  %inf = arith.constant 0x7C00 : f16
  %x = arith.truncf %inf : f16 to f4E2M1FN
  return %x : f4E2M1FN
}
func.func @tgt_unrepresentable() -> f4E2M1FN {
  %z = arith.constant 0.0 : f4E2M1FN
  return %z : f4E2M1FN
}

// Such a result is the same in every op that converts.
// EXPECT: proved
func.func @src_unrepresentable_kept(%x: f4E2M1FN, %s: f16) -> f32 {
  %r = arith.scaling_extf %x, %s : f4E2M1FN, f16 to f32
  return %r : f32
}
func.func @tgt_unrepresentable_kept(%x: f4E2M1FN, %s: f16) -> f32 {
  %p = arith.truncf %s : f16 to f8E8M0FNU
  %f = arith.extf %p : f8E8M0FNU to f32
  %w = arith.extf %x : f4E2M1FN to f32
  %r = arith.mulf %w, %f : f32
  return %r : f32
}

// An op gains `arcp`.
// EXPECT: unknown "no exact meaning"
func.func @src_gained_arcp(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b : f32
  return %r : f32
}
func.func @tgt_gained_arcp(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b fastmath<arcp> : f32
  return %r : f32
}

// An op gains `contract`.
// EXPECT: unknown "no exact meaning"
func.func @src_gained_contract(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b : f32
  return %r : f32
}
func.func @tgt_gained_contract(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b fastmath<contract> : f32
  return %r : f32
}

// An op gains `afn`.
// EXPECT: unknown "no exact meaning"
func.func @src_gained_afn(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b : f32
  return %r : f32
}
func.func @tgt_gained_afn(%a: f32, %b: f32) -> f32 {
  %r = arith.divf %a, %b fastmath<afn> : f32
  return %r : f32
}

// The bits of one op's NaN reach the next, which has no exact meaning, and only a constant moved.
// EXPECT: proved
func.func @src_moved_constant(%a: vector<2xf32>) -> vector<2xf32> {
  %m = arith.minimumf %a, %a fastmath<fast> : vector<2xf32>
  %k = arith.constant dense<[3.0, 5.0]> : vector<2xf32>
  %d = arith.subf %m, %k fastmath<fast> : vector<2xf32>
  %r = arith.minnumf %a, %d fastmath<fast> : vector<2xf32>
  return %r : vector<2xf32>
}
func.func @tgt_moved_constant(%a: vector<2xf32>) -> vector<2xf32> {
  %k = arith.constant dense<[3.0, 5.0]> : vector<2xf32>
  %m = arith.minimumf %a, %a fastmath<fast> : vector<2xf32>
  %d = arith.subf %m, %k fastmath<fast> : vector<2xf32>
  %r = arith.minnumf %a, %d fastmath<fast> : vector<2xf32>
  return %r : vector<2xf32>
}
