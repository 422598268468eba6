// `%back` folds to `%a`, which is 1 on the first trip only. Its operands vary from the start.
// KEEPS: sccp
func.func @f(%go: i1, %x: i8) -> i8 {
  %one = arith.constant 1 : i8
  cf.br ^loop(%one : i8)
^loop(%a: i8):
  %sum = arith.addi %a, %x : i8
  %back = arith.subi %sum, %x : i8
  cf.cond_br %go, ^loop(%sum : i8), ^end
^end:
  return %back : i8
}
