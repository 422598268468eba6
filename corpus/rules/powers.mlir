// Native constraints, native rewrites and an op, for the tests of `prove`.
func.func @isPowerOfTwo(%c: !T) -> i1 {
  %zero = arith.constant 0 : !T
  %negated = arith.subi %zero, %c : !T
  %lowest = arith.andi %c, %negated : !T
  %single = arith.cmpi eq, %lowest, %c : !T
  %nonzero = arith.cmpi ne, %c, %zero : !T
  %both = arith.andi %single, %nonzero : i1
  return %both : i1
}
func.func @predecessor(%c: !T) -> !T {
  %one = arith.constant 1 : !T
  %less = arith.subi %c, %one : !T
  return %less : !T
}
func.func @five() -> !T {
  %five = arith.constant 5 : !T
  return %five : !T
}
func.func @divides(%c: !T) -> i1 {
  %q = arith.divui %c, %c : !T
  %true = arith.constant true
  return %true : i1
}
func.func @seven(%c: !T) -> i8 {
  %seven = arith.constant 7 : i8
  return %seven : i8
}
func.func @isNonNegative(%v: !T) -> i1 {
  %zero = arith.constant 0 : !T
  %holds = arith.cmpi sge, %v, %zero : !T
  return %holds : i1
}
func.func @isNegative(%v: !T) -> i1 {
  %zero = arith.constant 0 : !T
  %holds = arith.cmpi slt, %v, %zero : !T
  return %holds : i1
}
func.func @"toy.add_scaled"(%a: !T, %b: !T, %scale: !T) -> !T {
  %scaled = arith.muli %b, %scale : !T
  %sum = arith.addi %a, %scaled : !T
  return %sum : !T
}
