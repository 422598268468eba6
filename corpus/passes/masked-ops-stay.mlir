// An op inside `vector.mask` is not the op that it looks like, so it is not merged or folded.
// KEEPS: cse
// KEEPS: canonicalize
// KEEPS: sccp
func.func @f(%v: vector<2xi8>, %k: vector<2xi1>, %c: i8) -> (i8, i8) {
  %all = vector.reduction <add>, %v, %c : vector<2xi8> into i8
  %some = vector.mask %k { vector.reduction <add>, %v, %c : vector<2xi8> into i8 } : vector<2xi1> -> i8
  return %all, %some : i8, i8
}
func.func @constants(%k: vector<1xi1>) -> i8 {
  %ones = arith.constant dense<1> : vector<1xi8>
  %count = vector.mask %k { vector.reduction <add>, %ones : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %count : i8
}
