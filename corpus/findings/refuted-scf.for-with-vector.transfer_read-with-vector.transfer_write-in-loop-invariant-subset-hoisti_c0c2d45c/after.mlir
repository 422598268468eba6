func.func @f(%arg0: tensor<1xi8>, %arg1: vector<2xi1>, %arg2: i8) -> tensor<1xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0 : index
  %0 = vector.transfer_read %arg0[%c0_0], %arg2, %arg1 {in_bounds = [true]} : tensor<1xi8>, vector<2xi8>
  %1:2 = scf.for %arg3 = %c1 to %c0 step %c1 iter_args(%arg4 = %arg0, %arg5 = %0) -> (tensor<1xi8>, vector<2xi8>) {
    scf.yield %arg4, %arg5 : tensor<1xi8>, vector<2xi8>
  }
  %2 = vector.transfer_write %1#1, %1#0[%c0_0], %arg1 {in_bounds = [true]} : vector<2xi8>, tensor<1xi8>
  return %2 : tensor<1xi8>
}
