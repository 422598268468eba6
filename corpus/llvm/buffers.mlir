// Functions on buffers and vectors that mlir-opt 22 lowers correctly.

memref.global "private" constant @g : memref<2x2xf32> = dense<[[1.,2.],[3.,4.]]>
memref.global @h : memref<2xi32> = uninitialized
memref.global @k : memref<2xi32> = dense<0>

func.func @swap(%m: memref<4x4xi32>, %i: index, %j: index) -> i32 {
  %x = memref.load %m[%i, %j] : memref<4x4xi32>
  memref.store %x, %m[%j, %i] : memref<4x4xi32>
  return %x : i32
}

func.func @dynamic_row(%m: memref<?xf32>, %i: index, %x: f32) {
  memref.store %x, %m[%i] : memref<?xf32>
  return
}

func.func @dynamic_matrix(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %x = memref.load %m[%i, %j] : memref<?x?xf32>
  return %x : f32
}

func.func @strided(%m: memref<?xf32, strided<[?], offset: ?>>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %x : f32
}

func.func @alloc(%x: i32, %n: index, %i: index) -> i32 {
  %m = memref.alloc(%n) : memref<?xi32>
  memref.store %x, %m[%i] : memref<?xi32>
  %y = memref.load %m[%i] : memref<?xi32>
  memref.dealloc %m : memref<?xi32>
  return %y : i32
}

func.func @aligned(%x: i32, %i: index) -> memref<8xi32> {
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  memref.store %x, %m[%i] : memref<8xi32>
  return %m : memref<8xi32>
}

func.func @alloca(%x: i1, %i: index) -> i1 {
  %m = memref.alloca() : memref<8xi1>
  memref.store %x, %m[%i] : memref<8xi1>
  %y = memref.load %m[%i] : memref<8xi1>
  return %y : i1
}

func.func @scope(%x: i32) -> i32 {
  %r = memref.alloca_scope -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %y = memref.load %m[] : memref<i32>
  memref.alloca_scope.return %y : i32
  }
  return %r : i32
}

func.func @copy_static(%a: memref<2x3xf32>, %b: memref<2x3xf32>) {
  memref.copy %a, %b : memref<2x3xf32> to memref<2x3xf32>
  return
}

func.func @copy_dyn(%a: memref<?xf32>, %b: memref<?xf32>) {
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  return
}

func.func @copy_strided(%a: memref<?x3xf32, strided<[8, 2]>>, %b: memref<?x3xf32>) {
  memref.copy %a, %b : memref<?x3xf32, strided<[8, 2]>> to memref<?x3xf32>
  return
}

func.func @globals(%i: index, %x: i32) -> (f32, i32) {
  %g = memref.get_global @g : memref<2x2xf32>
  %h = memref.get_global @h : memref<2xi32>
  %k = memref.get_global @k : memref<2xi32>
  memref.store %x, %h[%i] : memref<2xi32>
  %y = memref.load %g[%i, %i] : memref<2x2xf32>
  %z = memref.load %k[%i] : memref<2xi32>
  return %y, %z : f32, i32
}

func.func @subview(%m: memref<8x8xf32>, %i: index, %j: index) -> f32 {
  %s = memref.subview %m[%i, 1] [2, 3] [1, 2] : memref<8x8xf32> to memref<2x3xf32, strided<[8, 2], offset: ?>>
  %x = memref.load %s[%j, %j] : memref<2x3xf32, strided<[8, 2], offset: ?>>
  return %x : f32
}

func.func @loop(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %b[%i] : memref<?xf32>
  }
  return
}

func.func @unranked(%m: memref<4xf32>) -> index {
  %u = memref.cast %m : memref<4xf32> to memref<*xf32>
  %r = memref.rank %u : memref<*xf32>
  %c0 = arith.constant 0 : index
  %d = memref.dim %u, %c0 : memref<*xf32>
  %s = arith.addi %r, %d : index
  return %s : index
}

func.func @atomic(%m: memref<4xf32>, %n: memref<4xi32>, %i: index, %x: f32) -> (f32, i32) {
  %r = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  %s = memref.generic_atomic_rmw %n[%i] : memref<4xi32> {
  ^bb0(%o: i32):
    %t = arith.muli %o, %o : i32
    memref.atomic_yield %t : i32
  }
  return %r, %s : f32, i32
}

func.func @assume(%m: memref<16xf32>, %i: index) -> f32 {
  %a = memref.assume_alignment %m, 16 : memref<16xf32>
  %x = memref.load %a[%i] {alignment = 8} : memref<16xf32>
  return %x : f32
}

func.func @view(%m: memref<64xi8>, %o: index, %i: index, %x: f32) {
  %v = memref.view %m[%o][] : memref<64xi8> to memref<4xf32>
  memref.store %x, %v[%i] : memref<4xf32>
  return
}

func.func @address(%m: memref<4xindex>, %i: index, %c: i1) -> index {
  cf.assert %c, "bad"
  %x = memref.load %m[%i] : memref<4xindex>
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xindex> -> index
  %r = arith.addi %x, %p : index
  return %r : index
}

func.func @prefetch(%m: memref<4xf32>, %i: index) {
  memref.prefetch %m[%i], read, locality<3>, data : memref<4xf32>
  return
}

func.func @vector_load(%m: memref<?xf32>, %i: index) -> vector<4xf32> {
  %v = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  %w = arith.addf %v, %v : vector<4xf32>
  vector.store %w, %m[%i] : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @transfer(%m: memref<?xf32>, %i: index, %p: f32) -> vector<4xf32> {
  %v = vector.transfer_read %m[%i], %p : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @transfer_write(%m: memref<8x8xi32>, %i: index, %v: vector<4xi32>) {
  vector.transfer_write %v, %m[%i, %i] : vector<4xi32>, memref<8x8xi32>
  return
}

func.func @masked(%m: memref<16xf32>, %i: index, %k: vector<4xi1>, %p: vector<4xf32>) -> vector<4xf32> {
  %v = vector.maskedload %m[%i], %k, %p : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %k, %p : memref<16xf32>, vector<4xi1>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @gather(%m: memref<16xf32>, %i: index, %j: vector<4xi32>, %k: vector<4xi1>, %p: vector<4xf32>) -> vector<4xf32> {
  %v = vector.gather %m[%i][%j], %k, %p : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i][%j], %k, %p : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @expand(%m: memref<16xf32>, %i: index, %k: vector<4xi1>, %p: vector<4xf32>) -> vector<4xf32> {
  %v = vector.expandload %m[%i], %k, %p : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %k, %p : memref<16xf32>, vector<4xi1>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @fma(%a: vector<2x4xf32>, %b: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = vector.fma %a, %b, %a : vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @contract(%a: vector<2x3xi32>, %b: vector<3x2xi32>, %c: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.contract {indexing_maps = [affine_map<(i,j,k)->(i,k)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>], iterator_types = ["parallel","parallel","reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

func.func @two_dimensions(%a: vector<2x3xf32>) -> vector<3x2xf32> {
  %e = math.exp %a : vector<2x3xf32>
  %s = arith.addf %e, %a : vector<2x3xf32>
  %r = vector.transpose %s, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

func.func @reduce(%a: vector<8xf32>, %x: f32) -> (f32, f32, f32) {
  %0 = vector.reduction <add>, %a : vector<8xf32> into f32
  %1 = vector.reduction <mul>, %a, %x : vector<8xf32> into f32
  %2 = vector.reduction <maximumf>, %a : vector<8xf32> into f32
  return %0, %1, %2 : f32, f32, f32
}

func.func @masked_reduce(%a: vector<4xi32>, %k: vector<4xi1>, %x: i32) -> i32 {
  %2 = vector.mask %k { vector.reduction <add>, %a, %x : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %2 : i32
}

func.func @masked_float_reduce(%a: vector<4xf32>, %k: vector<4xi1>, %x: f32) -> f32 {
  %2 = vector.mask %k { vector.reduction <add>, %a, %x : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %2 : f32
}

func.func @mask(%n: index) -> vector<8xi1> {
  %m = vector.create_mask %n : vector<8xi1>
  return %m : vector<8xi1>
}

func.func @scalable(%m: memref<?xf32>, %i: index, %x: f32) -> index {
  %v = vector.load %m[%i] : memref<?xf32>, vector<[4]xf32>
  %b = vector.broadcast %x : f32 to vector<[4]xf32>
  %s = arith.addf %v, %b : vector<[4]xf32>
  vector.store %s, %m[%i] : memref<?xf32>, vector<[4]xf32>
  %vs = vector.vscale
  return %vs : index
}

func.func @slices(%a: vector<4x4xi8>, %i: index, %x: i8) -> (vector<2x2xi8>, vector<16xi8>, vector<4xi16>) {
  %0 = vector.extract_strided_slice %a {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xi8> to vector<2x2xi8>
  %b = vector.insert %x, %a[1, %i] : i8 into vector<4x4xi8>
  %1 = vector.shape_cast %b : vector<4x4xi8> to vector<16xi8>
  %r = vector.extract %a[2] : vector<4xi8> from vector<4x4xi8>
  %d = vector.interleave %r, %r : vector<4xi8> -> vector<8xi8>
  %2 = vector.bitcast %d : vector<8xi8> to vector<4xi16>
  return %0, %1, %2 : vector<2x2xi8>, vector<16xi8>, vector<4xi16>
}

func.func @rank_zero(%x: f32) -> vector<f32> {
  %v = vector.broadcast %x : f32 to vector<f32>
  return %v : vector<f32>
}
