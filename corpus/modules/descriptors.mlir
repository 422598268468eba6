// A buffer is read through its aligned pointer, and freed through its allocated one.
// EXPECT: f proved
func.func @f(%a: memref<i32>) -> i32 {
  %v = memref.load %a[] : memref<i32>
  memref.dealloc %a : memref<i32>
  return %v : i32
}
// AFTER
llvm.func @free(!llvm.ptr)
llvm.func @f(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> i32 {
  %v = llvm.load %aligned : !llvm.ptr -> i32
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  llvm.return %v : i32
}

// -----
// EXPECT: f tested
func.func @f(%a: memref<i32>) -> i32 {
  %v = memref.load %a[] : memref<i32>
  return %v : i32
}
// AFTER
llvm.func @f(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> i32 {
  %v = llvm.load %allocated : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----
// EXPECT: f tested
func.func @f(%a: memref<i32>) {
  memref.dealloc %a : memref<i32>
  return
}
// AFTER
llvm.func @free(!llvm.ptr)
llvm.func @f(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) {
  llvm.call @free(%aligned) : (!llvm.ptr) -> ()
  llvm.return
}

// -----
// A bare pointer is both.
// EXPECT: f proved
func.func @f(%a: memref<i32>) {
  memref.dealloc %a : memref<i32>
  return
}
// AFTER
llvm.func @free(!llvm.ptr)
llvm.func @f(%bare: !llvm.ptr) {
  llvm.call @free(%bare) : (!llvm.ptr) -> ()
  llvm.return
}

// -----
// The caller must be able to free a buffer that is returned.
// EXPECT: kept proved
// EXPECT: lost tested
func.func @kept(%a: memref<i32>) -> memref<i32> { return %a : memref<i32> }
func.func @lost(%a: memref<i32>) -> memref<i32> { return %a : memref<i32> }
// AFTER
!descriptor = !llvm.struct<(ptr, ptr, i64)>
llvm.func @kept(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> !descriptor {
  %0 = llvm.mlir.poison : !descriptor
  %1 = llvm.insertvalue %allocated, %0[0] : !descriptor
  %2 = llvm.insertvalue %aligned, %1[1] : !descriptor
  %3 = llvm.insertvalue %offset, %2[2] : !descriptor
  llvm.return %3 : !descriptor
}
llvm.func @lost(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> !descriptor {
  %0 = llvm.mlir.poison : !descriptor
  %1 = llvm.insertvalue %aligned, %0[0] : !descriptor
  %2 = llvm.insertvalue %aligned, %1[1] : !descriptor
  %3 = llvm.insertvalue %offset, %2[2] : !descriptor
  llvm.return %3 : !descriptor
}

// -----
// A pointer that was rounded up may not be freed.
// EXPECT: f tested
// CHANGE: @free(%raw) => @free(%rounded)
llvm.func @free(!llvm.ptr)
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @f() {
  %size = llvm.mlir.constant(80 : i64) : i64
  %bump = llvm.mlir.constant(63 : i64) : i64
  %alignment = llvm.mlir.constant(64 : i64) : i64
  %raw = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %raw : !llvm.ptr to i64
  %bumped = llvm.add %address, %bump : i64
  %excess = llvm.urem %bumped, %alignment : i64
  %multiple = llvm.sub %bumped, %excess : i64
  %rounded = llvm.inttoptr %multiple : i64 to !llvm.ptr
  llvm.call @free(%raw) : (!llvm.ptr) -> ()
  llvm.return
}
