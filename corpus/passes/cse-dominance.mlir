// CSE merges `%swapped` with the op that dominates it, and erases what is unused.
// CHANGES: cse
func.func @f(%x: i8, %y: i8, %c: i1) {
  %sum = arith.addi %x, %y : i8
  %difference = arith.subi %x, %y : i8
  cf.cond_br %c, ^then, ^else
^then:
  %swapped = arith.addi %y, %x : i8
  %dead = arith.muli %x, %x : i8
  %deader = arith.muli %dead, %y : i8
  %flagged = arith.addi %x, %y overflow<nsw> : i8
  %reversed = arith.subi %y, %x : i8
  "probe.sink"(%swapped, %difference, %flagged, %reversed) : (i8, i8, i8, i8) -> ()
  return
^else:
  %sibling = arith.subi %y, %x : i8
  "probe.sink"(%sibling, %sum) : (i8, i8) -> ()
  return
}
