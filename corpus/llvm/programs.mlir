// Programs that both the interpreter and mlir-runner run, for the ops that no lowering of a generated
// program gives.

!pair = !llvm.struct<(i8, i32)>
!record = !llvm.struct<(i8, array<3 x i16>, f64, vector<2xi32>)>

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

func.func @saturating(%x: i8, %y: i8) -> (i8, i8, i8, i8) {
  %0 = llvm.intr.sadd.sat(%x, %y) : (i8, i8) -> i8
  %1 = llvm.intr.uadd.sat(%x, %y) : (i8, i8) -> i8
  %2 = llvm.intr.ssub.sat(%x, %y) : (i8, i8) -> i8
  %3 = llvm.intr.usub.sat(%x, %y) : (i8, i8) -> i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

func.func @bits(%x: i32, %y: i32, %n: i32) -> (i32, i32, i32, i32) {
  %0 = llvm.intr.fshl(%x, %y, %n) : (i32, i32, i32) -> i32
  %1 = llvm.intr.fshr(%x, %y, %n) : (i32, i32, i32) -> i32
  %2 = llvm.intr.bswap(%x) : (i32) -> i32
  %3 = llvm.intr.bitreverse(%y) : (i32) -> i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

func.func @overflows(%x: vector<4xi8>, %y: vector<4xi8>) -> (vector<4xi8>, vector<4xi1>, vector<4xi1>) {
  %a = "llvm.intr.smul.with.overflow"(%x, %y) : (vector<4xi8>, vector<4xi8>) -> !llvm.struct<(vector<4xi8>, vector<4xi1>)>
  %b = "llvm.intr.usub.with.overflow"(%x, %y) : (vector<4xi8>, vector<4xi8>) -> !llvm.struct<(vector<4xi8>, vector<4xi1>)>
  %0 = llvm.extractvalue %a[0] : !llvm.struct<(vector<4xi8>, vector<4xi1>)>
  %1 = llvm.extractvalue %a[1] : !llvm.struct<(vector<4xi8>, vector<4xi1>)>
  %2 = llvm.extractvalue %b[1] : !llvm.struct<(vector<4xi8>, vector<4xi1>)>
  return %0, %1, %2 : vector<4xi8>, vector<4xi1>, vector<4xi1>
}

// Between them, the masks tell every class from every other.
func.func @classes(%x: vector<8xf32>) -> (vector<8xi1>, vector<8xi1>, vector<8xi1>, vector<8xi1>) {
  %0 = "llvm.intr.is.fpclass"(%x) <{bit = 341 : i32}> : (vector<8xf32>) -> vector<8xi1>
  %1 = "llvm.intr.is.fpclass"(%x) <{bit = 614 : i32}> : (vector<8xf32>) -> vector<8xi1>
  %2 = "llvm.intr.is.fpclass"(%x) <{bit = 120 : i32}> : (vector<8xf32>) -> vector<8xi1>
  %3 = "llvm.intr.is.fpclass"(%x) <{bit = 896 : i32}> : (vector<8xf32>) -> vector<8xi1>
  return %0, %1, %2, %3 : vector<8xi1>, vector<8xi1>, vector<8xi1>, vector<8xi1>
}

func.func @parts(%v: vector<4xi16>, %w: vector<4xi16>, %n: i8) -> (vector<4xi16>, vector<8xi16>, vector<2xi32>, vector<4xi1>) {
  %both = "llvm.intr.vector.interleave2"(%v, %w) : (vector<4xi16>, vector<4xi16>) -> vector<8xi16>
  %high = llvm.intr.vector.extract %both[4] : vector<4xi16> from vector<8xi16>
  %mixed = llvm.intr.vector.insert %v, %both[4] : vector<4xi16> into vector<8xi16>
  %halves = "llvm.intr.vector.deinterleave2"(%mixed) : (vector<8xi16>) -> !llvm.struct<(vector<4xi16>, vector<4xi16>)>
  %odd = llvm.extractvalue %halves[1] : !llvm.struct<(vector<4xi16>, vector<4xi16>)>
  %words = llvm.bitcast %odd : vector<4xi16> to vector<2xi32>
  %one = llvm.mlir.constant(1 : i8) : i8
  %bound = llvm.or %n, %one : i8
  %mask = llvm.intr.get.active.lane.mask %one, %bound : i8, i8 to vector<4xi1>
  return %high, %mixed, %words, %mask : vector<4xi16>, vector<8xi16>, vector<2xi32>, vector<4xi1>
}

func.func @offsets(%i: i8) -> (i64, i64, i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %a = llvm.getelementptr %null[%i] : (!llvm.ptr, i8) -> !llvm.ptr, !record
  %b = llvm.getelementptr %null[1, 1, %i] : (!llvm.ptr, i8) -> !llvm.ptr, !record
  %c = llvm.getelementptr %null[2, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, vector<3xf32>, ptr)>
  %0 = llvm.ptrtoint %a : !llvm.ptr to i64
  %1 = llvm.ptrtoint %b : !llvm.ptr to i64
  %2 = llvm.ptrtoint %c : !llvm.ptr to i64
  return %0, %1, %2 : i64, i64, i64
}

func.func @structs(%x: i8, %y: i32) -> (i8, i32) {
  %one = llvm.mlir.constant(1) : i64
  %size = llvm.mlir.constant(8) : i64
  %p = llvm.alloca %one x !pair : (i64) -> !llvm.ptr
  %q = llvm.alloca %one x !pair : (i64) -> !llvm.ptr
  %handle = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %q, %handle : !llvm.ptr, !llvm.ptr
  %zero = llvm.mlir.zero : !pair
  %first = llvm.insertvalue %x, %zero[0] : !pair
  llvm.store %first, %p : !pair, !llvm.ptr
  %field = llvm.getelementptr inbounds %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pair
  llvm.store %y, %field : i32, !llvm.ptr
  "llvm.intr.memcpy"(%q, %p, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %again = llvm.load %handle : !llvm.ptr -> !llvm.ptr
  %copy = llvm.load %again : !llvm.ptr -> !pair
  %0 = llvm.extractvalue %copy[0] : !pair
  %1 = llvm.extractvalue %copy[1] : !pair
  return %0, %1 : i8, i32
}

func.func @heap(%v: vector<4xi32>, %byte: i8, %n: i2) -> vector<8xi32> {
  %size = llvm.mlir.constant(96) : i64
  %allocated = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %bump = llvm.mlir.constant(63) : i64
  %alignment = llvm.mlir.constant(64) : i64
  %bumped = llvm.add %address, %bump : i64
  %excess = llvm.urem %bumped, %alignment : i64
  %rounded = llvm.sub %bumped, %excess : i64
  %p = llvm.inttoptr %rounded : i64 to !llvm.ptr
  %q = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i32
  %all = llvm.mlir.constant(32) : i64
  "llvm.intr.memset"(%q, %byte, %all) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.store %v, %p : vector<4xi32>, !llvm.ptr
  %four = llvm.mlir.constant(4) : i64
  %count = llvm.zext %n : i2 to i64
  %length = llvm.mul %count, %four : i64
  %later = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memmove"(%later, %p, %length) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %0 = llvm.load %p : !llvm.ptr -> vector<8xi32>
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  return %0 : vector<8xi32>
}

func.func @masks(%v: vector<4xi32>, %w: vector<4xi32>, %m: vector<4xi1>, %k: vector<4xi1>, %i: vector<4xi2>) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>) {
  %one = llvm.mlir.constant(1) : i64
  %p = llvm.alloca %one x vector<4xi32> : (i64) -> !llvm.ptr
  llvm.store %v, %p : vector<4xi32>, !llvm.ptr
  llvm.intr.masked.store %w, %p, %m {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
  %0 = "llvm.intr.masked.expandload"(%p, %k, %w) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  "llvm.intr.masked.compressstore"(%v, %p, %k) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
  %1 = llvm.intr.masked.load %p, %m, %w {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %indices = llvm.zext %i : vector<4xi2> to vector<4xi32>
  %each = llvm.getelementptr %p[%indices] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, i32
  %2 = llvm.intr.masked.gather %each, %k, %v {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  llvm.intr.masked.scatter %w, %each, %m {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  %3 = llvm.load %p : !llvm.ptr -> vector<4xi32>
  return %0, %1, %2, %3 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>
}

func.func @atomics(%x: i8, %y: i8, %z: i8) -> (i8, i8, i1, i8) {
  %one = llvm.mlir.constant(1) : i64
  %p = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  %old = llvm.atomicrmw sub %p, %y monotonic : !llvm.ptr, i8
  %0 = llvm.atomicrmw umax %p, %z monotonic : !llvm.ptr, i8
  %1 = llvm.atomicrmw min %p, %y monotonic : !llvm.ptr, i8
  %outcome = llvm.cmpxchg %p, %y, %x acq_rel monotonic : !llvm.ptr, i8
  %2 = llvm.extractvalue %outcome[1] : !llvm.struct<(i8, i1)>
  %3 = llvm.load %p : !llvm.ptr -> i8
  return %0, %1, %2, %3 : i8, i8, i1, i8
}
