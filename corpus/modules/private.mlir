// A private function may be fitted to its callers.
// EXPECT: helper proved through=one
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }

// -----
// It takes the worst verdict of its callers.
// EXPECT: helper refuted through=open
// EXPECT: one proved
// EXPECT: open refuted
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }
func.func @open(%x: i8) -> i8 { %r = call @helper(%x) : (i8) -> i8  return %r : i8 }

// -----
// A public one must serve every caller.
// EXPECT: helper refuted
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }

// -----
// So must one that becomes public.
// EXPECT: helper refuted
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
// CHANGE: private =>
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }

// -----
// So must one that is listed in a table.
// EXPECT: helper refuted
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }
"toy.table"() {entries = [@helper]} : () -> ()

// -----
// So must one that an attribute of an unknown dialect names.
// EXPECT: g refuted
// EXPECT: f unknown "depends on @g"
// CHANGE: return %x : i32 => %k = arith.constant 1 : i32  return %k : i32
func.func private @g(%x: i32) -> i32 { return %x : i32 }
func.func @f() -> i32 {
  "toy.register"() {entry = #toy.entry<@g>} : () -> ()
  %c = arith.constant 1 : i32
  %r = call @g(%c) : (i32) -> i32
  return %r : i32
}

// -----
// The name may be quoted, and in a type.
// EXPECT: a b refuted
// EXPECT: f unknown "depends on @a b"
// CHANGE: return %x : i32 => %k = arith.constant 1 : i32  return %k : i32
func.func private @"a b"(%x: i32) -> i32 { return %x : i32 }
func.func @f(%t: tensor<2xi8, #toy.map<"x@y", @"a\20b">>) -> i32 {
  %c = arith.constant 1 : i32
  %r = call @"a b"(%c) : (i32) -> i32
  return %r : i32
}

// -----
// It may be in an attribute of the module.
// EXPECT: helper refuted
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
module attributes {toy.entry = @helper} {
  func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
  func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }
}

// -----
// It may come from another module.
// EXPECT: m::helper refuted
// EXPECT: m::one proved
// EXPECT: f unknown "depends on @m::helper"
// CHANGE: arith.addi %x, %x => arith.constant 2
module @m {
  func.func nested @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
  func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }
}
func.func @f() { "toy.register"() {entry = @m::@helper} : () -> ()  return }

// -----
// A namesake in another module does not make it escape.
// EXPECT: helper proved through=one
// EXPECT: one proved
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func @one() -> i8 { %x = arith.constant 1 : i8  %r = call @helper(%x) : (i8) -> i8  return %r : i8 }
module @m {
  func.func private @helper(i8) -> i8
  "toy.table"() {entries = [@helper]} : () -> ()
}

// -----
// An unknown op may be a call, whose arguments the pass knew.
// EXPECT: g unknown "may call it"
// EXPECT: f unknown "depends on @g"
// CHANGE: return %x : i32 => %k = arith.constant 1 : i32  return %k : i32
func.func private @g(%x: i32) -> i32 { return %x : i32 }
func.func @f() -> i32 {
  %c = arith.constant 1 : i32
  %r = "fir.call"(%c) {callee = @g} : (i32) -> i32
  return %r : i32
}

// -----
// The same goes for a call outside any function.
// EXPECT: helper unknown "may call it"
// CHANGE: arith.addi %x, %x => arith.constant 2
func.func private @helper(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
"toy.global"() ({ ^bb0(%x: i8): %r = func.call @helper(%x) : (i8) -> i8 }) : () -> ()

// -----
// A callee that is proved by itself serves an unknown call too, even in a cycle.
// EXPECT: g proved
// EXPECT: f proved
// CHANGE: arith.addi %x, %x => arith.muli %x, %two
func.func private @g(%x: i8) -> i8 {
  %two = arith.constant 2 : i8
  %y = arith.addi %x, %x : i8
  %r = "fir.call"(%y) {callee = @f} : (i8) -> i8
  return %r : i8
}
func.func @f(%y: i8) -> i8 { %r = "fir.call"(%y) {callee = @g} : (i8) -> i8  return %r : i8 }

// -----
// SCCP ignores a caller that is never called.
// EXPECT: g proved through=f
// EXPECT: dead proved "nothing calls it"
// EXPECT: f proved
// CHANGE: return %x : i32 => %k = arith.constant 1 : i32  return %k : i32
func.func private @g(%x: i32) -> i32 { return %x : i32 }
func.func private @dead(%x: i32) -> i32 { %r = call @g(%x) : (i32) -> i32  return %r : i32 }
func.func @f() -> i32 { %c = arith.constant 1 : i32  %r = call @g(%c) : (i32) -> i32  return %r : i32 }

// -----
// The dead caller's own code is still checked.
// EXPECT: g proved through=f
// EXPECT: dead unknown "nothing calls it"
// EXPECT: f proved
// CHANGE: return %x : i32 => %k = arith.constant 1 : i32  return %k : i32
// CHANGE: arith.addi => arith.subi
func.func private @g(%x: i32) -> i32 { return %x : i32 }
func.func private @dead(%x: i32) -> i32 {
  %r = call @g(%x) : (i32) -> i32
  %s = arith.addi %r, %x : i32
  return %s : i32
}
func.func @f() -> i32 { %c = arith.constant 1 : i32  %r = call @g(%c) : (i32) -> i32  return %r : i32 }

// -----
// Tests are often all private, so a fault in dead code is still a fault.
// EXPECT: g refuted through=dead
// EXPECT: dead refuted
// CHANGE: arith.addi => arith.subi
func.func private @g(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
func.func private @dead(%x: i8) -> i8 { %r = call @g(%x) : (i8) -> i8  return %r : i8 }

// -----
// Only an unused private function may go.
// EXPECT: unused proved "removed"
// EXPECT: entry unsupported "missing"
// EXPECT: hollowed unsupported "no body"
func.func private @unused() { return }
func.func @entry() { return }
func.func private @hollowed() { return }
// AFTER
func.func private @hollowed()

// -----
// EXPECT: g unsupported "missing"
// EXPECT: f unsupported "names @g"
// CHANGE: func.func private @g() { return } =>
func.func private @g() { return }
func.func @f() { "fir.call"() {callee = @g} : () -> ()  return }

// -----
// EXPECT: m::g unsupported "no body"
// EXPECT: m::f unsupported "depends on @m::g"
// CHANGE: { %c = arith.constant 1 : i32  return %c : i32 } =>
module @m {
  func.func private @g() -> i32 { %c = arith.constant 1 : i32  return %c : i32 }
  func.func @f() -> (() -> i32) { %p = func.constant @g : () -> i32  return %p : () -> i32 }
}
module @other {}

// -----
// Symbol DCE removes unused private declarations, globals and modules.
// EXPECT: f proved
// EXPECT: m::inner proved "removed"
func.func private @declared()
"memref.global"() <{sym_name = "g", sym_visibility = "private", type = memref<i32>}> : () -> ()
func.func @f() { return }
module @m attributes {sym_visibility = "private"} { func.func @inner() { return } }
// AFTER
func.func @f() { return }

// -----
// A recursive callee must be proved too.
// EXPECT: entry unknown
// EXPECT: count unknown through=entry
// CHANGE: %base = arith.constant 0 => %base = arith.constant 1
func.func @entry() -> i32 { %zero = arith.constant 0 : i32  %r = call @count(%zero) : (i32) -> i32  return %r : i32 }
func.func private @count(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %far = arith.constant 1000000 : i32
  %done = arith.cmpi eq, %n, %far : i32
  cf.cond_br %done, ^base, ^step
^base:
  %base = arith.constant 0 : i32
  return %base : i32
^step:
  %next = arith.addi %n, %one : i32
  %r = call @count(%next) : (i32) -> i32
  return %r : i32
}

// -----
// EXPECT: entry proved
// EXPECT: count proved through=entry
// CHANGE: arith.addi %n, %one => arith.addi %one, %n
func.func @entry(%n: i32) -> i32 { %r = call @count(%n) : (i32) -> i32  return %r : i32 }
func.func private @count(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %one : i32
  cf.cond_br %done, ^base, ^step
^base:
  return %one : i32
^step:
  %next = arith.addi %n, %one : i32
  %r = call @count(%next) : (i32) -> i32
  return %r : i32
}
