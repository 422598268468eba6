// Each executed op chooses afresh, and all NaNs are alike only at the final return.

func.func private @use(f16)

func.func private @larger(%a: f16, %b: f16) -> f16 {
  %m = arith.maxnumf %a, %b : f16
  return %m : f16
}

// Two choices may be made alike.
// EXPECT: proved
func.func @src_merge(%a: f16, %b: f16) -> (f16, f16) {
  %m = arith.maxnumf %a, %b : f16
  %n = arith.maxnumf %b, %a : f16
  return %m, %n : f16, f16
}
func.func @tgt_merge(%a: f16, %b: f16) -> (f16, f16) {
  %m = arith.maxnumf %a, %b : f16
  return %m, %m : f16, f16
}

// One choice may not become two, which could differ at the zeros.
// EXPECT: refuted value
func.func @src_split(%a: f16, %b: f16) -> (f16, f16) {
  %m = arith.maxnumf %a, %b : f16
  return %m, %m : f16, f16
}
func.func @tgt_split(%a: f16, %b: f16) -> (f16, f16) {
  %m = arith.maxnumf %a, %b : f16
  %n = arith.maxnumf %b, %a : f16
  return %m, %n : f16, f16
}

// Each call chooses afresh.
// EXPECT: refuted value
func.func @src_split_calls(%a: f16, %b: f16) -> (f16, f16) {
  %m = arith.maxnumf %a, %b : f16
  return %m, %m : f16, f16
}
func.func @tgt_split_calls(%a: f16, %b: f16) -> (f16, f16) {
  %m = call @larger(%a, %b) : (f16, f16) -> f16
  %n = call @larger(%a, %b) : (f16, f16) -> f16
  return %m, %n : f16, f16
}

// Either zero is among the things that before may give.
// EXPECT: proved
func.func @src_positive_zero() -> f16 {
  %p = arith.constant 0.0 : f16
  %n = arith.constant -0.0 : f16
  %m = arith.maxnumf %p, %n : f16
  return %m : f16
}
func.func @tgt_positive_zero() -> f16 {
  %z = arith.constant 0.0 : f16
  return %z : f16
}

// Either zero is among the things that before may give.
// EXPECT: proved
func.func @src_negative_zero() -> f16 {
  %p = arith.constant 0.0 : f16
  %n = arith.constant -0.0 : f16
  %m = arith.maxnumf %p, %n : f16
  return %m : f16
}
func.func @tgt_negative_zero() -> f16 {
  %z = arith.constant -0.0 : f16
  return %z : f16
}

// The choices of all trips may be made alike.
// EXPECT: proved
func.func @src_hoist(%a: f16, %b: f16, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %m = arith.maxnumf %a, %b : f16
    func.call @use(%m) : (f16) -> ()
  }
  return
}
func.func @tgt_hoist(%a: f16, %b: f16, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = arith.maxnumf %a, %b : f16
  scf.for %i = %zero to %n step %one {
    func.call @use(%m) : (f16) -> ()
  }
  return
}

// One choice may not become one for each trip.
// EXPECT: refuted value
func.func @src_sink(%a: f16, %b: f16, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = arith.maxnumf %a, %b : f16
  scf.for %i = %zero to %n step %one {
    func.call @use(%m) : (f16) -> ()
  }
  return
}
func.func @tgt_sink(%a: f16, %b: f16, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %m = arith.maxnumf %a, %b : f16
    func.call @use(%m) : (f16) -> ()
  }
  return
}

// A NaN whose bits are fixed keeps them at the return.
// EXPECT: refuted value
func.func @src_nan_returned() -> f16 {
  %n = arith.constant 0x7E00 : f16
  return %n : f16
}
func.func @tgt_nan_returned() -> f16 {
  %n = arith.constant 0xFE01 : f16
  return %n : f16
}

// A bitcast tells NaNs apart.
// EXPECT: refuted value
func.func @src_nan_bitcast(%x: f16) -> i16 {
  %i = arith.bitcast %x : f16 to i16
  return %i : i16
}
func.func @tgt_nan_bitcast(%x: f16) -> i16 {
  %o = arith.constant 1.0 : f16
  %p = arith.mulf %x, %o : f16
  %i = arith.bitcast %p : f16 to i16
  return %i : i16
}

// An op may hand on the NaN that it got.
// EXPECT: proved
func.func @src_nan_kept(%x: f16) -> i16 {
  %o = arith.constant 1.0 : f16
  %p = arith.mulf %x, %o : f16
  %i = arith.bitcast %p : f16 to i16
  return %i : i16
}
func.func @tgt_nan_kept(%x: f16) -> i16 {
  %i = arith.bitcast %x : f16 to i16
  return %i : i16
}

// So may a callee.
// EXPECT: refuted value
func.func @src_nan_passed() {
  %n = arith.constant 0x7E00 : f16
  call @use(%n) : (f16) -> ()
  return
}
func.func @tgt_nan_passed() {
  %n = arith.constant 0xFE00 : f16
  call @use(%n) : (f16) -> ()
  return
}

// A loop carries bits.
// EXPECT: refuted value
func.func @src_nan_carried(%x: f16, %n: index) -> i16 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %nan = arith.constant 0x7E00 : f16
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> f16 {
    scf.yield %nan : f16
  }
  %bits = arith.bitcast %r : f16 to i16
  return %bits : i16
}
func.func @tgt_nan_carried(%x: f16, %n: index) -> i16 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %nan = arith.constant 0xFE00 : f16
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> f16 {
    scf.yield %nan : f16
  }
  %bits = arith.bitcast %r : f16 to i16
  return %bits : i16
}

// The product of two NaNs may be negative, and its absolute value may not.
// EXPECT: refuted value
func.func @src_absolute_square(%x: f16) -> f16 {
  %p = arith.mulf %x, %x : f16
  %a = math.absf %p : f16
  return %a : f16
}
func.func @tgt_absolute_square(%x: f16) -> f16 {
  %p = arith.mulf %x, %x : f16
  return %p : f16
}

// Arithmetic may change a NaN that before only hands on.
// EXPECT: refuted value
func.func @src_times_one_added(%x: vector<4xf32>) -> vector<4xf32> {
  return %x : vector<4xf32>
}
func.func @tgt_times_one_added(%x: vector<4xf32>) -> vector<4xf32> {
  %one = arith.constant dense<1.0> : vector<4xf32>
  %p = arith.mulf %x, %one : vector<4xf32>
  return %p : vector<4xf32>
}

// A NaN made from numbers has either sign, but no payload of its own.
// EXPECT: proved
func.func @src_negative_nan() -> f32 {
  %zero = arith.constant 0.0 : f32
  %q = arith.divf %zero, %zero : f32
  return %q : f32
}
func.func @tgt_negative_nan() -> f32 {
  %nan = arith.constant 0xFFC00000 : f32
  return %nan : f32
}

// EXPECT: refuted value
func.func @src_new_payload() -> f32 {
  %zero = arith.constant 0.0 : f32
  %q = arith.divf %zero, %zero : f32
  return %q : f32
}
func.func @tgt_new_payload() -> f32 {
  %nan = arith.constant 0x7FC00123 : f32
  %q = arith.addf %nan, %nan : f32
  return %q : f32
}

// The sign of the NaN has to be chosen from the operands, and the ops above it are unchanged.
// EXPECT: proved
func.func @src_negations_cancel(%x: f64, %y: f64) -> f64 {
  %a = arith.negf %x : f64
  %b = arith.negf %y : f64
  %p = arith.mulf %a, %b : f64
  %e = math.exp %p : f64
  %s = arith.addf %e, %p : f64
  return %s : f64
}
func.func @tgt_negations_cancel(%x: f64, %y: f64) -> f64 {
  %p = arith.mulf %y, %x : f64
  %e = math.exp %p : f64
  %s = arith.addf %p, %e : f64
  return %s : f64
}

// Two executions choose apart, so one may not become two.
// EXPECT: refuted value
func.func @src_duplicated_sum(%x: f16, %y: f16) -> (f16, f16) {
  %s = arith.addf %x, %y : f16
  return %s, %s : f16, f16
}
func.func @tgt_duplicated_sum(%x: f16, %y: f16) -> (f16, f16) {
  %s = arith.addf %x, %y : f16
  %t = arith.addf %y, %x : f16
  return %s, %t : f16, f16
}

// One choice of a sign serves all lanes, and after needs one for each.
// EXPECT: refuted value
func.func @src_one_sign_for_all_lanes(%x: vector<4xf32>) -> vector<4xf32> {
  %p = arith.constant 0.0 : f32
  %n = arith.constant -0.0 : f32
  %z = arith.maxnumf %p, %n : f32
  %v = vector.broadcast %z : f32 to vector<4xf32>
  %r = math.copysign %x, %v : vector<4xf32>
  return %r : vector<4xf32>
}
func.func @tgt_one_sign_for_all_lanes(%x: vector<4xf32>) -> vector<4xf32> {
  return %x : vector<4xf32>
}

// A run gives all elements of such a vector one value, so it cannot show the fault.
// EXPECT: tested
func.func @src_one_sign_for_any_length(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  %p = arith.constant 0.0 : f32
  %z = arith.divf %p, %p : f32
  %v = vector.broadcast %z : f32 to vector<[4]xf32>
  %r = math.copysign %x, %v : vector<[4]xf32>
  return %r : vector<[4]xf32>
}
func.func @tgt_one_sign_for_any_length(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  return %x : vector<[4]xf32>
}

// The same for a region that may run many times.
// EXPECT: unknown
func.func @src_one_sign_for_a_region() {
  %p = arith.constant 0.0 : f32
  %z = arith.divf %p, %p : f32
  "x.each"() ({
  ^bb0(%x: f32):
    %r = math.copysign %x, %z : f32
    "x.yield"(%r) : (f32) -> ()
  }) : () -> ()
  return
}
func.func @tgt_one_sign_for_a_region() {
  "x.each"() ({
  ^bb0(%x: f32):
    "x.yield"(%x) : (f32) -> ()
  }) : () -> ()
  return
}

// And for a loop, where the sign of the NaN would have to change from trip to trip.
func.func private @sink(f32)
// EXPECT: refuted value
func.func @src_one_nan_for_a_loop(%n: i8) {
  %p = arith.constant 0.0 : f32
  %z = arith.divf %p, %p : f32
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  scf.for %i = %zero to %n step %one : i8 {
    func.call @sink(%z) : (f32) -> ()
  }
  return
}
func.func @tgt_one_nan_for_a_loop(%n: i8) {
  %nan = arith.constant 0x7FC00000 : f32
  %negative = arith.negf %nan : f32
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  scf.for %i = %zero to %n step %one : i8 {
    %odd = arith.trunci %i : i8 to i1
    %z = arith.select %odd, %negative, %nan : f32
    func.call @sink(%z) : (f32) -> ()
  }
  return
}

// An operand of the choice is merged with a term that mentions the counter, but does not depend on it.
// EXPECT: refuted value
func.func @src_choice_before_loop(%x: i32, %k: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %m = arith.constant 0x7f800001 : i32
  %t = arith.xori %x, %k : i32
  %y = arith.xori %t, %k : i32
  %o = arith.ori %y, %m : i32
  %f = arith.bitcast %o : i32 to f32
  %z = arith.addf %f, %f : f32
  scf.for %i = %c0 to %n step %c1 : i32 {
    func.call @observe(%z, %y) : (f32, i32) -> ()
  }
  return
}
func.func @tgt_choice_before_loop(%x: i32, %k: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c31 = arith.constant 31 : i32
  %hi = arith.constant 0x7f000000 : i32
  %lo = arith.constant 0x00c00000 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %t = arith.xori %x, %i : i32
    %y = arith.xori %t, %i : i32
    %s = arith.shli %i, %c31 : i32
    %u = arith.ori %s, %hi : i32
    %w = arith.xori %u, %lo : i32
    %z = arith.bitcast %w : i32 to f32
    func.call @observe(%z, %y) : (f32, i32) -> ()
  }
  return
}
func.func private @observe(f32, i32)

// One result needs a particular NaN, while the choices behind the other must follow those of after.
// EXPECT: proved
func.func @src_one_nan_folded(%a: f32, %b: f32) -> (f32, f32) {
  %m = arith.minimumf %a, %b : f32
  %p = arith.mulf %b, %m : f32
  %s = arith.addf %p, %m : f32
  %nan = arith.constant 0x7FC00000 : f32
  %k = arith.constant -1.0 : f32
  %q = arith.mulf %k, %nan : f32
  %n = arith.negf %q : f32
  return %s, %n : f32, f32
}
func.func @tgt_one_nan_folded(%a: f32, %b: f32) -> (f32, f32) {
  %m = arith.minimumf %a, %b : f32
  %p = arith.mulf %b, %m : f32
  %s = arith.addf %p, %m : f32
  %n = arith.constant 0xFFC00000 : f32
  return %s, %n : f32, f32
}

// `x * 1.0` was removed, though it looks like the product with -1.0 that was kept.
// EXPECT: proved method=identity
func.func @src_removed_or_kept(%x: f32, %y: f32) -> (f32, f32) {
  %one = arith.constant 1.0 : f32
  %minus = arith.constant -1.0 : f32
  %d = arith.subf %x, %y : f32
  %same = arith.mulf %d, %one : f32
  %n = arith.negf %d : f32
  %m = arith.maxnumf %n, %same : f32
  %back = arith.mulf %n, %minus : f32
  return %m, %back : f32, f32
}
func.func @tgt_removed_or_kept(%x: f32, %y: f32) -> (f32, f32) {
  %minus = arith.constant -1.0 : f32
  %d = arith.subf %x, %y : f32
  %n = arith.negf %d : f32
  %m = arith.maxnumf %n, %d : f32
  %back = arith.mulf %n, %minus : f32
  return %m, %back : f32, f32
}

// Each stage of the op chooses a NaN, and follows the op that it was expanded to.
// EXPECT: proved
func.func @src_expanded(%x: vector<4xf4E2M1FN>, %scale: vector<4xf8E8M0FNU>) -> vector<4xf32> {
  %r = arith.scaling_extf %x, %scale : vector<4xf4E2M1FN>, vector<4xf8E8M0FNU> to vector<4xf32>
  return %r : vector<4xf32>
}
func.func @tgt_expanded(%x: vector<4xf4E2M1FN>, %scale: vector<4xf8E8M0FNU>) -> vector<4xf32> {
  %factor = arith.extf %scale : vector<4xf8E8M0FNU> to vector<4xf32>
  %wide = arith.extf %x : vector<4xf4E2M1FN> to vector<4xf32>
  %r = arith.mulf %wide, %factor : vector<4xf32>
  return %r : vector<4xf32>
}

// The one NaN of this format has no payload that widening would have to keep.
// EXPECT: proved
func.func @src_only_nan() -> f32 {
  %nan = arith.constant 0xFF : f8E8M0FNU
  %r = arith.extf %nan : f8E8M0FNU to f32
  return %r : f32
}
func.func @tgt_only_nan() -> f32 {
  %r = arith.constant 0xFFFFFFFF : f32
  return %r : f32
}

// The minimum hands on a negation that after does not have either.
// EXPECT: proved
func.func @src_operand_removed_too(%x: f32) -> f32 {
  %n = arith.negf %x : f32
  %inf = arith.constant 0x7F800000 : f32
  %m = arith.minimumf %n, %inf : f32
  %q = arith.divf %m, %m : f32
  return %q : f32
}
func.func @tgt_operand_removed_too(%x: f32) -> f32 {
  %q = arith.divf %x, %x : f32
  return %q : f32
}
