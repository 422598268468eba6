// Conditions and bounds take in constants and `affine.apply`, and `affine.for` gives what is known.
// CHANGES: canonicalize
func.func @condition(%m: memref<i8>, %x: i8, %i: index, %unused: index, %n: index) {
  %three = arith.constant 3 : index
  %a = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%i)
  affine.if affine_set<(d0, d1, d2)[s0, s1] : (d0 - d1 >= 0, s0 + s1 - 4 == 0)>(%a, %three, %unused)[%n, %n] {
    memref.store %x, %m[] : memref<i8>
  }
  return
}
func.func @parallel(%m: memref<8x8xi8>, %x: i8) {
  %three = arith.constant 3 : index
  %five = affine.apply affine_map<(d0) -> (d0 + 2)>(%three)
  affine.parallel (%i, %j) = (%three, 0) to (%five, min(symbol(%three), 7)) {
    memref.store %x, %m[%i, %j] : memref<8x8xi8>
  }
  return
}
func.func @bounds(%m: memref<?xi8>, %x: i8, %n: index) {
  %one = arith.constant 1 : index
  %end = affine.apply affine_map<()[s0] -> (s0 - 1)>()[%n]
  affine.for %i = %one to %end {
    memref.store %x, %m[%i] : memref<?xi8>
  }
  return
}
func.func @no_trips(%m: memref<i8>, %x: i8) -> i8 {
  %0 = affine.for %i = 4 to 4 iter_args(%a = %x) -> i8 {
    %1 = memref.load %m[] : memref<i8>
    memref.store %a, %m[] : memref<i8>
    affine.yield %1 : i8
  }
  return %0 : i8
}
func.func @empty_body(%x: i8, %y: i8, %z: i8) -> (i8, i8) {
  %0:2 = affine.for %i = 0 to 4 iter_args(%a = %x, %b = %y) -> (i8, i8) {
    affine.yield %a, %z : i8, i8
  }
  return %0#0, %0#1 : i8, i8
}
func.func @may_not_run(%x: i8, %z: i8, %n: index) -> i8 {
  %0 = affine.for %i = 0 to %n iter_args(%a = %x) -> i8 {
    affine.yield %z : i8
  }
  return %0 : i8
}
func.func @one_swap(%x: i8, %y: i8) -> (i8, i8) {
  %0:2 = affine.for %i = 0 to 3 step 4 iter_args(%a = %x, %b = %y) -> (i8, i8) {
    affine.yield %b, %a : i8, i8
  }
  return %0#0, %0#1 : i8, i8
}
func.func @two_swaps(%x: i8, %y: i8) -> (i8, i8) {
  %0:2 = affine.for %i = 0 to 5 step 4 iter_args(%a = %x, %b = %y) -> (i8, i8) {
    affine.yield %b, %a : i8, i8
  }
  return %0#0, %0#1 : i8, i8
}
func.func @effects_stay(%m: memref<4xi8>, %x: i8) -> i8 {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %x) -> i8 {
    affine.store %a, %m[%i] : memref<4xi8>
    affine.yield %a : i8
  }
  return %0 : i8
}
