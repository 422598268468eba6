// ERROR: needs parameter #0 to be (`f32` or `f64`)
func.func private @g(!cmath.complex<i8>)
// -----
// ERROR: takes 1 parameters, not 0
func.func private @g(!cmath.complex)
// -----
// ERROR: equal where they share
func.func private @g(!cmath.pair<i8, i1>)
// -----
// ERROR: needs parameter #0 to be any #builtin.integer
"u.op"() {a = #cmath.turns<"two">} : () -> ()
// -----
// ERROR: needs `result` to be !cmath.complex<anything>
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.make"(%x, %x) : (f32, f32) -> !cmath.complex<f64>
  return
}
// -----
// ERROR: needs `result` to be anything, and to agree
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.norm"(%c) : (!cmath.complex<f32>) -> f64
  return
}
// -----
// ERROR: to be any !cmath.complex
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.mul"(%x, %x) : (f32, f32) -> f32
  return
}
// -----
// ERROR: needs 2 operands
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.mul"(%c) : (!cmath.complex<f32>) -> !cmath.complex<f32>
  return
}
// -----
// ERROR: needs the attribute `by`
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.rotate"(%c) : (!cmath.complex<f32>) -> !cmath.complex<f32>
  return
}
// -----
// ERROR: needs `by` to be any #cmath.turns
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.rotate"(%c) {by = 2} : (!cmath.complex<f32>) -> !cmath.complex<f32>
  return
}
// -----
// ERROR: operandSegmentSizes
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.sum"(%n) : (i8) -> i8
  return
}
// -----
// ERROR: operandSegmentSizes
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.sum"(%b, %b) {operandSegmentSizes = array<i32: 0, 2>} : (i1, i1) -> i8
  return
}
// -----
// ERROR: needs `terms`
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.sum"(%n, %b) {operandSegmentSizes = array<i32: 2, 0>} : (i8, i1) -> i8
  return
}
// -----
// ERROR: needs 1 block
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  "cmath.map"(%n) ({}) : (i8) -> ()
  return
}
// -----
// ERROR: needs `body`
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  "cmath.map"(%n) ({
  ^bb0(%element: i1):
    "u.end"() : () -> ()
  }) : (i8) -> ()
  return
}
