// PASSES: --canonicalize
!T = tensor<?x?xf32>
func.func @f(%a: !T, %x: f32, %l: index, %h: index) -> tensor<?x?xf32> {
  %inner = tensor.pad %a low[%l, 1] high[2, %h] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : !T to tensor<?x?xf32>
  %outer = tensor.pad %inner low[3, %h] high[%l, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  return %outer : tensor<?x?xf32>
}
