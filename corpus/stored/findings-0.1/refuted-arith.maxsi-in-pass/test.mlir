// RUN: sh tool.sh --pass < %s | foldcheck check %s -
// END.

// arith.maxsi in pass: a result changed
func.func @f(%arg0: i8, %arg1: i8) -> i8 {
  %0 = arith.maxsi %arg0, %arg1 : i8
  return %0 : i8
}
