// The tensors may differ in size, and the divisor is 0 where `index` has 32 bits.
// KEEPS: loop-invariant-code-motion
func.func @sizes(%n: i8, %x: tensor<?xi8>, %y: tensor<?xi8>) -> tensor<?xi8> {
  %one = arith.constant 1 : i8
  %r = scf.for %i = %one to %n step %one iter_args(%last = %x) -> tensor<?xi8> : i8 {
    %sum = arith.addi %x, %y : tensor<?xi8>
    scf.yield %sum : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
func.func @divisor(%n: i8, %x: index) -> index {
  %one = arith.constant 1 : i8
  %wide = arith.constant 4294967296 : index
  %r = scf.for %i = %one to %n step %one iter_args(%last = %x) -> index : i8 {
    %quotient = arith.divui %x, %wide : index
    scf.yield %quotient : index
  }
  return %r : index
}
