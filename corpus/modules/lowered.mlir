// A call to a declaration is one event, whatever form its values take.
// EXPECT: g proved "only its form changed"
// EXPECT: f proved
func.func private @g(index) -> (i8, i8)
func.func @f(%x: index) -> i8 {
  %r:2 = call @g(%x) : (index) -> (i8, i8)
  return %r#1 : i8
}
// AFTER
"llvm.func"() <{function_type = !llvm.func<struct<(i8, i8)> (i64)>, sym_name = "g"}> ({}) {sym_visibility = "private"} : () -> ()
func.func @f(%x: i64) -> i8 {
  %s = "llvm.call"(%x) <{callee = @g}> : (i64) -> !llvm.struct<(i8, i8)>
  %r = "llvm.extractvalue"(%s) <{position = array<i64: 1>}> : (!llvm.struct<(i8, i8)>) -> i8
  return %r : i8
}

// -----
// EXPECT: g proved
// EXPECT: f refuted value
// CHANGE: index => i64
// CHANGE: @g(%x) => @g(%y)
func.func private @g(index)
func.func @f(%x: index, %y: index) {
  call @g(%x) : (index) -> ()
  return
}

// -----
// EXPECT: g unsupported
// EXPECT: f unknown
// CHANGE: i16 => i8
func.func private @g() -> i16
func.func @f() {
  %r = call @g() : () -> i16
  return
}

// -----
// A function that another calls is checked by itself, and inlined as it is.
// EXPECT: g proved
// EXPECT: f proved
// CHANGE: i16 => vector<2xi8>
func.func @g(%x: i16) -> i16 { return %x : i16 }
func.func @f(%x: i16) -> i16 {
  %r = call @g(%x) : (i16) -> i16
  return %r : i16
}

// -----
// EXPECT: f unsupported "calls itself"
// CHANGE: i16 => vector<2xi8>
func.func @f(%x: i16) -> i16 {
  %r = call @f(%x) : (i16) -> i16
  return %r : i16
}

// -----
// A constant may move to a new global, whose contents count.
// EXPECT: f proved
// EXPECT: g refuted value
func.func @f() -> tensor<2xi8> {
  %r = arith.constant dense<[1, 2]> : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @g() -> tensor<2xi8> {
  %r = arith.constant dense<[1, 3]> : tensor<2xi8>
  return %r : tensor<2xi8>
}
// AFTER
memref.global "private" constant @c : memref<2xi8> = dense<[1, 2]>
func.func private @unused()
func.func @f() -> memref<2xi8> {
  %r = memref.get_global @c : memref<2xi8>
  return %r : memref<2xi8>
}
func.func @g() -> memref<2xi8> {
  %r = memref.get_global @c : memref<2xi8>
  return %r : memref<2xi8>
}

// -----
// EXPECT: same proved
// EXPECT: other unsupported
memref.global @same : memref<2xi8> = dense<[1, 2]>
memref.global @other : memref<2xi8> = dense<[1, 2]>
// AFTER
"llvm.mlir.global"() <{global_type = !llvm.array<2 x i8>, linkage = #llvm.linkage<external>, sym_name = "same", value = dense<[1, 2]> : tensor<2xi8>}> ({}) : () -> ()
"llvm.mlir.global"() <{global_type = !llvm.array<2 x i8>, linkage = #llvm.linkage<external>, sym_name = "other", value = dense<[2, 1]> : tensor<2xi8>}> ({}) : () -> ()

// -----
// The notes of the analysis for bufferization change nothing.
// EXPECT: d proved
// EXPECT: g proved
// EXPECT: f proved
// CHANGE: tensor<2xi8> {} => tensor<2xi8> {bufferization.access = "read-write"}
// CHANGE: (%t) : => (%t) {__inplace_operands_attr__ = ["true"]} :
func.func private @d(tensor<2xi8> {})
func.func private @g(%t: tensor<2xi8> {}) {
  call @d(%t) : (tensor<2xi8>) -> ()
  return
}
func.func @f(%t: tensor<2xi8> {}) {
  call @g(%t) : (tensor<2xi8>) -> ()
  return
}

// -----
// A result may not be left in a buffer that dies with the function.
// EXPECT: f refuted ub
func.func @f(%x: i32) -> tensor<i32> {
  %t = tensor.from_elements %x : tensor<i32>
  return %t : tensor<i32>
}
// AFTER
func.func @f(%x: i32) -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %m : memref<i32>
}

// -----
// The callee may overwrite one buffer while it reads the other.
// EXPECT: g proved
// EXPECT: twice unknown
// EXPECT: apart proved
// CHANGE: tensor => memref
func.func private @g(tensor<2xi8>, tensor<2xi8>)
func.func @twice(%t: tensor<2xi8>) {
  call @g(%t, %t) : (tensor<2xi8>, tensor<2xi8>) -> ()
  return
}
func.func @apart(%t: tensor<2xi8>, %u: tensor<2xi8>) {
  call @g(%t, %u) : (tensor<2xi8>, tensor<2xi8>) -> ()
  return
}

// -----
// A normalised memref holds all the cells of the strided one.
// EXPECT: f unsupported
// CHANGE: 4xi32, strided<[2]> => 6xi32
func.func @f(%m: memref<4xi32, strided<[2]>>) -> memref<4xi32, strided<[2]>> {
  return %m : memref<4xi32, strided<[2]>>
}
