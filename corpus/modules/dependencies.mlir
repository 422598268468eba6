// A proof depends on the globals that the function names.
// EXPECT: g unsupported "initial_value"
// EXPECT: f unsupported "depends on @g"
// EXPECT: other proved
// CHANGE: dense<1> => dense<2>
"memref.global"() <{constant, initial_value = dense<1> : tensor<i32>, sym_name = "g", sym_visibility = "private", type = memref<i32>}> : () -> ()
func.func @f() -> i32 {
  %m = "memref.get_global"() <{name = @g}> : () -> memref<i32>
  %v = "memref.load"(%m) : (memref<i32>) -> i32
  return %v : i32
}
func.func @other() { return }

// -----
// It depends on them through callees, aliases and other globals.
// EXPECT: value unsupported
// EXPECT: helper unsupported through=f
// EXPECT: f unsupported "depends on @value"
// CHANGE: 41 => 42
#link = #toy.link<@pointer>
"toy.global"() {sym_name = "value", sym_visibility = "private", value = 41} : () -> ()
"toy.global"() ({ "toy.address"() {of = @value} : () -> () }) {sym_name = "pointer"} : () -> ()
func.func private @helper() { "toy.use"() {what = #toy.outer<[#link]>} : () -> ()  return }
func.func @f() { call @helper() : () -> ()  return }

// -----
// The same holds for a function that changed.
// EXPECT: g unsupported
// EXPECT: f unsupported "depends on @g"
// CHANGE: 41 => 42
// CHANGE: %x, %y : i8 => %y, %x : i8
"toy.global"() {sym_name = "g", value = 41} : () -> ()
func.func @f(%x: i8) -> i8 {
  %y = "toy.read"() {from = @g} : () -> i8
  %r = arith.addi %x, %y : i8
  return %r : i8
}

// -----
// An initialiser that is proved does not stand in the way.
// EXPECT: g proved
// EXPECT: f proved
// CHANGE: arith.addi %one, %one => arith.constant 2
"toy.global"() ({
  %one = arith.constant 1 : i8
  %two = arith.addi %one, %one : i8
  "toy.yield"(%two) : (i8) -> ()
}) {sym_name = "g"} : () -> ()
func.func @f() { "toy.use"() {what = @g} : () -> ()  return }

// -----
// EXPECT: g unknown
// EXPECT: f unknown "depends on @g"
// CHANGE: arith.constant 1 => arith.constant 2
"toy.global"() ({ %one = arith.constant 1 : i8  "toy.yield"(%one) : (i8) -> () }) {sym_name = "g"} : () -> ()
func.func @f() { "toy.use"() {what = @g} : () -> ()  return }

// -----
// A type may name a symbol.
// EXPECT: s unsupported
// EXPECT: f unsupported "depends on @s"
// CHANGE: [i8, i16] => [i16, i8]
"toy.struct"() {sym_name = "s", fields = [i8, i16]} : () -> ()
func.func @f(%s: !toy.struct<@s>) -> !toy.struct<@s> { return %s : !toy.struct<@s> }

// -----
// A new symbol may hide an outer one.
// EXPECT: m::f unsupported "depends on"
"toy.global"() {sym_name = "g", sym_visibility = "private", value = 1} : () -> ()
module @m { func.func @f() { "toy.use"() {what = @g} : () -> ()  return } }
// AFTER
"toy.global"() {sym_name = "g", sym_visibility = "private", value = 1} : () -> ()
module @m {
  "toy.global"() {sym_name = "g", sym_visibility = "private", value = 2} : () -> ()
  func.func @f() { "toy.use"() {what = @g} : () -> ()  return }
}

// -----
// To name a module is to name all that it holds.
// EXPECT: m::kernel refuted
// EXPECT: f unsupported "depends on @m"
// CHANGE: arith.constant 1 => arith.constant 2
module @m { func.func @kernel() -> i8 { %r = arith.constant 1 : i8  return %r : i8 } }
func.func @f() { "toy.load"() {module = @m} : () -> ()  return }

// -----
// A private global may not go while top-level code names it.
// EXPECT: g unsupported "missing"
// EXPECT: f proved
// CHANGE: "toy.global"() {sym_name = "g", sym_visibility = "private"} : () -> () =>
"toy.global"() {sym_name = "g", sym_visibility = "private"} : () -> ()
"toy.constructors"() {list = [@g]} : () -> ()
func.func @f() { return }

// -----
// A resource inside an attribute of an unknown dialect.
// EXPECT: f unsupported "resource `w`"
// EXPECT: other proved
// EXPECT: <module> unsupported "resource `w`"
// CHANGE: 0x0400000001 => 0x0400000002
func.func @f() -> tensor<1xi32> {
  %r = "toy.const"() {value = #toy.weights<dense_resource<w> : tensor<1xi32>>} : () -> tensor<1xi32>
  return %r : tensor<1xi32>
}
func.func @other() { "toy.op"() {value = #toy.weights<wide>} : () -> ()  return }
{-# dialect_resources: { builtin: { w: "0x0400000001000000" } } #-}

// -----
// A resource of another dialect, which is lost.
// EXPECT: g unsupported "resource `blob1`"
// EXPECT: f unsupported "resource `blob1`"
// CHANGE: blob1: "0x0800000001" =>
"toy.global"() {sym_name = "g", value = #test.elements<blob1>} : () -> ()
func.func @f() { "toy.use"() {what = @g} : () -> ()  return }
{-# dialect_resources: { test: { blob1: "0x0800000001" } } #-}

// -----
// An unused resource may go.
// EXPECT: f proved
// CHANGE: w: "0x010000000507" =>
func.func @f() { return }
{-# dialect_resources: { builtin: { w: "0x010000000507" } } #-}

// -----
// A blob is a constant like any other.
// EXPECT: f proved
// CHANGE: dense_resource<w> => dense<[5, 7]>
func.func @f(%x: tensor<2xi8>) -> tensor<2xi8> {
  %w = arith.constant dense_resource<w> : tensor<2xi8>
  %r = arith.addi %x, %w : tensor<2xi8>
  return %r : tensor<2xi8>
}
{-# dialect_resources: { builtin: { w: "0x010000000507" } } #-}

// -----
// A section in a comment does not count.
// EXPECT: f refuted before=1.0 after=2.0
// EXPECT: <module> unsupported
func.func @f() -> tensor<1xf32> { %w = arith.constant dense_resource<w> : tensor<1xf32>  return %w : tensor<1xf32> }
{-# dialect_resources: { builtin: { w: "0x040000000000803F" } } #-}
// {-# dialect_resources: { builtin: { w: "0x0400000000000040" } } #-}
// AFTER
func.func @f() -> tensor<1xf32> { %w = arith.constant dense_resource<w> : tensor<1xf32>  return %w : tensor<1xf32> }
{-# dialect_resources: { builtin: { w: "0x0400000000000040" } } #-}

// -----
// An unchanged function is proved whatever is in it.
// EXPECT: f proved method=identity
func.func @f(%x: tensor<2xi8>) -> tensor<2xi8> {
  %w = arith.constant dense_resource<elided> : tensor<2xi8>
  %r = arith.addi %x, %w {from_a_later_release} : tensor<2xi8>
  return %r : tensor<2xi8>
}
