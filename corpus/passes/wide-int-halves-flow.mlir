// Halves flow through branches and private calls: `@f` splits once and joins once. `@named` keeps
// its type, since an attribute names it.
// CHANGES: arith-emulate-wide-int{widest-int-supported=4}
func.func @f(%x: i8, %c: i1) -> i8 {
  %big = arith.constant 0x5A : i8
  cf.cond_br %c, ^end(%x : i8), ^end(%big : i8)
^end(%v: i8):
  %r = call @twice(%v) : (i8) -> i8
  %s = arith.xori %r, %v : i8
  return %s : i8
}
func.func private @twice(%x: i8) -> i8 {
  %r = arith.addi %x, %x : i8
  return %r : i8
}
func.func private @named(%x: i8) -> i8 {
  return %x : i8
}
func.func @g(%x: i8) -> i8 attributes {other.helper = @named} {
  %r = call @named(%x) : (i8) -> i8
  return %r : i8
}
