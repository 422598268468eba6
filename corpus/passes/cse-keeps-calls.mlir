// CSE keeps calls, and stays out of ops that may be isolated.
// KEEPS: cse
func.func private @next() -> i8
func.func @f(%c: i1) -> (i8, i8, i8, i8) {
  %a = call @next() : () -> i8
  %b = call @next() : () -> i8
  %one = arith.constant 1 : i8
  "other.region"() ({
    %again = arith.constant 1 : i8
    "other.yield"(%again) : (i8) -> ()
  }) : () -> ()
  scf.if %c {
    %inner = arith.constant 2 : i8
    "probe.sink"(%inner) : (i8) -> ()
  }
  %two = arith.constant 2 : i8
  return %a, %b, %one, %two : i8, i8, i8, i8
}
