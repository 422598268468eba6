// Where properties are printed, an attribute outside them is discardable.
// EXPECT: f proved
// CHANGE: (%x, %y) {tag} => (%y, %x)
"func.func"() <{function_type = (i8, i8) -> i8, sym_name = "f"}> ({
^bb0(%x: i8, %y: i8):
  %r = "arith.andi"(%x, %y) {tag} : (i8, i8) -> i8
  "func.return"(%r) : (i8) -> ()
}) : () -> ()

// -----
// One among them may be a flag of a newer release.
// EXPECT: f unsupported "`tag`"
// CHANGE: (%x, %y) => (%y, %x) <{tag}>
"func.func"() <{function_type = (i8, i8) -> i8, sym_name = "f"}> ({
^bb0(%x: i8, %y: i8):
  %r = "arith.andi"(%x, %y) : (i8, i8) -> i8
  "func.return"(%r) : (i8) -> ()
}) : () -> ()

// -----
// Without properties, only a leading underscore tells.
// EXPECT: f unsupported "`tag`"
// EXPECT: g proved
// CHANGE: %x, %y { => %y, %x {
func.func @f(%x: i8, %y: i8) -> i8 {
  %r = arith.andi %x, %y {tag} : i8
  return %r : i8
}
func.func @g(%x: i8, %y: i8) -> i8 {
  %r = arith.andi %x, %y {__root__} : i8
  return %r : i8
}
