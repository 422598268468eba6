// A symbol with regions gets a verdict if it changed.
// EXPECT: red unknown
// EXPECT: f proved
// CHANGE: %s, %c70 overflow<nsw> => %x, %wrapped overflow<nsw>
"omp.declare_reduction"() <{sym_name = "red", type = i8}> ({
^init(%a: i8):
  "omp.yield"(%a) : (i8) -> ()
}, {
^combiner(%x: i8, %y: i8):
  %c90 = arith.constant 90 : i8
  %c70 = arith.constant 70 : i8
  %wrapped = arith.constant -96 : i8
  %s = arith.addi %x, %c90 : i8
  %r = arith.addi %s, %c70 overflow<nsw> : i8
  "omp.yield"(%r) : (i8) -> ()
}) : () -> ()
func.func @f() { return }

// -----
// EXPECT: m unknown "comb.xor"
// EXPECT: f proved
// CHANGE: comb.add => comb.xor
"hw.module"() <{module_type = !hw.modty<input a : i8, input b : i8, output o : i8>, sym_name = "m"}> ({
^entry(%a: i8, %b: i8):
  %r = "comb.add"(%a, %b) : (i8, i8) -> i8
  "hw.output"(%r) : (i8) -> ()
}) : () -> ()
func.func @f() { return }

// -----
// Its arithmetic can be proved.
// EXPECT: m proved
// CHANGE: addi %a, %b => addi %b, %a
"hw.module"() <{sym_name = "m"}> ({
^entry(%a: i8, %b: i8):
  %r = arith.addi %a, %b : i8
  "hw.output"(%r) : (i8) -> ()
}) : () -> ()

// -----
// A file with no function is still checked.
// EXPECT: m proved method=identity
"hw.module"() <{sym_name = "m"}> ({ "hw.output"() : () -> () }) : () -> ()

// -----
// EXPECT: <module> unknown
// CHANGE: arith.addi => arith.subi
%x = "test.op"() : () -> i8
%c = arith.constant 1 : i8
%r = arith.addi %x, %c : i8
"test.op"(%r) : (i8) -> ()

// -----
// Top-level code may call functions.
// EXPECT: double proved
// EXPECT: <module> proved
// CHANGE: func.call @double(%x) : (i8) -> i8 => arith.addi %x, %x : i8
%x = "test.op"() : () -> i8
func.func @double(%a: i8) -> i8 { %b = arith.addi %a, %a : i8  return %b : i8 }
%r = func.call @double(%x) : (i8) -> i8
"test.op"(%r) : (i8) -> ()

// -----
// An op that is added or removed counts, in a nested module too.
// EXPECT: f proved
// EXPECT: m unknown "no longer runs"
// EXPECT: <module> unknown "now runs"
func.func @f() { return }
module @m { "toy.pragma"() : () -> () }
// AFTER
func.func @f() { return }
module @m {}
"toy.pragma"() : () -> ()

// -----
// So do the attributes of a module.
// EXPECT: m::f proved
// EXPECT: m unsupported "toy.fast"
// EXPECT: <module> unsupported "llvm.target_triple"
// CHANGE: x86_64 => aarch64
// CHANGE: @m { => @m attributes {toy.fast} {
module attributes {llvm.target_triple = "x86_64"} { module @m { func.func @f() { return } } }

// -----
// A symbol that uses a top-level value is part of the top-level code.
// EXPECT: <module> unknown
// CHANGE: arith.constant 1 => arith.constant 2
%c = arith.constant 1 : i8
"toy.func"() ({ "toy.return"(%c) : (i8) -> () }) {function_type = () -> i8, sym_name = "f"} : () -> ()

// -----
// A public symbol may not go, and nothing vouches for a new one unless a checked function calls it.
// EXPECT: old unsupported "missing"
// EXPECT: f proved
// EXPECT: new unsupported "only the transformed"
// EXPECT: extra unsupported "only the transformed"
"toy.global"() {sym_name = "old"} : () -> ()
func.func @f(%x: i8) -> i8 { return %x : i8 }
// AFTER
"toy.global"() {sym_name = "new"} : () -> ()
func.func @f(%x: i8) -> i8 { %r = call @outlined(%x) : (i8) -> i8  return %r : i8 }
func.func @outlined(%x: i8) -> i8 { return %x : i8 }
func.func @extra() { call @extra() : () -> ()  return }
func.func private @unused()

// -----
// Functions in nested modules are paired by their place.
// EXPECT: f proved
// EXPECT: f refuted
// EXPECT: inner::f proved
module { func.func @f() -> i8 { %r = arith.constant 1 : i8  return %r : i8 } }
module { func.func @f() -> i8 { %r = arith.constant 2 : i8  return %r : i8 } }
module @inner { func.func @f() -> i8 { %r = arith.constant 3 : i8  return %r : i8 } }
// AFTER
module @inner { func.func @f() -> i8 { %r = arith.constant 3 : i8  return %r : i8 } }
module { func.func @f() -> i8 { %r = arith.constant 1 : i8  return %r : i8 } }
module { func.func @f() -> i8 { %r = arith.constant 9 : i8  return %r : i8 } }

// -----
// Other ops do not shift those places, and nor does an empty module that goes.
// EXPECT: f proved
// EXPECT: f proved
// EXPECT: <module> proved
// CHANGE: %t = arith.constant true  scf.if %t {}  module {} =>
%t = arith.constant true  scf.if %t {}  module {}
module { func.func @f() -> i32 { %c = arith.constant 1 : i32  return %c : i32 } }
module { func.func @f() -> i32 { %c = arith.constant 2 : i32  return %c : i32 } }

// -----
// A function in an unknown op is checked, and must stay where it is.
// EXPECT: f refuted
// EXPECT: <module> unsupported "moved"
"toy.host"() ({ func.func @f() -> i8 { %r = arith.constant 1 : i8  return %r : i8 } }) : () -> ()
"toy.device"() ({ ^empty: }) : () -> ()
// AFTER
"toy.host"() ({ ^empty: }) : () -> ()
"toy.device"() ({ func.func @f() -> i8 { %r = arith.constant 2 : i8  return %r : i8 } }) : () -> ()

// -----
// An unknown op may care for the order of its symbols.
// EXPECT: c::f proved
// EXPECT: c unsupported "moved"
// CHANGE: "a" => "swap"
// CHANGE: "b" => "a"
// CHANGE: "swap" => "b"
"toy.class"() ({
  "toy.field"() {sym_name = "a"} : () -> ()
  "toy.field"() {sym_name = "b"} : () -> ()
  func.func @f() { return }
}) {sym_name = "c"} : () -> ()
