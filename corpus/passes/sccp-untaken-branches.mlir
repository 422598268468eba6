// SCCP sees through branches that are never taken: `%fixed` is 1, and `%count` varies.
// CHANGES: sccp
func.func @f(%go: i1, %x: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  cf.br ^loop(%one, %one : i8, i8)
^loop(%fixed: i8, %count: i8):
  %same = arith.cmpi eq, %fixed, %one : i8
  cf.cond_br %same, ^latch(%fixed : i8), ^latch(%x : i8)
^latch(%passed: i8):
  %next = arith.addi %count, %one : i8
  cf.cond_br %go, ^loop(%passed, %next : i8, i8), ^end
^end:
  return %fixed, %count : i8, i8
}
