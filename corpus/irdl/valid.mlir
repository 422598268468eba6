// Uses of the dialect in cmath.irdl.mlir.
func.func @f(%x: f32, %c: !cmath.complex<f32>, %n: i8, %b: i1) {
  %0 = "cmath.make"(%x, %x) : (f32, f32) -> !cmath.complex<f32>
  %1 = "cmath.mul"(%0, %c) : (!cmath.complex<f32>, !cmath.complex<f32>) -> !cmath.complex<f32>
  %2 = "cmath.norm"(%1) : (!cmath.complex<f32>) -> f32
  %3 = "cmath.rotate"(%1) {by = #cmath.turns<2 : i8>} : (!cmath.complex<f32>) -> !cmath.complex<f32>
  %4 = "cmath.sum"(%n, %n, %b) {operandSegmentSizes = array<i32: 2, 1>} : (i8, i8, i1) -> i8
  "cmath.map"(%n) ({
  ^bb0(%element: i8):
    "u.end"() : () -> ()
  }) : (i8) -> ()
  return
}
// -----
func.func private @g(!cmath.pair<i8, i8>, !cmath.pair<1, 1>)
