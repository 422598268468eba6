func.func @f(%arg0: memref<3xi8>, %arg1: i8) {
  %true = arith.constant true
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c-1 = arith.constant -1 : index
  %false = arith.constant false
  scf.if %false {
  } else {
    scf.if %true {
      func.call @parallel_compute_fn(%c0, %c-1, %c-1, %c2, %c1, %c1, %arg1, %arg0) : (index, index, index, index, index, index, i8, memref<3xi8>) -> ()
    } else {
      %0 = "async.create_group"(%c0) : (index) -> !async.group
      func.call @async_dispatch_fn(%0, %c0, %c1, %c-1, %c-1, %c2, %c1, %c1, %arg1, %arg0) : (!async.group, index, index, index, index, index, index, index, i8, memref<3xi8>) -> ()
      "async.await_all"(%0) : (!async.group) -> ()
    }
  }
  return
}
func.func private @parallel_compute_fn(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: i8, %arg7: memref<3xi8>) {
  %c1 = arith.constant 1 : index
  %c-1 = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.muli %arg0, %arg1 : index
  %1 = arith.addi %0, %arg1 : index
  %2 = arith.minsi %1, %c-1 : index
  %3 = arith.subi %2, %c1 : index
  %4 = arith.remsi %0, %c-1 : index
  %5 = arith.remsi %3, %c-1 : index
  %6 = arith.addi %5, %c1 : index
  scf.for %arg8 = %4 to %6 step %c1 {
    %7 = arith.addi %arg8, %c2 : index
    %8 = memref.atomic_rmw addi %arg6, %arg7[%7] : (i8, memref<3xi8>) -> i8
  }
  return
}
func.func private @async_dispatch_fn(%arg0: !async.group, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: i8, %arg9: memref<3xi8>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0:2 = scf.while (%arg10 = %arg1, %arg11 = %arg2) : (index, index) -> (index, index) {
    %1 = arith.subi %arg11, %arg10 : index
    %2 = arith.cmpi sgt, %1, %c1 : index
    scf.condition(%2) %arg10, %arg11 : index, index
  } do {
  ^bb0(%arg10: index, %arg11: index):
    %1 = arith.subi %arg11, %arg10 : index
    %2 = arith.divsi %1, %c2 : index
    %3 = arith.addi %arg10, %2 : index
    %4 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      func.call @async_dispatch_fn(%arg0, %3, %arg11, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9) : (!async.group, index, index, index, index, index, index, index, i8, memref<3xi8>) -> ()
      "async.yield"() : () -> ()
    }) : () -> !async.token
    %5 = "async.add_to_group"(%4, %arg0) : (!async.token, !async.group) -> index
    scf.yield %arg10, %3 : index, index
  }
  call @parallel_compute_fn(%arg1, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9) : (index, index, index, index, index, index, i8, memref<3xi8>) -> ()
  return
}
