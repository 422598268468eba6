// What the ops of HEIR's mod_arith dialect mean.

// An integer modulo #q, which is stored in #w bits. Inside a function it is an i#w.
!Zq = !mod_arith.int<#q : i#w>
!Wide = i#(2 * #w)

// The invariant: arguments and results are residues below the modulus.
func.func @residue(%x: i#w) -> i1 attributes {represents = !Zq} {
  %q = arith.constant #q : i#w
  %is_reduced = arith.cmpi ult, %x, %q : i#w
  return %is_reduced : i1
}

// `encapsulate` may make any integer a value of the type, so the arithmetic ops must ask for
// residues. They are pure, so what they give for anything else is poison and not UB.
func.func private @operand(%x: i#w) -> !Wide {
  %is_reduced = func.call @residue(%x) : (i#w) -> i1
  %residue = "foldcheck.require"(%is_reduced, %x) : (i1, i#w) -> i#w
  %wide = arith.extui %residue : i#w to !Wide
  return %wide : !Wide
}

func.func private @modulo(%x: !Wide) -> i#w {
  %q = arith.constant #q : !Wide
  %remainder = arith.remui %x, %q : !Wide
  %r = arith.trunci %remainder : !Wide to i#w
  return %r : i#w
}

// The sum of two numbers up to the modulus, of which one is below it. Proofs are quicker with no
// division.
func.func private @sum(%x: !Wide, %y: !Wide) -> i#w {
  %q = arith.constant #q : !Wide
  %sum = arith.addi %x, %y : !Wide
  %less = arith.subi %sum, %q : !Wide
  %is_reduced = arith.cmpi ult, %sum, %q : !Wide
  %residue = arith.select %is_reduced, %sum, %less : !Wide
  %r = arith.trunci %residue : !Wide to i#w
  return %r : i#w
}

// The folder reads a negative value as unsigned and the lowering as signed, so it has no meaning here.
func.func @"mod_arith.constant"(%value: i#w) -> !Zq attributes {elementwise} {
  %zero = arith.constant 0 : i#w
  %is_natural = arith.cmpi sge, %value, %zero : i#w
  %natural = "foldcheck.require"(%is_natural, %value) : (i1, i#w) -> i#w
  %q = arith.constant #q : i#w
  %r = arith.remui %natural, %q : i#w
  return %r : i#w
}

func.func @"mod_arith.add"(%a: !Zq, %b: !Zq) -> !Zq attributes {elementwise} {
  %x = func.call @operand(%a) : (i#w) -> !Wide
  %y = func.call @operand(%b) : (i#w) -> !Wide
  %r = func.call @sum(%x, %y) : (!Wide, !Wide) -> i#w
  return %r : i#w
}

func.func @"mod_arith.sub"(%a: !Zq, %b: !Zq) -> !Zq attributes {elementwise} {
  %x = func.call @operand(%a) : (i#w) -> !Wide
  %y = func.call @operand(%b) : (i#w) -> !Wide
  %q = arith.constant #q : !Wide
  %negated = arith.subi %q, %y : !Wide
  %r = func.call @sum(%x, %negated) : (!Wide, !Wide) -> i#w
  return %r : i#w
}

func.func @"mod_arith.mul"(%a: !Zq, %b: !Zq) -> !Zq attributes {elementwise} {
  %x = func.call @operand(%a) : (i#w) -> !Wide
  %y = func.call @operand(%b) : (i#w) -> !Wide
  %product = arith.muli %x, %y : !Wide
  %r = func.call @modulo(%product) : (!Wide) -> i#w
  return %r : i#w
}

// Other ops of the dialect take the type itself, and a cast goes there and back.
func.func @"mod_arith.mac"(%a: !Zq, %b: !Zq, %c: !Zq) -> !Zq attributes {elementwise} {
  %x = builtin.unrealized_conversion_cast %a : i#w to !Zq
  %y = builtin.unrealized_conversion_cast %b : i#w to !Zq
  %z = builtin.unrealized_conversion_cast %c : i#w to !Zq
  %product = "mod_arith.mul"(%x, %y) : (!Zq, !Zq) -> !Zq
  %sum = "mod_arith.add"(%product, %z) : (!Zq, !Zq) -> !Zq
  %r = builtin.unrealized_conversion_cast %sum : !Zq to i#w
  return %r : i#w
}

func.func @"mod_arith.encapsulate"(%x: i#w) -> !Zq attributes {elementwise} {
  return %x : i#w
}

// The operand is any signed integer.
func.func @"mod_arith.reduce"(%x: !Zq) -> !Zq attributes {elementwise} {
  %zero = arith.constant 0 : i#w
  %q = arith.constant #q : i#w
  %remainder = arith.remsi %x, %q : i#w
  %raised = arith.addi %remainder, %q : i#w
  %is_negative = arith.cmpi slt, %remainder, %zero : i#w
  %r = arith.select %is_negative, %raised, %remainder : i#w
  return %r : i#w
}

// `lift standard`.
func.func @"mod_arith.lift"(%x: !Zq) -> i#w attributes {elementwise, matches = {lift_type = 0 : i32}} {
  %r = func.call @"mod_arith.reduce"(%x) : (i#w) -> i#w
  return %r : i#w
}

// `lift centered` gives a number from -q/2 up to, but not including, q/2.
func.func @"mod_arith.lift"(%x: !Zq) -> i#w attributes {elementwise, matches = {lift_type = 1 : i32}} {
  %residue = func.call @"mod_arith.reduce"(%x) : (i#w) -> i#w
  %q = arith.constant #q : i#w
  %half = arith.constant #((#q + 1) / 2) : i#w
  %is_low = arith.cmpi ult, %residue, %half : i#w
  %lowered = arith.subi %residue, %q : i#w
  %r = arith.select %is_low, %residue, %lowered : i#w
  return %r : i#w
}

func.func @"mod_arith.subifge"(%x: i#w, %y: i#w) -> i#w attributes {elementwise} {
  %is_less = arith.cmpi ult, %x, %y : i#w
  %difference = arith.subi %x, %y : i#w
  %r = arith.select %is_less, %x, %difference : i#w
  return %r : i#w
}
