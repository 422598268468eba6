// Each pass is right by itself on these functions, but under an assumption that the next one breaks.

// It never ends for an odd number. As a loop op, it may be removed.
func.func @cycle(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  cf.br ^loop(%n : i32)
^loop(%i: i32):
  %next = arith.addi %i, %two : i32
  %goes_on = arith.cmpi ne, %next, %zero : i32
  cf.cond_br %goes_on, ^loop(%next : i32), ^end
^end:
  return %zero : i32
}

// The round trip may be removed only if `index` has 64 bits. It shows for one number.
func.func @narrowed(%x: i64, %unused: index) -> i64 {
  %i = arith.index_cast %x : i64 to index
  %back = arith.index_cast %i : index to i64
  %odd = arith.constant 6364136223846793005 : i64
  %target = arith.constant 1234567890123456789 : i64
  %shift = arith.constant 29 : i64
  %0 = arith.muli %x, %odd : i64
  %1 = arith.shrui %0, %shift : i64
  %2 = arith.xori %0, %1 : i64
  %3 = arith.muli %2, %odd : i64
  %4 = arith.shrui %3, %shift : i64
  %5 = arith.xori %3, %4 : i64
  %hash = arith.muli %5, %odd : i64
  %is_hit = arith.cmpi eq, %hash, %target : i64
  %r = arith.select %is_hit, %back, %odd : i64
  return %r : i64
}
