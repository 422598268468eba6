// PASSES: --one-shot-bufferize
!T = tensor<?x?xf32>
func.func @f(%a: !T, %b: !T, %x: f32, %i: index, %n: index) -> (!T, f32) {
  %part = tensor.extract_slice %a[%i, 0] [%n, %n] [1, 1] : !T to tensor<?x?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<?x?xf32>) -> tensor<?x?xf32>
  %whole = tensor.insert_slice %filled into %a[%i, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into !T
  %sum = linalg.add ins(%whole, %b : !T, !T) outs(%b : !T) -> !T
  %old = tensor.extract %a[%i, %n] : !T
  return %sum, %old : !T, f32
}
