// A weak symbol may be absent, and its address is then null.
// EXPECT: f unknown
llvm.mlir.global extern_weak @g() : i32
llvm.func @f() -> i1 {
  %p = llvm.mlir.addressof @g : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %r = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.return %r : i1
}
// AFTER
llvm.mlir.global extern_weak @g() : i32
llvm.func @f() -> i1 {
  %r = llvm.mlir.constant(false) : i1
  llvm.return %r : i1
}

// -----
// This is `extern int g[]`, so the store is not out of bounds.
// EXPECT: f unknown
// CHANGE: llvm.store %x => llvm.store %y
llvm.mlir.global external @g() : !llvm.array<0 x i32>
llvm.func @f(%x: i32, %y: i32) {
  %p = llvm.mlir.addressof @g : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return
}

// -----
// A global has only the alignment that it states.
// EXPECT: f unknown
// CHANGE: %p {alignment = 1 => %p {alignment = 4
llvm.mlir.global external @g() {alignment = 1 : i64} : i32
llvm.func @f() -> i32 {
  %p = llvm.mlir.addressof @g : !llvm.ptr
  %r = llvm.load %p {alignment = 1 : i64} : !llvm.ptr -> i32
  llvm.return %r : i32
}

// -----
// A lowered global keeps its linkage, its visibility and its alignment.
// EXPECT: same proved
// EXPECT: weak unsupported
// EXPECT: hidden unsupported
// EXPECT: aligned unsupported
memref.global @same : memref<1xi8> = dense<1> {alignment = 64 : i64}
memref.global @weak : memref<1xi8> = dense<1>
memref.global @hidden : memref<1xi8> = dense<1>
memref.global @aligned : memref<1xi8> = dense<1> {alignment = 64 : i64}
// AFTER
llvm.mlir.global external @same(dense<1> : tensor<1xi8>) {alignment = 64 : i64} : !llvm.array<1 x i8>
llvm.mlir.global weak @weak(dense<1> : tensor<1xi8>) : !llvm.array<1 x i8>
llvm.mlir.global external hidden @hidden(dense<1> : tensor<1xi8>) : !llvm.array<1 x i8>
llvm.mlir.global external @aligned(dense<1> : tensor<1xi8>) {alignment = 1 : i64} : !llvm.array<1 x i8>

// -----
// `free` takes a null pointer, unless its call promises otherwise.
// EXPECT: promises unknown
// EXPECT: convention unsupported
// EXPECT: harmless proved
// CHANGE: @free(%a) : (!llvm.ptr) => @free(%a) : (!llvm.ptr {llvm.nonnull, llvm.noundef})
// CHANGE: @free(%b) => win64cc @free(%b)
// CHANGE: @free(%c) : (!llvm.ptr) => @free(%c) : (!llvm.ptr {llvm.noundef})
llvm.func @free(!llvm.ptr)
llvm.func @promises(%a: !llvm.ptr) {
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @convention(%b: !llvm.ptr) {
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @harmless(%c: !llvm.ptr) {
  llvm.call @free(%c) : (!llvm.ptr) -> ()
  llvm.return
}

// -----
// This is not the `malloc` of the C library.
// EXPECT: f unknown
llvm.func @f(%n: i64) {
  llvm.return
}
// AFTER
llvm.func @malloc(i64) -> !llvm.ptr attributes {passthrough = ["noreturn"]}
llvm.func @f(%n: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.call @malloc(%one) : (i64) -> !llvm.ptr
  llvm.return
}

// -----
// A C interface takes a scalar by value.
// EXPECT: f proved
// EXPECT: _mlir_ciface_f unsupported
func.func @f(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
  return %x : i32
}
// AFTER
llvm.func @f(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
  llvm.return %x : i32
}
llvm.func @_mlir_ciface_f(%p: !llvm.ptr) -> i32 attributes {llvm.emit_c_interface} {
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// -----
// It takes a descriptor by a pointer, which has no more than the alignment of its fields.
// EXPECT: f proved
// EXPECT: g proved
// EXPECT: _mlir_ciface_f unsupported "as a C interface does"
// EXPECT: _mlir_ciface_g unsupported "as a C interface does"
func.func @f(%m: memref<i8>) attributes {llvm.emit_c_interface} { return }
func.func @g(%m: memref<i8>) attributes {llvm.emit_c_interface} { return }
// AFTER
func.func @f(%m: memref<i8>) attributes {llvm.emit_c_interface} { return }
func.func @g(%m: memref<i8>) attributes {llvm.emit_c_interface} { return }
llvm.func @_mlir_ciface_f(%m: !llvm.struct<(ptr, ptr, i64)>) attributes {llvm.emit_c_interface} {
  llvm.return
}
llvm.func @_mlir_ciface_g(%p: !llvm.ptr) attributes {llvm.emit_c_interface} {
  %m = llvm.load %p {alignment = 4096 : i64} : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
  llvm.return
}
