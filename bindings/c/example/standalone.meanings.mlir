// A half adder for each bit.
func.func @"standalone.half_add"(%a: !T, %b: !T) -> (!T, !T) {
  %sum = arith.xori %a, %b : !T
  %carry = arith.andi %a, %b : !T
  return %sum, %carry : !T, !T
}
