// What the ops of a toy dialect mean. `!T` stands for the op's own type, at any width.
!T = i8

// The unsigned average, rounded down.
func.func @"toy.avg"(%a: !T, %b: !T) -> !T {
  %one = arith.constant 1 : !T
  %both = arith.andi %a, %b : !T
  %either = arith.xori %a, %b : !T
  %half = arith.shrui %either, %one : !T
  %average = arith.addi %both, %half : !T
  return %average : !T
}

// The attributes `high` and `low` follow the operand, as the arguments of those names.
func.func @"toy.clamp"(%x: !T, %high: !T, %low: !T) -> !T {
  %raised = arith.maxsi %x, %low : !T
  %clamped = arith.minsi %raised, %high : !T
  return %clamped : !T
}
