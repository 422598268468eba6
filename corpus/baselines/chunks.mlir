// The input of `format-1.jsonl`, which every release must read. Change neither.
// RUN: toy-opt %s --pass -split-input-file
// RUN: sed s/a/b/ %s | toy-opt --pass
#map = affine_map<(d0) -> (d0 + 1)>
func.func private @g(index)
func.func @f(%x: i8, %y: i8, %i: index) -> i8 {
  %j = affine.apply #map(%i)
  call @g(%j) : (index) -> ()
  %r = arith.subi %x, %y : i8
  return %r : i8
}
// -----
func.func @f(%x: i8, %y: i8) -> i8 {
  cf.br ^next
^next:
  %r = arith.subi %x, %y : i8
  return %r : i8
}
