// A changed interface is unsupported.
// EXPECT: f unsupported "signature"
// EXPECT: g unsupported "argument or result"
// CHANGE: %x: i8 => %x: i16
// CHANGE: %y: i8 => %y: i8 {llvm.noundef}
func.func @f(%x: i8) { return }
func.func @g(%y: i8) { return }

// -----
// So is a change to the function's own attributes, unless it is a hint.
// EXPECT: gains unsupported "passthrough"
// EXPECT: loses unsupported "llvm.linkage"
// EXPECT: hidden unsupported "visibility"
// EXPECT: hinted proved
func.func @gains() { return }
func.func @loses() attributes {llvm.linkage = #llvm.linkage<weak>} { return }
func.func @hidden() { return }
func.func @hinted() attributes {no_inline} { return }
// AFTER
func.func @gains() attributes {passthrough = ["noreturn"]} { return }
func.func @loses() { return }
func.func private @hidden() { return }
func.func @hinted() attributes {llvm.emit_c_interface} { return }

// -----
// A callee with a body may lose attributes, but not gain them.
// EXPECT: f unsupported "arg_attrs"
// EXPECT: gains unsupported through=f
// EXPECT: g unsupported "res_attrs"
// EXPECT: result unsupported through=g
// EXPECT: h proved
// EXPECT: loses proved through=h
// EXPECT: k unsupported "llvm.readnone"
// EXPECT: pure unsupported through=k
// CHANGE: @gains(%x: i8) => @gains(%x: i8 {toy.even})
// CHANGE: @result(%x: i8) -> i8 => @result(%x: i8) -> (i8 {llvm.noundef})
// CHANGE: {llvm.signext} =>
// CHANGE: @pure() { => @pure() attributes {llvm.readnone} {
func.func @f(%x: i8) { call @gains(%x) : (i8) -> ()  return }
func.func private @gains(%x: i8) { return }
func.func @g(%x: i8) { %r = call @result(%x) : (i8) -> i8  return }
func.func private @result(%x: i8) -> i8 { return %x : i8 }
func.func @h(%x: i8) { call @loses(%x) : (i8) -> ()  return }
func.func private @loses(%x: i8 {llvm.signext}) { return }
func.func @k() { call @pure() : () -> ()  return }
func.func private @pure() { return }

// -----
// A declaration may do neither, whether it is called or only named.
// EXPECT: gains unsupported "arg_attrs"
// EXPECT: loses unsupported "arg_attrs"
// EXPECT: f unsupported "depends on @gains"
// EXPECT: g unsupported "depends on @loses"
// CHANGE: {llvm.noundef} =>
// CHANGE: private @gains(i8) => private @gains(i8 {llvm.noundef})
func.func private @gains(i8)
func.func private @loses(i8 {llvm.noundef})
func.func @f(%x: i8) { call @gains(%x) : (i8) -> ()  return }
func.func @g() -> ((i8) -> ()) { %g = constant @loses : (i8) -> ()  return %g : (i8) -> () }

// -----
// A call may not gain one.
// EXPECT: f unknown
// EXPECT: g unknown "promises"
// EXPECT: defined unknown through=g
// CHANGE: @declared(%x) : => @declared(%x) {arg_attrs = [{llvm.noundef}]} :
// CHANGE: @defined(%x) : => @defined(%x) {res_attrs = [{toy.even}]} :
func.func private @declared(i8)
func.func @f(%x: i8) { call @declared(%x) : (i8) -> ()  return }
func.func @g(%x: i8) { %r = call @defined(%x) : (i8) -> i8  return }
func.func private @defined(%x: i8) -> i8 { return %x : i8 }

// -----
// A promise that stays still bears on the values that pass it.
// EXPECT: f unknown "llvm.noundef"
// EXPECT: g unknown through=f
// EXPECT: same proved
// EXPECT: h proved through=same
// CHANGE: @g(%zero) => @g(%x)
func.func @f(%x: i8) { %zero = arith.constant 0 : i8  call @g(%zero) : (i8) -> ()  return }
func.func private @g(%x: i8 {llvm.noundef}) { return }
func.func @same(%x: i8) { call @h(%x) {arg_attrs = [{llvm.noundef}]} : (i8) -> ()  return }
func.func private @h(%x: i8 {llvm.noundef}) { return }

// -----
// The two differ only where before breaks a promise.
// EXPECT: f unknown "llvm.range"
// EXPECT: g unknown through=f
// CHANGE: return %x : i8 => %zero = arith.constant 0 : i8  return %zero : i8
func.func @f(%x: i8) -> i8 { %r = call @g(%x) : (i8) -> i8  return %r : i8 }
func.func private @g(%x: i8 {llvm.range = #llvm.constant_range<i8, 0, 1>}) -> i8 { return %x : i8 }

// -----
// A declaration's attribute may say that two calls agree. One that only asks for a wrapper does not.
// EXPECT: f unknown "toy.pure"
// EXPECT: g refuted
// CHANGE: arith.subi %a, %b => arith.subi %a, %a
func.func private @pure() -> i8 attributes {toy.pure}
func.func private @plain() -> i8 attributes {llvm.emit_c_interface}
func.func @f() -> i8 {
  %a = call @pure() : () -> i8
  %b = call @pure() : () -> i8
  %r = arith.subi %a, %b : i8
  return %r : i8
}
func.func @g() -> i8 {
  %a = call @plain() : () -> i8
  %b = call @plain() : () -> i8
  %r = arith.subi %a, %b : i8
  return %r : i8
}

// -----
// Nothing runs after a call that does not return.
// EXPECT: f proved
// EXPECT: g proved
// EXPECT: h refuted ub
// CHANGE: ()  return => ()  ub.unreachable
func.func private @abort() attributes {passthrough = ["noreturn"]}
func.func private @exit() attributes {llvm.noreturn}
func.func private @returns()
func.func @f() { call @abort() : () -> ()  return }
func.func @g() { call @exit() : () -> ()  return }
func.func @h() { call @returns() : () -> ()  return }

// -----
// The other paths are checked as usual.
// EXPECT: f refuted value
// CHANGE: arith.addi => arith.subi
func.func private @abort() attributes {passthrough = ["noreturn"]}
func.func @f(%bad: i1, %x: i8) -> i8 {
  scf.if %bad { func.call @abort() : () -> () }
  %r = arith.addi %x, %x : i8
  return %r : i8
}

// -----
// A declaration may not become one that does not return.
// EXPECT: log unsupported "passthrough"
// EXPECT: f unknown
// CHANGE: private @log() => private @log() attributes {passthrough = ["noreturn"]}
// CHANGE: ()  return => ()  ub.unreachable
func.func private @log()
func.func @f() { call @log() : () -> ()  return }

// -----
// The linker may replace a weak function, but an `_odr` one only by its like.
// EXPECT: hook proved
// EXPECT: odr proved
// EXPECT: f unknown "no longer runs"
// EXPECT: g proved
// CHANGE: call @hook() : () -> i32 => arith.constant 1 : i32
// CHANGE: call @odr() : () -> i32 => arith.constant 1 : i32
func.func @hook() -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} { %c = arith.constant 1 : i32  return %c : i32 }
func.func @odr() -> i32 attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} { %c = arith.constant 1 : i32  return %c : i32 }
func.func @f() -> i32 { %r = call @hook() : () -> i32  return %r : i32 }
func.func @g() -> i32 { %r = call @odr() : () -> i32  return %r : i32 }

// -----
// Its own body is checked on all arguments, and its callers depend on that.
// EXPECT: hook refuted
// EXPECT: f unknown "depends on @hook"
// CHANGE: return %x => %one = arith.constant 1 : i8  return %one
func.func private @hook(%x: i8) -> i8 attributes {llvm.linkage = #llvm.linkage<linkonce>} { return %x : i8 }
func.func @f() -> i8 { %c = arith.constant 1 : i8  %r = call @hook(%c) : (i8) -> i8  return %r : i8 }
