func.func @create(%x: f32, %n: index) {
  %0 = tensor.empty(%n) : tensor<?x4xf32>
  %1 = tensor.splat %x : tensor<2xf32>
  %2 = tensor.splat %x[%n] : tensor<?xf32>
  %3 = tensor.from_elements %x, %x : tensor<2xf32>
  %4 = tensor.from_elements : tensor<0xf32>
  %5 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32>
  return
}
// -----
func.func @parts(%t: tensor<?x4xf32>, %n: index) {
  %0 = tensor.extract %t[%n, %n] : tensor<?x4xf32>
  %1 = tensor.insert %0 into %t[%n, %n] : tensor<?x4xf32>
  %2 = tensor.extract_slice %t[%n, 0] [%n, 1] [1, %n] : tensor<?x4xf32> to tensor<?xf32>
  %3 = tensor.insert_slice %2 into %t[0, 1] [%n, 1] [2, 1] : tensor<?xf32> into tensor<?x4xf32>
  %4 = tensor.pad %2 nofold low[%n] high[1] {
  ^bb0(%i: index):
    tensor.yield %0 : f32
  } {note.kept} : tensor<?xf32> to tensor<?xf32>
  %5 = tensor.concat dim(0) %2, %4 : (tensor<?xf32>, tensor<?xf32>) -> tensor<9xf32>
  return
}
// -----
func.func @shapes(%t: tensor<?x4xf32>, %n: index, %shape: tensor<1xi32>) {
  %0 = tensor.dim %t, %n : tensor<?x4xf32>
  %1 = tensor.cast %t : tensor<?x4xf32> to tensor<*xf32>
  %2 = tensor.rank %1 : tensor<*xf32>
  %3 = tensor.bitcast %t : tensor<?x4xf32> to tensor<?x4xui32>
  %4 = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %5 = tensor.expand_shape %4 [[0, 1]] output_shape [2, %n] : tensor<?xf32> into tensor<2x?xf32>
  %6 = tensor.reshape %1(%shape) : (tensor<*xf32>, tensor<1xi32>) -> tensor<?xf32>
  return
}
// -----
func.func @coordinates(%t: tensor<4xf32>, %at: tensor<2x1xindex>) {
  %0 = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  %1 = tensor.scatter %0 into %t[%at] scatter_dims([0]) unique : (tensor<2xf32>, tensor<4xf32>, tensor<2x1xindex>) -> tensor<4xf32>
  return
}
// -----
func.func @buffers(%m: memref<?xi8>, %n: index, %c: i1) {
  %0 = bufferization.to_tensor %m restrict writable : memref<?xi8> to tensor<?xi8>
  %1 = bufferization.to_buffer %0 read_only : tensor<?xi8> to memref<?xi8>
  %2 = bufferization.alloc_tensor(%n) size_hint = %n : tensor<?xi8>
  %3 = bufferization.alloc_tensor() copy(%0) : tensor<?xi8>
  %4 = bufferization.clone %m : memref<?xi8> to memref<?xi8>
  bufferization.materialize_in_destination %0 in writable %4 : (tensor<?xi8>, memref<?xi8>) -> ()
  %5 = bufferization.dealloc (%4 : memref<?xi8>) if (%c) retain (%m : memref<?xi8>)
  bufferization.dealloc_tensor %2 : tensor<?xi8>
  return
}
