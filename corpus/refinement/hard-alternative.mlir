// The prover cannot decide this pair under O2, but the input that refutes it holds there too.
// WITH: little effort

// EXPECT: refuted value
func.func @src(%x: i128, %y: i128) -> i1 {
  %v3 = arith.muli %y, %x : i128
  %v7 = arith.remsi %v3, %x : i128
  %v10 = arith.constant 66828216736085840861407282181163847596 : i128
  %v11 = arith.cmpi eq, %v7, %v10 : i128
  %z = arith.xori %v11, %v11 : i1
  return %z : i1
}
func.func @tgt(%x: i128, %y: i128) -> i1 {
  %v3 = arith.muli %y, %x : i128
  %v7 = arith.remsi %v3, %x : i128
  %v10 = arith.constant 66828216736085840861407282181163847596 : i128
  %v11 = arith.cmpi eq, %v7, %v10 : i128
  return %v11 : i1
}
