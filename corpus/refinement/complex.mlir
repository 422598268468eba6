// Arithmetic on complex numbers.

// EXPECT: proved
func.func @src_negative_zero(%z: complex<f32>) -> complex<f32> {
  %zero = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
  %r = complex.add %z, %zero : complex<f32>
  return %r : complex<f32>
}
func.func @tgt_negative_zero(%z: complex<f32>) -> complex<f32> {
  return %z : complex<f32>
}

// EXPECT: refuted value
func.func @src_positive_zero(%z: complex<f32>) -> complex<f32> {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %r = complex.add %z, %zero : complex<f32>
  return %r : complex<f32>
}
func.func @tgt_positive_zero(%z: complex<f32>) -> complex<f32> {
  return %z : complex<f32>
}

// EXPECT: proved
func.func @src_conjugate_twice(%z: complex<f32>) -> complex<f32> {
  %a = complex.conj %z : complex<f32>
  %r = complex.conj %a : complex<f32>
  return %r : complex<f32>
}
func.func @tgt_conjugate_twice(%z: complex<f32>) -> complex<f32> {
  return %z : complex<f32>
}

// EXPECT: refuted value
func.func @src_negation_is_no_conjugate(%z: complex<f32>) -> complex<f32> {
  %r = complex.conj %z : complex<f32>
  return %r : complex<f32>
}
func.func @tgt_negation_is_no_conjugate(%z: complex<f32>) -> complex<f32> {
  %r = complex.neg %z : complex<f32>
  return %r : complex<f32>
}

// A NaN differs from itself.
// EXPECT: refuted value
func.func @src_unequal_to_itself(%z: complex<f32>) -> i1 {
  %r = complex.neq %z, %z : complex<f32>
  return %r : i1
}
func.func @tgt_unequal_to_itself(%z: complex<f32>) -> i1 {
  %r = arith.constant false
  return %r : i1
}

// EXPECT: proved
func.func @src_square(%z: complex<f32>) -> f32 {
  %p = complex.mul %z, %z : complex<f32>
  %r = complex.re %p : complex<f32>
  return %r : f32
}
func.func @tgt_square(%z: complex<f32>) -> f32 {
  %x = complex.re %z : complex<f32>
  %y = complex.im %z : complex<f32>
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %r = arith.subf %xx, %yy : f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_square_with_the_wrong_sign(%z: complex<f32>) -> f32 {
  %p = complex.mul %z, %z : complex<f32>
  %r = complex.re %p : complex<f32>
  return %r : f32
}
func.func @tgt_square_with_the_wrong_sign(%z: complex<f32>) -> f32 {
  %x = complex.re %z : complex<f32>
  %y = complex.im %z : complex<f32>
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %r = arith.addf %xx, %yy : f32
  return %r : f32
}

// The logarithm has its imaginary part between -pi and pi.
// EXPECT: refuted value
func.func @src_logarithm_of_exponential(%z: complex<f32>) -> f32 {
  %a = complex.exp %z : complex<f32>
  %b = complex.log %a : complex<f32>
  %r = complex.im %b : complex<f32>
  return %r : f32
}
func.func @tgt_logarithm_of_exponential(%z: complex<f32>) -> f32 {
  %r = complex.im %z : complex<f32>
  return %r : f32
}
