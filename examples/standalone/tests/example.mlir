func.func @partial_fold(%x: i8) -> (i8, i8) {
  %ones = arith.constant -1 : i8
  %sum, %carry = standalone.half_add %x, %ones : i8
  return %sum, %carry : i8, i8
}

func.func @double(%x: i8) -> i8 {
  %0 = standalone.wrap %x : i8 to !standalone.sat<i8>
  %1 = standalone.add %0, %0 : !standalone.sat<i8>
  %2 = standalone.unwrap %1 : !standalone.sat<i8> to i8
  return %2 : i8
}
