// Functions that HEIR's canonicalizer changes.
!Small = !mod_arith.int<97 : i8>
!Ntt = !mod_arith.int<7681 : i32>
!Large = !mod_arith.int<4294967291 : i64>

func.func @adds_zero(%x: !Ntt) -> !Ntt {
  %zero = mod_arith.constant 0 : !Ntt
  %r = mod_arith.add %x, %zero : !Ntt
  return %r : !Ntt
}

func.func @multiplies_by_one(%x: !Large) -> !Large {
  %one = mod_arith.constant 1 : !Large
  %r = mod_arith.mul %x, %one : !Large
  return %r : !Large
}

func.func @multiplies_by_zero(%x: !Ntt) -> !Ntt {
  %zero = mod_arith.constant 0 : !Ntt
  %r = mod_arith.mul %x, %zero : !Ntt
  return %r : !Ntt
}

func.func @wraps_a_sum() -> !Small {
  %a = mod_arith.constant 90 : !Small
  %r = mod_arith.add %a, %a : !Small
  return %r : !Small
}

func.func @folds_a_product() -> !Large {
  %a = mod_arith.constant 4000000000 : !Large
  %b = mod_arith.constant 3999999999 : !Large
  %c = mod_arith.constant 77 : !Large
  %r = mod_arith.mac %a, %b, %c : !Large
  return %r : !Large
}

func.func @merges_two_additions(%x: !Ntt) -> !Ntt {
  %a = mod_arith.constant 7000 : !Ntt
  %b = mod_arith.constant 900 : !Ntt
  %y = mod_arith.add %x, %a : !Ntt
  %r = mod_arith.add %y, %b : !Ntt
  return %r : !Ntt
}

func.func @subtracts_from_a_constant(%x: !Large) -> !Large {
  %a = mod_arith.constant 5 : !Large
  %b = mod_arith.constant 9 : !Large
  %y = mod_arith.add %x, %b : !Large
  %r = mod_arith.sub %a, %y : !Large
  return %r : !Large
}

func.func @merges_two_factors(%x: !Small) -> !Small {
  %a = mod_arith.constant 45 : !Small
  %b = mod_arith.constant 60 : !Small
  %y = mod_arith.mul %x, %a : !Small
  %r = mod_arith.mul %y, %b : !Small
  return %r : !Small
}

func.func @adds_a_negation(%x: !Small, %y: !Small) -> !Small {
  %minus_one = mod_arith.constant 96 : !Small
  %z = mod_arith.mul %y, %minus_one : !Small
  %r = mod_arith.add %x, %z : !Small
  return %r : !Small
}

func.func @cancels(%x: !Ntt, %y: !Ntt) -> !Ntt {
  %z = mod_arith.sub %x, %y : !Ntt
  %r = mod_arith.sub %z, %x : !Ntt
  return %r : !Ntt
}

func.func @drops_a_dead_op(%x: tensor<?x!Ntt>, %y: tensor<?x!Ntt>) -> tensor<?x!Ntt> {
  %dead = mod_arith.mul %x, %y : tensor<?x!Ntt>
  %r = mod_arith.add %x, %y : tensor<?x!Ntt>
  return %r : tensor<?x!Ntt>
}

func.func @moves_a_constant(%x: tensor<3x!Small>) -> tensor<3x!Small> {
  %c = mod_arith.constant dense<[1, 50, 96]> : tensor<3x!Small>
  %r = mod_arith.add %c, %x : tensor<3x!Small>
  return %r : tensor<3x!Small>
}

func.func @lifts(%x: i32) -> i32 {
  %zero = mod_arith.constant 0 : !Ntt
  %any = mod_arith.encapsulate %x : i32 -> !Ntt
  %residue = mod_arith.reduce %any : !Ntt
  %same = mod_arith.sub %residue, %zero : !Ntt
  %r = mod_arith.lift centered %same : !Ntt -> i32
  return %r : i32
}
