// The forms of `vector` ops that MLIR 16, 19, 22 and LLVM main all have.
func.func @common(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %p: f32, %k: vector<4xi1>, %v: vector<4xf32>, %ix: vector<4xi32>) {
  %0 = vector.transfer_read %m[%i, %i], %p, %k : memref<?x?xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%i, %i], %p {in_bounds=[true, true], permutation_map=affine_map<(a,b)->(0,a)>} : memref<?x?xf32>, vector<2x4xf32>
  %2 = vector.transfer_write %v, %t[%i, %i], %k {in_bounds=[true]} : vector<4xf32>, tensor<?x?xf32>
  %3 = vector.load %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
  vector.store %v, %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
  %4 = vector.maskedload %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %5 = vector.gather %m[%i, %i][%ix], %k, %v : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i][%ix], %k, %v : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %6 = vector.contract {indexing_maps=[affine_map<(i)->(i)>,affine_map<(i)->(i)>,affine_map<(i)->()>], iterator_types=["reduction"]} %v, %v, %p : vector<4xf32>, vector<4xf32> into f32
  %7 = vector.outerproduct %v, %v : vector<4xf32>, vector<4xf32>
  %8 = vector.outerproduct %v, %v, %7 {kind = #vector.kind<mul>}: vector<4xf32>, vector<4xf32>
  %9 = vector.multi_reduction <add>, %8, %v [1] : vector<4x4xf32> to vector<4xf32>
  %10:2 = vector.scan <add>, %8, %v {inclusive = true, reduction_dim = 1} : vector<4x4xf32>, vector<4xf32>
  %11 = vector.extract_strided_slice %v {offsets=[1], sizes=[2], strides=[1]} : vector<4xf32> to vector<2xf32>
  %12 = vector.insert_strided_slice %11, %v {offsets=[1], strides=[1]} : vector<2xf32> into vector<4xf32>
  %13 = vector.constant_mask [2] : vector<4xi1>
  %14 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %v : vector<4xf32>
  %15 = vector.fma %v, %v, %v : vector<4xf32>
  %16 = vector.vscale
  return
}
// -----
func.func @memory(%m: memref<4x?xi8>, %rows: memref<?xvector<2xi8>>, %cell: memref<i8>, %i: index, %p: i8, %k: vector<2xi1>, %v: vector<2xi8>) {
  %0 = vector.transfer_read %rows[%i], %v : memref<?xvector<2xi8>>, vector<3x2xi8>
  %1 = vector.transfer_read %cell[], %p : memref<i8>, vector<i8>
  %2 = vector.mask %k, %v { vector.transfer_read %m[%i, %i], %p : memref<4x?xi8>, vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  vector.mask %k { vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (a)>} : vector<2xi8>, memref<4x?xi8> } : vector<2xi1>
  vector.maskedstore %m[%i, %i], %k, %v : memref<4x?xi8>, vector<2xi1>, vector<2xi8>
  %3 = vector.expandload %m[%i, %i], %k, %v : memref<4x?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  vector.compressstore %m[%i, %i], %k, %v : memref<4x?xi8>, vector<2xi1>, vector<2xi8>
  return
}
// -----
func.func @scalable(%v: vector<[4]xi8>, %part: vector<2xi8>, %i: index, %m: memref<2x3xi8>) {
  %0 = vector.scalable.insert %part, %v[2] : vector<2xi8> into vector<[4]xi8>
  %1 = vector.scalable.extract %v[0] : vector<[2]xi8> from vector<[4]xi8>
  %2 = vector.create_mask %i : vector<[4]xi1>
  %3 = vector.create_mask %i : vector<i1>
  %4 = vector.type_cast %m : memref<2x3xi8> to memref<vector<2x3xi8>>
  return
}
// -----
// These are newer than MLIR 16.
func.func @newer(%v: vector<4xi8>, %m: memref<?xi8>, %t: tensor<?xi8>, %i: index, %k: vector<4xi1>) {
  %0 = vector.interleave %v, %v : vector<4xi8> -> vector<8xi8>
  %1, %2 = vector.deinterleave %v : vector<4xi8> -> vector<2xi8>
  %3 = vector.load %m[%i] {alignment = 4 : i64, nontemporal = true} : memref<?xi8>, vector<4xi8>
  %4 = vector.scatter %t[%i] [%v], %k, %v : tensor<?xi8>, vector<4xi8>, vector<4xi1>, vector<4xi8> -> tensor<?xi8>
  %5 = vector.mask %k { vector.yield %v : vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  vector.print str "text"
  vector.print %i : index punctuation <comma>
  vector.print punctuation <open>
  return
}
