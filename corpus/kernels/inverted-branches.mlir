// Canonicalizing swaps the regions of each scf.if, which have different numbers of events.
func.func private @next() -> i1
func.func private @left()
func.func private @right()

func.func @f() {
  %true = arith.constant true
  %v0 = func.call @next() : () -> i1
  %n0 = arith.xori %v0, %true : i1
  scf.if %n0 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v1 = func.call @next() : () -> i1
  %n1 = arith.xori %v1, %true : i1
  scf.if %n1 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v2 = func.call @next() : () -> i1
  %n2 = arith.xori %v2, %true : i1
  scf.if %n2 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v3 = func.call @next() : () -> i1
  %n3 = arith.xori %v3, %true : i1
  scf.if %n3 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v4 = func.call @next() : () -> i1
  %n4 = arith.xori %v4, %true : i1
  scf.if %n4 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v5 = func.call @next() : () -> i1
  %n5 = arith.xori %v5, %true : i1
  scf.if %n5 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v6 = func.call @next() : () -> i1
  %n6 = arith.xori %v6, %true : i1
  scf.if %n6 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v7 = func.call @next() : () -> i1
  %n7 = arith.xori %v7, %true : i1
  scf.if %n7 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v8 = func.call @next() : () -> i1
  %n8 = arith.xori %v8, %true : i1
  scf.if %n8 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v9 = func.call @next() : () -> i1
  %n9 = arith.xori %v9, %true : i1
  scf.if %n9 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v10 = func.call @next() : () -> i1
  %n10 = arith.xori %v10, %true : i1
  scf.if %n10 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v11 = func.call @next() : () -> i1
  %n11 = arith.xori %v11, %true : i1
  scf.if %n11 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v12 = func.call @next() : () -> i1
  %n12 = arith.xori %v12, %true : i1
  scf.if %n12 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v13 = func.call @next() : () -> i1
  %n13 = arith.xori %v13, %true : i1
  scf.if %n13 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v14 = func.call @next() : () -> i1
  %n14 = arith.xori %v14, %true : i1
  scf.if %n14 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  %v15 = func.call @next() : () -> i1
  %n15 = arith.xori %v15, %true : i1
  scf.if %n15 { func.call @left() : () -> () } else { func.call @right() : () -> ()
    func.call @left() : () -> () }
  return
}
