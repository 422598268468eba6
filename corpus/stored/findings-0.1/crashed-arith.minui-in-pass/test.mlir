// RUN: sh tool.sh --pass < %s | foldcheck check %s -
// END.

// arith.minui in pass: died with signal 11 (SIGSEGV)
func.func @f(%arg0: i8) -> i8 {
  %0 = arith.minui %arg0, %arg0 : i8
  return %0 : i8
}
