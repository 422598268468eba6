// Functions with the same ops in the same order, which are still not the same function.

// EXPECT: refuted value
func.func @src_operands(%a: i2, %b: i2) -> i2 {
  %r = arith.subi %a, %b : i2
  return %r : i2
}
func.func @tgt_operands(%a: i2, %b: i2) -> i2 {
  %r = arith.subi %b, %a : i2
  return %r : i2
}

// EXPECT: refuted value
func.func @src_result_type(%a: i8) -> i8 {
  %n = arith.trunci %a : i8 to i4
  %r = arith.extui %n : i4 to i8
  return %r : i8
}
func.func @tgt_result_type(%a: i8) -> i8 {
  %n = arith.trunci %a : i8 to i3
  %r = arith.extui %n : i3 to i8
  return %r : i8
}

// EXPECT: refuted value
func.func @src_successors(%c: i1, %a: i2, %b: i2) -> i2 {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : i2
^second:
  return %b : i2
}
func.func @tgt_successors(%c: i1, %a: i2, %b: i2) -> i2 {
  cf.cond_br %c, ^second, ^first
^first:
  return %a : i2
^second:
  return %b : i2
}

// EXPECT: refuted abort
func.func @src_parent(%c: i1, %d: i1) {
  scf.if %c {
  } else {
    cf.assert %d, "d"
  }
  return
}
func.func @tgt_parent(%c: i1, %d: i1) {
  scf.if %c {
  } else {
  }
  cf.assert %d, "d"
  return
}

// EXPECT: proved method=identity
func.func @src_loop(%n: index, %a: f32) -> f32 {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> f32 {
    %m = arith.maxnumf %x, %a fastmath<fast> : f32
    scf.yield %m : f32
  }
  return %r : f32
}
func.func @tgt_loop(%n: index, %a: f32) -> f32 {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> f32 {
    %m = arith.maxnumf %x, %a fastmath<fast> : f32
    scf.yield %m : f32
  }
  return %r : f32
}
