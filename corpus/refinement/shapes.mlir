// Dynamic and scalable shapes are proved at one arbitrary index.
// ALSO WITH: --engine smt

// Elementwise ops are checked.
// EXPECT: proved
func.func @src_dynamic(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  %s = arith.addi %a, %b : tensor<?xi8>
  %r = arith.subi %s, %b : tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @tgt_dynamic(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  return %a : tensor<?xi8>
}

// Elementwise ops are checked.
// EXPECT: proved
func.func @src_scalable(%a: vector<[4]xi8>, %b: vector<[4]xi8>) -> vector<[4]xi8> {
  %s = arith.addi %a, %b : vector<[4]xi8>
  %r = arith.subi %s, %b : vector<[4]xi8>
  return %r : vector<[4]xi8>
}
func.func @tgt_scalable(%a: vector<[4]xi8>, %b: vector<[4]xi8>) -> vector<[4]xi8> {
  return %a : vector<[4]xi8>
}

// Elementwise ops are checked.
// EXPECT: proved
func.func @src_huge(%a: tensor<100000x100000xi8>, %b: tensor<100000x100000xi8>) -> tensor<100000x100000xi8> {
  %s = arith.addi %a, %b : tensor<100000x100000xi8>
  %r = arith.subi %s, %b : tensor<100000x100000xi8>
  return %r : tensor<100000x100000xi8>
}
func.func @tgt_huge(%a: tensor<100000x100000xi8>, %b: tensor<100000x100000xi8>) -> tensor<100000x100000xi8> {
  return %a : tensor<100000x100000xi8>
}

// They can be refuted too.
// EXPECT: refuted value
func.func @src_wrong(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  %s = arith.addi %a, %b : tensor<?xi8>
  return %s : tensor<?xi8>
}
func.func @tgt_wrong(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  return %a : tensor<?xi8>
}

// The two arguments need not have one shape.
// EXPECT: refuted ub
func.func @src_other_shape(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  return %a : tensor<?xi8>
}
func.func @tgt_other_shape(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  %s = arith.addi %a, %b : tensor<?xi8>
  return %a : tensor<?xi8>
}

// With no elements there is no division by zero.
// EXPECT: refuted value
func.func @src_empty(%a: tensor<?xi8>, %x: i8, %y: i8) -> i8 {
  %z = arith.xori %a, %a : tensor<?xi8>
  %q = arith.divui %a, %z : tensor<?xi8>
  return %x : i8
}
func.func @tgt_empty(%a: tensor<?xi8>, %x: i8, %y: i8) -> i8 {
  return %y : i8
}

// One choice may not become one for each element, though one lane stands for them all.
// EXPECT: tested
func.func @src_elements(%a: f16, %b: f16) -> vector<[2]xf16> {
  %m = arith.maxnumf %a, %b : f16
  %r = vector.broadcast %m : f16 to vector<[2]xf16>
  return %r : vector<[2]xf16>
}
func.func @tgt_elements(%a: f16, %b: f16) -> vector<[2]xf16> {
  %x = vector.broadcast %a : f16 to vector<[2]xf16>
  %y = vector.broadcast %b : f16 to vector<[2]xf16>
  %r = arith.maxnumf %x, %y : vector<[2]xf16>
  return %r : vector<[2]xf16>
}

// With no element to differ in, there is no counterexample.
// EXPECT: proved
func.func @src_never_an_element(%a: tensor<0x?xi8>) -> tensor<0x?xi8> {
  %r = arith.addi %a, %a : tensor<0x?xi8>
  return %r : tensor<0x?xi8>
}
func.func @tgt_never_an_element(%a: tensor<0x?xi8>) -> tensor<0x?xi8> {
  return %a : tensor<0x?xi8>
}

// Each of many inexact results finds its twin, though the two sides choose their NaNs apart.
// EXPECT: proved
func.func @src_many_sines(%a: vector<40xf32>, %b: vector<40xf32>) -> vector<40xf32> {
  %sum = arith.addf %a, %b : vector<40xf32>
  %r = math.sin %sum : vector<40xf32>
  return %r : vector<40xf32>
}
func.func @tgt_many_sines(%a: vector<40xf32>, %b: vector<40xf32>) -> vector<40xf32> {
  %sum = arith.addf %a, %b : vector<40xf32>
  %r = math.sin %sum : vector<40xf32>
  return %r : vector<40xf32>
}
