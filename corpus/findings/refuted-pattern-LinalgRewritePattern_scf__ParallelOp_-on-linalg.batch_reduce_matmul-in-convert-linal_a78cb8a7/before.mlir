func.func @f(%arg0: memref<1x1x1xi8>, %arg1: i64, %arg2: memref<1x1xi64>) {
  linalg.batch_reduce_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg0 : memref<1x1x1xi8>, memref<1x1x1xi8>) outs(%arg2 : memref<1x1xi64>)
  return
}
