// What the combinational ops of CIRCT mean on two-state values, so `twoState` makes no difference.
// A wire is never poison: check with `--assume no-poison-arguments`.

func.func @"hw.constant"(%value: i#w) -> i#w {
  return %value : i#w
}

func.func @"comb.add"(%a: i#w, %b: i#w) -> i#w attributes {folds_left, ignores = ["twoState"]} {
  %r = arith.addi %a, %b : i#w
  return %r : i#w
}
func.func @"comb.mul"(%a: i#w, %b: i#w) -> i#w attributes {folds_left, ignores = ["twoState"]} {
  %r = arith.muli %a, %b : i#w
  return %r : i#w
}
func.func @"comb.and"(%a: i#w, %b: i#w) -> i#w attributes {folds_left, ignores = ["twoState"]} {
  %r = arith.andi %a, %b : i#w
  return %r : i#w
}
func.func @"comb.or"(%a: i#w, %b: i#w) -> i#w attributes {folds_left, ignores = ["twoState"]} {
  %r = arith.ori %a, %b : i#w
  return %r : i#w
}
func.func @"comb.xor"(%a: i#w, %b: i#w) -> i#w attributes {folds_left, ignores = ["twoState"]} {
  %r = arith.xori %a, %b : i#w
  return %r : i#w
}
func.func @"comb.sub"(%a: i#w, %b: i#w) -> i#w attributes {ignores = ["twoState"]} {
  %r = arith.subi %a, %b : i#w
  return %r : i#w
}

// A shift by the width or more shifts everything out, where that of arith gives poison.
func.func @"comb.shl"(%a: i#w, %b: i#w) -> i#w attributes {ignores = ["twoState"]} {
  %zero = arith.constant 0 : i#w
  %most = arith.constant #(#w - 1) : i#w
  %is_within = arith.cmpi ule, %b, %most : i#w
  %shifted = arith.shli %a, %b : i#w
  %r = arith.select %is_within, %shifted, %zero : i#w
  return %r : i#w
}
func.func @"comb.shru"(%a: i#w, %b: i#w) -> i#w attributes {ignores = ["twoState"]} {
  %zero = arith.constant 0 : i#w
  %most = arith.constant #(#w - 1) : i#w
  %is_within = arith.cmpi ule, %b, %most : i#w
  %shifted = arith.shrui %a, %b : i#w
  %r = arith.select %is_within, %shifted, %zero : i#w
  return %r : i#w
}
func.func @"comb.shrs"(%a: i#w, %b: i#w) -> i#w attributes {ignores = ["twoState"]} {
  %most = arith.constant #(#w - 1) : i#w
  %amount = arith.minui %b, %most : i#w
  %r = arith.shrsi %a, %amount : i#w
  return %r : i#w
}

func.func @"comb.mux"(%condition: i1, %a: !T, %b: !T) -> !T attributes {ignores = ["twoState"]} {
  %r = arith.select %condition, %a, %b : !T
  return %r : !T
}

// The predicates are eq, ne, slt, sle, sgt, sge, ult, ule, ugt and uge, numbered as in arith.
func.func @"comb.icmp"(%a: i#w, %b: i#w) -> i1 attributes {matches = {predicate = #p : i64}, ignores = ["twoState"]} {
  %r = "arith.cmpi"(%a, %b) <{predicate = #p : i64}> : (i#w, i#w) -> i1
  return %r : i1
}

func.func @"comb.concat"(%high: i#a, %low: i#b) -> i#(#a + #b) attributes {folds_left} {
  %wide_high = arith.extui %high : i#a to i#(#a + #b)
  %wide_low = arith.extui %low : i#b to i#(#a + #b)
  %amount = arith.constant #b : i#(#a + #b)
  %shifted = arith.shli %wide_high, %amount : i#(#a + #b)
  %r = arith.ori %shifted, %wide_low : i#(#a + #b)
  return %r : i#(#a + #b)
}

func.func @"comb.extract"(%a: i#w) -> i#w attributes {matches = {lowBit = 0 : i32}} {
  return %a : i#w
}
func.func @"comb.extract"(%a: i#w) -> i#n attributes {matches = {lowBit = #low : i32}} {
  %low = arith.constant #low : i#w
  %shifted = arith.shrui %a, %low : i#w
  %r = arith.trunci %shifted : i#w to i#n
  return %r : i#n
}

func.func @"comb.replicate"(%a: i#w) -> i#n {
  %copies = vector.broadcast %a : i#w to vector<#(#n / #w) x i#w>
  %joined = vector.bitcast %copies : vector<#(#n / #w) x i#w> to vector<1 x i#n>
  %r = vector.extract %joined[0] : i#n from vector<1 x i#n>
  return %r : i#n
}
