// ERROR: expected a type
"u.op"() : () -> i
// -----
// ERROR: exceeds the limit of 16777215 bits
"u.op"() : () -> i16777216
// -----
// ERROR: must be positive
"u.op"() : () -> vector<0xi8>
// -----
// ERROR: expected a type
"u.op"() : () -> vector<?xi8>
// -----
// ERROR: a vector cannot hold
"u.op"() : () -> vector<2xvector<2xi8>>
// -----
// ERROR: a tensor cannot hold
"u.op"() : () -> tensor<2xtensor<i8>>
// -----
// ERROR: a memref cannot hold
"u.op"() : () -> memref<2xtensor<i8>>
// -----
// ERROR: a complex cannot hold
"u.op"() : () -> complex<index>
// -----
// ERROR: expected `x`
"u.op"() : () -> tensor<2>
// -----
// ERROR: fits in 63 bits
"u.op"() : () -> tensor<9223372036854775808xi8>
// -----
// ERROR: expected `>`
"u.op"() : () -> tensor<*xi8, "e">
// -----
// ERROR: for a memref of rank 2
"u.op"() : () -> memref<2xi8, strided<[1, 1]>>
// -----
// ERROR: must come last
"u.op"() : () -> memref<2xi8, 1, strided<[1]>>
// -----
// ERROR: neither a layout
"u.op"() : () -> memref<2xi8, 1.0>
// -----
// ERROR: `!missing` is not defined
"u.op"() : () -> !missing
// -----
// ERROR: matches nothing
"u.op"() : () -> !u.t<(>)
// -----
// ERROR: defined twice
!a = i1
!a = i1
// -----
// ERROR: cannot be an alias
#a.b = 1
// -----
// ERROR: out of range for `i8`
"u.op"() {a = 256 : i8} : () -> ()
// -----
// ERROR: out of range for `i8`
"u.op"() {a = -129 : i8} : () -> ()
// -----
// ERROR: out of range for `si8`
"u.op"() {a = 128 : si8} : () -> ()
// -----
// ERROR: out of range for `ui8`
"u.op"() {a = -1 : ui8} : () -> ()
// -----
// ERROR: out of range for `i64`
"u.op"() {a = -0} : () -> ()
// -----
// ERROR: out of range for `index`
"u.op"() {a = 9223372036854775808 : index} : () -> ()
// -----
// ERROR: out of range for `i0`
"u.op"() {a = 1 : i0} : () -> ()
// -----
// ERROR: add a decimal point
"u.op"() {a = 1 : f32} : () -> ()
// -----
// ERROR: cannot have the type `i32`
"u.op"() {a = 1.0 : i32} : () -> ()
// -----
// ERROR: too many bits
"u.op"() {a = 0x10000 : f16} : () -> ()
// -----
// ERROR: minus sign
"u.op"() {a = -0x1 : f16} : () -> ()
// -----
// ERROR: cannot have the type
"u.op"() {a = 1 : vector<2xi8>} : () -> ()
// -----
// ERROR: unknown escape
"u.op"() {a = "\q"} : () -> ()
// -----
// ERROR: no closing quote
"u.op"() {a = "open} : () -> ()
// -----
// ERROR: given twice
"u.op"() {a = 1, a = 2} : () -> ()
// -----
// ERROR: cannot be empty
"u.op"() {a = {"" = 1}} : () -> ()
// -----
// ERROR: do not have the shape
"u.op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()
// -----
// ERROR: do not have the shape
"u.op"() {a = dense<> : tensor<3xi8>} : () -> ()
// -----
// ERROR: differs in shape
"u.op"() {a = dense<[[1], [2, 3]]> : tensor<2x2xi8>} : () -> ()
// -----
// ERROR: static shape
"u.op"() {a = dense<1> : tensor<?xi8>} : () -> ()
// -----
// ERROR: need a vector, tensor
"u.op"() {a = dense<1> : i8} : () -> ()
// -----
// ERROR: cannot have the type `i8`
"u.op"() {a = dense<true> : tensor<2xi8>} : () -> ()
// -----
// ERROR: are not the size
"u.op"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()
// -----
// ERROR: pairs of hexadecimal
"u.op"() {a = dense<"0x1"> : tensor<2xi8>} : () -> ()
// -----
// ERROR: outside the shape
"u.op"() {a = sparse<[[2]], 1> : tensor<2xi8>} : () -> ()
// -----
// ERROR: 2 coordinates
"u.op"() {a = sparse<[[0]], 1> : tensor<2x2xi8>} : () -> ()
// -----
// ERROR: whole bytes
"u.op"() {a = array<i3: 1>} : () -> ()
// -----
// ERROR: not affine
"u.op"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()
// -----
// ERROR: not affine
"u.op"() {a = affine_map<(i, j) -> (i mod j)>} : () -> ()
// -----
// ERROR: declared twice
"u.op"() {a = affine_map<(i)[i] -> ()>} : () -> ()
// -----
// ERROR: a dimension, symbol or constant
"u.op"() {a = affine_map<(i) -> (k)>} : () -> ()
// -----
// ERROR: something else before
"u.op"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()
// -----
// ERROR: is not one of
"u.op"() {a = #arith.overflow<wrap>} : () -> ()
// -----
// ERROR: never defined as a location
"u.op"() : () -> () loc(#nowhere)
// -----
// ERROR: four bytes of alignment
{-# dialect_resources: {builtin: {k: "0x01"}} #-}
// -----
// ERROR: `%y` is not defined
func.func @f(%x: i8) {
  "u.op"(%y) : (i8) -> ()
}
// -----
// ERROR: `%x` is defined twice
func.func @f(%x: i8) {
  %x = "u.op"() : () -> i8
}
// -----
// ERROR: used as `i16`, but its type is `i8`
func.func @f(%x: i8) {
  %y = arith.addi %x, %x : i16
  return
}
// -----
// ERROR: used as `i16`, but its type is `i8`
"u.op"(%y) : (i16) -> ()
%y = "u.op"() : () -> i8
// -----
// ERROR: no result #1
func.func @f(%x: i8) {
  "u.op"(%x#1) : (i8) -> ()
}
// -----
// ERROR: 1 results, but 2 are named
%a:2 = "u.op"() : () -> i8
// -----
// ERROR: 1 operands but 0 types
func.func @f(%x: i8) {
  "u.op"(%x) : () -> ()
}
// -----
// ERROR: `%inner` is not defined
"u.op"() ({
  %inner = "u.op"() : () -> i8
}) : () -> ()
"u.op"(%inner) : (i8) -> ()
// -----
// ERROR: `%outer` is not defined
%outer = "u.op"() : () -> i8
func.func @f(%x: i8) {
  "u.op"(%outer) : (i8) -> ()
}
// -----
// ERROR: `^gone` is not defined
func.func @f(%x: i8) {
  "u.br"()[^gone] : () -> ()
}
// -----
// ERROR: `^a` is defined twice
func.func @f(%x: i8) {
  return
^a:
  return
^a:
  return
}
// -----
// ERROR: cannot have a label
func.func @f(%x: i8) {
^entry:
  return
}
// -----
// ERROR: cannot be empty
func.func @f() {}
// -----
// ERROR: custom form of `u.op` is not known
u.op
// -----
// ERROR: custom form of `return` is not known
return
// -----
// ERROR: takes 2 operands, not 1
func.func @f(%x: i8) {
  %y = arith.addi %x : i8
  return
}
// -----
// ERROR: does not dominate
func.func @f(%x: i8) {
  %a = arith.addi %b, %x : i8
  %b = arith.addi %x, %x : i8
  return
}
// -----
// ERROR: does not dominate
func.func @f(%x: i8) {
  %a = arith.addi %a, %x : i8
  return
}
// -----
// ERROR: does not dominate
func.func @f(%x: i8) {
  %a = "u.op"() ({
    "u.op"(%a) : (i8) -> ()
  }) : () -> i8
  return
}
// -----
// ERROR: does not dominate
func.func @f(%x: i8) {
  "u.br"()[^left, ^join] : () -> ()
^left:
  %a = "u.op"() : () -> i8
  "u.br"()[^join] : () -> ()
^join:
  "u.end"(%a) : (i8) -> ()
}
// -----
// ERROR: does not enclose
"u.op"(%a) : (i8) -> ()
"u.op"() ({
  %a = "u.op"() : () -> i8
}) : () -> ()
// -----
// ERROR: isolated from above
%a = "u.op"() : () -> i8
"builtin.module"() ({
  "u.op"(%a) : (i8) -> ()
}) : () -> ()
// -----
// ERROR: is not a terminator
func.func @f(%x: i8) {
  %a = arith.addi %x, %x : i8
}
// -----
// ERROR: must be last
func.func @f(%x: i8) {
  return
  return
}
// -----
// ERROR: has successors, so
func.func @f(%x: i8) {
  "u.br"()[^a] : () -> ()
  return
^a:
  return
}
// -----
// ERROR: empty block
func.func @f(%x: i8) {}
// -----
// ERROR: entry block is branched to
"u.op"() ({
^a:
  "u.br"()[^a] : () -> ()
}) : () -> ()
// -----
// ERROR: a second time
func.func private @f()
func.func private @f()
// -----
// ERROR: cannot be public
func.func @f()
// -----
// ERROR: not a symbol table
func.func @f(%x: i8) {
  func.func private @g()
  return
}
// -----
// ERROR: needs a dialect's prefix
module attributes {a} {}
// -----
// ERROR: needs a dialect's prefix
func.func private @f(i8 {a})
// -----
// ERROR: its entry block takes (i1)
"func.func"() <{function_type = (i8) -> (), sym_name = "f"}> ({
^a(%x: i1):
  "func.return"() : () -> ()
}) : () -> ()
// -----
// ERROR: needs the attribute `function_type`
"func.func"() <{sym_name = "f"}> ({}) : () -> ()
// -----
// ERROR: needs 1 block
"builtin.module"() ({}) : () -> ()
// -----
// ERROR: cannot have arguments
module {
^a(%x: i8):
}
// -----
// ERROR: must be directly inside
func.return
// -----
// ERROR: needs 2 operands, but has 1
func.func @f(%x: i8) {
  %a = "arith.addi"(%x) : (i8) -> i8
  return
}
// -----
// ERROR: result `result` to be `i8`
func.func @f(%x: i8) {
  %a = "arith.addi"(%x, %x) : (i8, i8) -> i16
  return
}
// -----
// ERROR: to be a float
func.func @f(%x: i8) {
  %a = arith.addf %x, %x : i8
  return
}
// -----
// ERROR: needs `predicate` to be
func.func @f(%x: i8) {
  %a = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i8, i8) -> i1
  return
}
// -----
// ERROR: one shape
func.func @f(%x: i8) {
  %a = arith.extsi %x : i8 to vector<2xi16>
  return
}
// -----
// ERROR: needs 0 regions
func.func @f(%x: i8) {
  %a = "arith.addi"(%x, %x) ({}) : (i8, i8) -> i8
  return
}
