// A half adder for each bit.
func.func @"standalone.half_add"(%a: !T, %b: !T) -> (!T, !T) {
  %sum = arith.xori %a, %b : !T
  %carry = arith.andi %a, %b : !T
  return %sum, %carry : !T, !T
}

// An unsigned integer whose sums stop at its largest value.
!Sat = !standalone.sat<!T>
func.func private @any_bits(!T) attributes {represents = !Sat}

func.func @"standalone.wrap"(%x: !T) -> !Sat {
  return %x : !T
}

func.func @"standalone.unwrap"(%x: !Sat) -> !T {
  return %x : !T
}

func.func @"standalone.add"(%a: !Sat, %b: !Sat) -> !Sat {
  %sum, %has_wrapped = arith.addui_extended %a, %b : !T, i1
  %largest = arith.constant -1 : !T
  %r = arith.select %has_wrapped, %largest, %sum : !T
  return %r : !T
}
