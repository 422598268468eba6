// The folder applies no pattern, and erases only constants.
// CHANGES: fold
func.func @f(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %two = arith.addi %one, %one : i8
  %a = arith.addi %two, %x : i8
  %unused = arith.muli %x, %x : i8
  %b = arith.addi %a, %two : i8
  return %b : i8
}
