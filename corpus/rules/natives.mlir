// The meaning of the native rewrites in natives.pdll.
// Overflow flags are a number, in which nsw is 1 and nuw is 2.

!T = i32

func.func @sum(%a: !T, %b: !T) -> !T {
  %sum = arith.addi %a, %b : !T
  return %sum : !T
}

func.func @difference(%a: !T, %b: !T) -> !T {
  %difference = arith.subi %a, %b : !T
  return %difference : !T
}

func.func @product(%a: !T, %b: !T) -> !T {
  %product = arith.muli %a, %b : !T
  return %product : !T
}

func.func @common(%f: i8, %g: i8) -> i8 {
  %both = arith.andi %f, %g : i8
  return %both : i8
}

// Clears nsw if %signed, and nuw if %unsigned.
func.func private @without(%flags: i8, %signed: i1, %unsigned: i1) -> i8 {
  %all = arith.constant -1 : i8
  %all_but_nsw = arith.constant -2 : i8
  %all_but_nuw = arith.constant -3 : i8
  %0 = arith.select %signed, %all_but_nsw, %all : i8
  %1 = arith.select %unsigned, %all_but_nuw, %all : i8
  %mask = arith.andi %0, %1 : i8
  %kept = arith.andi %flags, %mask : i8
  return %kept : i8
}

func.func @unlessOverflowInSum(%flags: i8, %a: !T, %b: !T) -> i8 {
  %zero = arith.constant 0 : !T
  %sum, %unsigned = arith.addui_extended %a, %b : !T, i1
  %went_down = arith.cmpi slt, %sum, %a : !T
  %should_go_down = arith.cmpi slt, %b, %zero : !T
  %signed = arith.xori %went_down, %should_go_down : i1
  %kept = call @without(%flags, %signed, %unsigned) : (i8, i1, i1) -> i8
  return %kept : i8
}

func.func @unlessOverflowInDifference(%flags: i8, %a: !T, %b: !T) -> i8 {
  %zero = arith.constant 0 : !T
  %difference = arith.subi %a, %b : !T
  %is_negative = arith.cmpi slt, %difference, %zero : !T
  %should_be_negative = arith.cmpi slt, %a, %b : !T
  %signed = arith.xori %is_negative, %should_be_negative : i1
  %unsigned = arith.cmpi ult, %a, %b : !T
  %kept = call @without(%flags, %signed, %unsigned) : (i8, i1, i1) -> i8
  return %kept : i8
}

func.func @unlessOverflowInProduct(%flags: i8, %a: !T, %b: !T) -> i8 {
  %zero = arith.constant 0 : !T
  %ones = arith.constant -1 : !T
  %low, %signed_high = arith.mulsi_extended %a, %b : !T
  %is_negative = arith.cmpi slt, %low, %zero : !T
  %sign = arith.select %is_negative, %ones, %zero : !T
  %signed = arith.cmpi ne, %signed_high, %sign : !T
  %_, %unsigned_high = arith.mului_extended %a, %b : !T
  %unsigned = arith.cmpi ne, %unsigned_high, %zero : !T
  %kept = call @without(%flags, %signed, %unsigned) : (i8, i1, i1) -> i8
  return %kept : i8
}
