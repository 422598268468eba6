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

// A returned NaN is as good as any other.
// EXPECT: proved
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
