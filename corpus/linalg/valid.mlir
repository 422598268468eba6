func.func @f(%a: tensor<4xf32>) {
  %r = linalg.generic {doc = "x", indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32):
    %i = linalg.index 0 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
func.func @f(%a: tensor<4x4xf32>) {
  %r = linalg.map { arith.addf {fastmath = #arith.fastmath<nnan>} } ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>)
  %s = linalg.map ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) {note} (%x: f32, %y: f32) { linalg.yield %y : f32 }
  return
}

// -----
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>) {
  %r = linalg.reduce { arith.subf } ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1]
  %s = linalg.reduce ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [0] (%x: f32, %y: f32) {
    %d = arith.subf %x, %y : f32
    linalg.yield %d : f32
  }
  return
}

// -----
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>) {
  %r = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 0]
  %s = linalg.broadcast ins(%v : tensor<4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [1]
  return
}

// -----
func.func @f(%x: i32, %m: memref<?x?xi32>, %n: memref<?x?xi8>) {
  linalg.fill ins(%x : i32) outs(%m : memref<?x?xi32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%n : memref<?x?xi8>) outs(%m : memref<?x?xi32>)
  return
}

// -----
func.func @f(%m: memref<?x?xi32>) {
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
      {note} ins(%m, %m : memref<?x?xi32>, memref<?x?xi32>) outs(%m : memref<?x?xi32>)
  linalg.matmul ins(%m, %m : memref<?x?xi32>, memref<?x?xi32>) outs(%m : memref<?x?xi32>)
  return
}

// -----
func.func @f(%m: memref<?x?xi32>) {
  linalg.contract indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%m, %m : memref<?x?xi32>, memref<?x?xi32>) outs(%m : memref<?x?xi32>)
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  %s = linalg.softmax dimension(0) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%m: memref<?x?x?xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
      ins(%m, %m : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%m : memref<?x?x?xf32>)
  linalg.softmax dimension(2) ins(%m : memref<?x?x?xf32>) outs(%m : memref<?x?x?xf32>)
  return
}

// -----
func.func @f(%a: tensor<?x3xi8>, %p: tensor<3x?x?xi8>, %x: i8, %n: index) {
  %r = linalg.pack %a padding_value(%x : i8) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n]
      into %p : tensor<?x3xi8> -> tensor<3x?x?xi8>
  return
}

// -----
func.func @f(%a: tensor<3xi8>, %p: tensor<2x2xi8>) {
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<2x2xi8> -> tensor<3xi8>
  return
}
