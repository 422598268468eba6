// The vectors, structs and arrays of the LLVM dialect.

// EXPECT: proved
llvm.func @src_field(%x: i8, %y: i8) -> i8 {
  %u = llvm.mlir.poison : !llvm.struct<(i8, array<2 x i8>)>
  %a = llvm.insertvalue %x, %u[1, 0] : !llvm.struct<(i8, array<2 x i8>)>
  %b = llvm.insertvalue %y, %a[1, 1] : !llvm.struct<(i8, array<2 x i8>)>
  %r = llvm.extractvalue %b[1, 0] : !llvm.struct<(i8, array<2 x i8>)>
  llvm.return %r : i8
}
llvm.func @tgt_field(%x: i8, %y: i8) -> i8 {
  llvm.return %x : i8
}

// EXPECT: refuted value
llvm.func @src_other_field(%s: !llvm.struct<(i8, array<2 x i8>)>) -> i8 {
  %r = llvm.extractvalue %s[1, 0] : !llvm.struct<(i8, array<2 x i8>)>
  llvm.return %r : i8
}
llvm.func @tgt_other_field(%s: !llvm.struct<(i8, array<2 x i8>)>) -> i8 {
  %r = llvm.extractvalue %s[0] : !llvm.struct<(i8, array<2 x i8>)>
  llvm.return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_unset_field(%x: i8) -> !llvm.struct<(i8, array<2 x i8>)> {
  %u = llvm.mlir.zero : !llvm.struct<(i8, array<2 x i8>)>
  %r = llvm.insertvalue %x, %u[0] : !llvm.struct<(i8, array<2 x i8>)>
  llvm.return %r : !llvm.struct<(i8, array<2 x i8>)>
}
llvm.func @tgt_unset_field(%x: i8) -> !llvm.struct<(i8, array<2 x i8>)> {
  %u = llvm.mlir.poison : !llvm.struct<(i8, array<2 x i8>)>
  %r = llvm.insertvalue %x, %u[0] : !llvm.struct<(i8, array<2 x i8>)>
  llvm.return %r : !llvm.struct<(i8, array<2 x i8>)>
}

// EXPECT: proved
llvm.func @src_rows() -> vector<2xi8> {
  %a = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : vector<2x2xi8>) : !llvm.array<2 x vector<2xi8>>
  %r = llvm.extractvalue %a[1] : !llvm.array<2 x vector<2xi8>>
  llvm.return %r : vector<2xi8>
}
llvm.func @tgt_rows() -> vector<2xi8> {
  %r = llvm.mlir.constant(dense<[3, 4]> : vector<2xi8>) : vector<2xi8>
  llvm.return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_extract(%v: vector<4xi8>, %i: index) -> i8 {
  %r = vector.extract %v[%i] : i8 from vector<4xi8>
  return %r : i8
}
func.func @tgt_extract(%v: vector<4xi8>, %i: index) -> i8 {
  %j = arith.index_cast %i : index to i64
  %r = llvm.extractelement %v[%j : i64] : vector<4xi8>
  return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_past_the_end(%v: vector<4xi8>, %x: i8, %i: i8) -> i8 {
  llvm.return %x : i8
}
llvm.func @tgt_past_the_end(%v: vector<4xi8>, %x: i8, %i: i8) -> i8 {
  %w = llvm.insertelement %x, %v[%i : i8] : vector<4xi8>
  %r = llvm.extractelement %w[%i : i8] : vector<4xi8>
  llvm.return %r : i8
}

// EXPECT: proved
func.func @src_shuffle(%v: vector<4xi8>, %w: vector<4xi8>) -> vector<4xi8> {
  %r = vector.shuffle %v, %w [7, 0, -1, 2] : vector<4xi8>, vector<4xi8>
  return %r : vector<4xi8>
}
func.func @tgt_shuffle(%v: vector<4xi8>, %w: vector<4xi8>) -> vector<4xi8> {
  %r = llvm.shufflevector %w, %v [3, 4, -1, 6] : vector<4xi8>
  return %r : vector<4xi8>
}

// EXPECT: refuted poison
llvm.func @src_poison_entry(%v: vector<4xi8>, %w: vector<4xi8>) -> vector<4xi8> {
  llvm.return %v : vector<4xi8>
}
llvm.func @tgt_poison_entry(%v: vector<4xi8>, %w: vector<4xi8>) -> vector<4xi8> {
  %r = llvm.shufflevector %v, %w [0, 1, -1, 3] : vector<4xi8>
  llvm.return %r : vector<4xi8>
}

// EXPECT: proved
func.func @src_splat(%x: i8) -> vector<4xi8> {
  %r = vector.broadcast %x : i8 to vector<4xi8>
  return %r : vector<4xi8>
}
func.func @tgt_splat(%x: i8) -> vector<4xi8> {
  %u = llvm.mlir.poison : vector<4xi8>
  %i = llvm.mlir.constant(0 : i32) : i32
  %w = llvm.insertelement %x, %u[%i : i32] : vector<4xi8>
  %r = llvm.shufflevector %w, %u [0, 0, 0, 0] : vector<4xi8>
  return %r : vector<4xi8>
}

// EXPECT: proved
llvm.func @src_interleave(%v: vector<2xi8>, %w: vector<2xi8>) -> vector<4xi8> {
  %r = llvm.shufflevector %v, %w [0, 2, 1, 3] : vector<2xi8>
  llvm.return %r : vector<4xi8>
}
llvm.func @tgt_interleave(%v: vector<2xi8>, %w: vector<2xi8>) -> vector<4xi8> {
  %r = "llvm.intr.vector.interleave2"(%v, %w) : (vector<2xi8>, vector<2xi8>) -> vector<4xi8>
  llvm.return %r : vector<4xi8>
}

// EXPECT: proved
llvm.func @src_part(%v: vector<4xi8>) -> vector<2xi8> {
  %r = llvm.shufflevector %v, %v [2, 3] : vector<4xi8>
  llvm.return %r : vector<2xi8>
}
llvm.func @tgt_part(%v: vector<4xi8>) -> vector<2xi8> {
  %r = llvm.intr.vector.extract %v[2] : vector<2xi8> from vector<4xi8>
  llvm.return %r : vector<2xi8>
}

// Element 0 is in the low bits.
// EXPECT: proved
llvm.func @src_bitcast(%x: i32) -> i8 {
  %r = llvm.trunc %x : i32 to i8
  llvm.return %r : i8
}
llvm.func @tgt_bitcast(%x: i32) -> i8 {
  %v = llvm.bitcast %x : i32 to vector<4xi8>
  %i = llvm.mlir.constant(0 : i8) : i8
  %r = llvm.extractelement %v[%i : i8] : vector<4xi8>
  llvm.return %r : i8
}

// One poison element spoils the whole.
// EXPECT: refuted poison
llvm.func @src_bitcast_poison(%v: vector<4xi8>) -> i8 {
  %i = llvm.mlir.constant(0 : i8) : i8
  %r = llvm.extractelement %v[%i : i8] : vector<4xi8>
  llvm.return %r : i8
}
llvm.func @tgt_bitcast_poison(%v: vector<4xi8>) -> i8 {
  %x = llvm.bitcast %v : vector<4xi8> to i32
  %r = llvm.trunc %x : i32 to i8
  llvm.return %r : i8
}

// EXPECT: proved
func.func @src_sum(%v: vector<4xf32>, %a: f32) -> f32 {
  %r = vector.reduction <add>, %v, %a : vector<4xf32> into f32
  return %r : f32
}
func.func @tgt_sum(%v: vector<4xf32>, %a: f32) -> f32 {
  %r = "llvm.intr.vector.reduce.fadd"(%a, %v) : (f32, vector<4xf32>) -> f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_lost_start(%v: vector<4xf32>, %a: f32) -> f32 {
  %r = vector.reduction <add>, %v, %a : vector<4xf32> into f32
  return %r : f32
}
func.func @tgt_lost_start(%v: vector<4xf32>, %a: f32) -> f32 {
  %z = llvm.mlir.zero : f32
  %r = "llvm.intr.vector.reduce.fadd"(%z, %v) : (f32, vector<4xf32>) -> f32
  return %r : f32
}

// EXPECT: refuted value
func.func @src_unsigned_maximum(%v: vector<4xi8>) -> i8 {
  %r = vector.reduction <maxsi>, %v : vector<4xi8> into i8
  return %r : i8
}
func.func @tgt_unsigned_maximum(%v: vector<4xi8>) -> i8 {
  %r = "llvm.intr.vector.reduce.umax"(%v) : (vector<4xi8>) -> i8
  return %r : i8
}

// EXPECT: proved
func.func @src_predicated(%v: vector<4xi8>, %m: vector<4xi1>, %a: i8) -> i8 {
  %r = vector.mask %m { vector.reduction <add>, %v, %a : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %r : i8
}
func.func @tgt_predicated(%v: vector<4xi8>, %m: vector<4xi1>, %a: i8) -> i8 {
  %n = llvm.mlir.constant(4 : i32) : i32
  %r = "llvm.intr.vp.reduce.add"(%a, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  return %r : i8
}

// EXPECT: refuted value
func.func @src_too_short(%v: vector<4xi8>, %m: vector<4xi1>, %a: i8) -> i8 {
  %r = vector.mask %m { vector.reduction <add>, %v, %a : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %r : i8
}
func.func @tgt_too_short(%v: vector<4xi8>, %m: vector<4xi1>, %a: i8) -> i8 {
  %n = llvm.mlir.constant(3 : i32) : i32
  %r = "llvm.intr.vp.reduce.add"(%a, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  return %r : i8
}

// EXPECT: proved
func.func @src_scalable_steps() -> vector<[4]xi64> {
  %s = vector.step : vector<[4]xindex>
  %r = arith.index_cast %s : vector<[4]xindex> to vector<[4]xi64>
  return %r : vector<[4]xi64>
}
func.func @tgt_scalable_steps() -> vector<[4]xi64> {
  %r = llvm.intr.stepvector : vector<[4]xi64>
  return %r : vector<[4]xi64>
}
