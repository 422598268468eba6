// Loops whose bounds cannot overflow, for the passes that change the form of a loop.

func.func private @use(index)

func.func @products(%count: i16, %x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %count : i16 to index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i64 {
    %k = arith.index_cast %i : index to i64
    %t = arith.muli %s, %k : i64
    %u = arith.addi %t, %x : i64
    scf.yield %u : i64
  }
  return %r : i64
}

func.func @floats(%count: i16, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = arith.index_castui %count : i16 to index
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%s = %x) -> f32 {
    %t = arith.mulf %s, %x : f32
    %u = math.tanh %t : f32
    scf.yield %u : f32
  }
  return %r : f32
}

func.func @events(%count: i16) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %n = arith.index_castui %count : i16 to index
  scf.for %i = %c0 to %n step %c3 {
    %j = arith.addi %i, %c5 : index
    func.call @use(%j) : (index) -> ()
  }
  return
}

func.func @nest(%count: i16, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = arith.index_castui %count : i16 to index
  %r = scf.for %i = %c0 to %n step %c2 iter_args(%s = %x) -> i32 {
    %inner = scf.for %j = %c0 to %n step %c2 iter_args(%t = %s) -> i32 {
      %k = arith.index_cast %j : index to i32
      %u = arith.xori %t, %k : i32
      %v = arith.addi %u, %x : i32
      scf.yield %v : i32
    }
    scf.yield %inner : i32
  }
  return %r : i32
}

func.func @affine(%x: i32) -> i32 {
  %r = affine.for %i = 3 to 100001 step 5 iter_args(%s = %x) -> i32 {
    %k = arith.index_cast %i : index to i32
    %t = arith.muli %s, %k : i32
    %u = arith.addi %t, %x : i32
    affine.yield %u : i32
  }
  return %r : i32
}

func.func @counting(%count: i16, %x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %n = arith.extui %count : i16 to i32
  %r:2 = scf.while (%i = %c0, %s = %x) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    scf.condition(%go) %i, %s : i32, i32
  } do {
  ^bb0(%i: i32, %s: i32):
    %t = arith.muli %s, %x : i32
    %j = arith.addi %i, %c1 : i32
    scf.yield %j, %t : i32, i32
  }
  return %r#1 : i32
}
