// The average of a number and itself.
func.func @src_same(%x: i32) -> i32 {
  %r = "toy.avg"(%x, %x) : (i32, i32) -> i32
  return %r : i32
}
func.func @tgt_same(%x: i32) -> i32 {
  return %x : i32
}

// Wrong: the sum may wrap.
func.func @src_lowered(%a: i8, %b: i8) -> i8 {
  %r = "toy.avg"(%a, %b) : (i8, i8) -> i8
  return %r : i8
}
func.func @tgt_lowered(%a: i8, %b: i8) -> i8 {
  %one = arith.constant 1 : i8
  %sum = arith.addi %a, %b : i8
  %r = arith.shrui %sum, %one : i8
  return %r : i8
}

// The narrower of two clamps is enough.
func.func @src_clamps(%x: i16) -> i16 {
  %wide = "toy.clamp"(%x) {low = -100, high = 100} : (i16) -> i16
  %r = "toy.clamp"(%wide) {low = 0, high = 9} : (i16) -> i16
  return %r : i16
}
func.func @tgt_clamps(%x: i16) -> i16 {
  %r = "toy.clamp"(%x) {low = 0, high = 9} : (i16) -> i16
  return %r : i16
}
