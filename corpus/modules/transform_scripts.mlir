// A script that a pass erases is no part of the program.
// EXPECT: f proved
module attributes {transform.with_named_sequence} {
  func.func @f(%x: i8) -> i8 { return %x : i8 }
  "transform.named_sequence"() <{function_type = (!transform.any_op) -> (), sym_name = "main"}> ({
  ^bb0(%root: !transform.any_op):
    "transform.yield"() : () -> ()
  }) : () -> ()
}
// AFTER
func.func @f(%x: i8) -> i8 { return %x : i8 }

// -----
// Nor is one in a module of its own, or one with no name. The functions beside it still count.
// EXPECT: f refuted
// CHANGE: @scripts => @renamed
// CHANGE: transform.print => transform.other
// CHANGE: return %x => return %y
func.func @f(%x: i8, %y: i8) -> i8 { return %x : i8 }
module @scripts attributes {transform.with_named_sequence} {
  "transform.named_sequence"() <{function_type = () -> (), sym_name = "main"}> ({
    "transform.yield"() : () -> ()
  }) : () -> ()
}
"transform.sequence"() ({
  "transform.print"() : () -> ()
}) : () -> ()
