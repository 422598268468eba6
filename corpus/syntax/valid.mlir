// Scalar and composite types.
"u.op"() : () -> (i0, i1, si7, ui128, i16777215, index, none, f16, bf16, tf32, f32, f64, f80, f128)
"u.op"() : () -> (f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4)
"u.op"() : () -> (f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN)
"u.op"() : () -> (complex<f32>, tuple<>, tuple<i1, tuple<f32>>, () -> (), (i1) -> (() -> i1))
"u.op"() : () -> (vector<f32>, vector<2x[4]x3xindex>, vector< 2 x 3 x i8 >)
"u.op"() : () -> (tensor<i8>, tensor<0x4xf32>, tensor<0xf32>, tensor<*xi1>, tensor<?x2xvector<2xi8>, "e">)
"u.op"() : () -> (memref<*xi8, 2>, memref<2xi8, 0>, memref<2xmemref<i8>, "s">, memref<2xi8, 1 : i32>)
"u.op"() : () -> (memref<2x?xi8, strided<[?, -1], offset: ?>, 1>, memref<i8, strided<[], offset: 0>>)
"u.op"() : () -> (memref<2xi8, affine_map<(i) -> (i)>>, memref<2xi8, affine_map<(i)[n] -> (i + n)>>)

// -----
// Numbers.
"u.op"() {a = 255 : i8, b = -128 : i8, c = 255 : ui8, d = -1 : i1, e = 1 : ui1, f = 0 : i0, g = 0x10} : () -> ()
"u.op"() {a = -170141183460469231731687303715884105728 : i128, b = 0xffffffffffffffffff : ui200} : () -> ()
"u.op"() {a = -9223372036854775808 : index, b = 18446744073709551615, c = -1 : si1} : () -> ()
"u.op"() {a = 1., b = -0.0 : f32, c = 0.1 : f16, d = 1.0e+400, e = 0x7FC00000 : f32, f = 1.5E-3 : bf16} : () -> ()
"u.op"() {a = 3.14159265358979, b = 16777216.0 : f32, c = 0.5 : f80, d = 0.5 : f128, e = 1.0e-320} : () -> ()
"u.op"() {a = [1, 1 : i32, 1.0, 1.0 : f32, 0x7FF0000000000000 : f64, true, unit, [], {}]} : () -> ()

// -----
// Strings, names and symbols.
"u.op"() {a = "\n\t\"\\\00\ff é", b = "typed" : i32, "not an identifier", "b.c$" = i32, z = unit} : () -> ()
"u.op"() {a = @f, b = @"x y"::@z::@"1", c = (i1) -> i1} : () -> ()
"an op\"name"() : () -> ()

// -----
// Dense elements, however they are spelled.
"u.op"() {a = dense<[1, 1]> : tensor<2xi8>, b = dense<[[1, 2], [3, -4]]> : vector<2x2xi8>} : () -> ()
"u.op"() {a = dense<"0x01000200"> : tensor<2xi16>, b = dense<"0x0000803F"> : tensor<7xf32>} : () -> ()
"u.op"() {a = dense<"0x05"> : vector<3xi1>, b = dense<"0xFF"> : vector<20xi1>, c = dense<[1, 0]> : vector<2xi1>} : () -> ()
"u.op"() {a = dense<> : tensor<0xi8>, b = dense<[]> : tensor<0xi8>, c = dense<[[], []]> : tensor<2x0xi8>} : () -> ()
"u.op"() {a = dense<(1, -2)> : tensor<2xcomplex<i8>>, b = dense<[(1.0, 2.0), (2.0, 1.0)]> : tensor<2xcomplex<f32>>} : () -> ()
"u.op"() {a = dense<["a", "b"]> : tensor<2x!u.s>, b = dense<["a", "a"]> : tensor<2x!u.s>} : () -> ()
"u.op"() {a = dense<1> : vector<[4]xindex>, b = dense<255> : tensor<ui8>, c = dense<[0x7FC00000, 1.5]> : tensor<2xf32>} : () -> ()
"u.op"() {a = dense<7> : tensor<1000000000x1000000000xi8>, b = dense<[[[5]]]> : tensor<1x1x1xi3>} : () -> ()

// -----
// More than 100 elements are printed in hexadecimal.
"u.op"() {a = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
  20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
  40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59,
  60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79,
  80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99,
  100]> : tensor<101xi12>} : () -> ()
"u.op"() {a = dense<[1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0,
  1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0,
  1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0,
  1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0]> : tensor<101xi1>} : () -> ()

// -----
// Dense arrays and sparse elements.
"u.op"() {a = array<i32>, b = array<i64: 1, -2>, c = array<i1: true, false>, d = array<f32: 1.5>} : () -> ()
"u.op"() {a = sparse<[[0, 1], [1, 0]], [2, 3]> : tensor<2x2xi8>, b = sparse<> : tensor<2xf32>} : () -> ()
"u.op"() {a = sparse<[[1, 1]], 2.0> : tensor<2x2xf32>, b = sparse<[0, 2], [1, 2]> : tensor<3xi8>} : () -> ()

// -----
// Affine maps and sets, and aliases.
#first = affine_map<(i, j)[n] -> (2 * i - j + 0, -i, i - j * 2, (i + j) floordiv 2, 1 + i, i - (j + n), (i * n) mod 3)>
#second = [#first, affine_map<() -> ()>, affine_map<(i) -> (i ceildiv 4 - 3, -(i + 1), 2 * 3)>]
!pair = tuple<i1, i1>
!step = (!pair) -> !pair
%0 = "u.op"() {a = #second, b = affine_set<(i)[n] : (i >= 1, i <= 5, i - n == 0)>, c = affine_set<() : ()>} : () -> !pair
%1 = "u.op"(%0) : !step

// -----
// Unknown types and attributes.
"u.op"() {a = #u.a, b = #u.a<b, (c) -> {d}> : i32, c = #u<"x>">, d = #u<a b>, e = #u<a<b>>} : () -> (!u.t<[1]>, !u<2>)
"u.op"() <{a = 1}> {a = 2} : () -> ()
"u.op"() <[1]> : () -> ()

// -----
// Locations on ops and arguments are dropped.
#early = loc("a":1:2)
func.func @f(%x: i8 loc(#late)) {
  "u.op"() ({
  ^entry(%y: i8 loc(unknown)):
    "u.end"() : () -> () loc(callsite("f"("a":1:2 to 3:4) at fused<"m">[#early, "b":1:2 to :9]))
  }) : () -> () loc(#late)
  return loc("name")
} loc(#early)
#late = loc("a":3)

// -----
// Resources.
"u.op"() {a = dense_resource<blob> : tensor<1xi32>} : () -> ()
{-#
  dialect_resources: {
    builtin: {
      blob: "0x0400000001000000"
    }
  }
#-}

// -----
// Functions and modules.
func.func private @declared(i32 {u.a}, f32) -> (i32 {u.b = 1}) attributes {note = "x"}
func.func nested @"odd name"() -> (() -> ())
func.func public @two(%a: i8 {u.a}, %b: i8) -> (i8, i8) {
  func.return %b, %a : i8, i8
}
builtin.module @inner attributes {u.a} {
  func.func private @declared()
  module {}
}

// -----
// Result packs and suggested names.
func.func @f(%a: i8) -> i8 {
  %p:2, %q = "u.three"() : () -> (i8, i8, i8)
  %one = arith.constant 1 : i8
  %again = arith.constant 1 : i8
  %low, %high = arith.mulsi_extended %p#1, %q : i8
  "u.op"() ({
    %inner = arith.constant 1 : i8
    %sum = arith.addi %inner, %p overflow<nuw, nsw> {u.a} : i8
  }, {
    %inner = arith.constant 1 : i8
  }) : () -> ()
  "u.unnamed"() : () -> i8
  return %high : i8
}

// -----
// Blocks, with uses that come before their definitions in the text.
func.func @f(%c: i1) -> i8 {
  "u.br"()[^define] : () -> ()
^use(%unused: i1):
  return %x : i8
^define:
  %x = "u.op"() : () -> i8
  "u.br"(%c)[^use, ^define, ^use] : (i1) -> ()
^unreachable:
  %a = arith.addi %b, %a : i8
  %b = arith.addi %a, %x : i8
  return %b : i8
}

// -----
// Graph regions: a module, and one block of an unknown op.
%a = "u.op"(%b#1) : (i8) -> i8
%b:2 = "u.op"(%a) ({
  %c = "u.op"(%c, %b#0) : (i8, i8) -> i8
}, {}, {
^empty:
}) : (i8) -> (i8, i8)

// -----
// The generic form of MLIR 16, which has no properties.
"builtin.module"() ({
  "func.func"() ({
  ^bb0(%arg0: f32):
    %0 = "arith.cmpf"(%arg0, %arg0) {predicate = 1 : i64} : (f32, f32) -> i1
    %1 = "arith.addf"(%arg0, %arg0) {fastmath = #arith.fastmath<none>} : (f32, f32) -> f32
    %2 = "arith.mulf"(%arg0, %arg0) {fastmath = #arith<fastmath<nsz, nnan>>} : (f32, f32) -> f32
    "func.return"(%0) : (i1) -> ()
  }) {function_type = (f32) -> i1, sym_name = "f"} : () -> ()
}) : () -> ()
