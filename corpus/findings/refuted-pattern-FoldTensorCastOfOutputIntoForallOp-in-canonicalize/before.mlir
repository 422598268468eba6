func.func @f(%arg0: tensor<1x1xi8>, %arg1: tensor<1x1xi8>, %arg2: tensor<?x1xi8>) -> tensor<?x1xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0 : index
  %c1_1 = arith.constant 1 : index
  %extracted_slice = tensor.extract_slice %arg0[0, %c0] [%c1, 1] [%c0_0, 1] : tensor<1x1xi8> to tensor<?x1xi8>
  %0:2 = scf.forall (%arg3) = (0) to (%c1) step (%c1_1) shared_outs(%arg4 = %extracted_slice, %arg5 = %arg2) -> (tensor<?x1xi8>, tensor<?x1xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg1 into %arg5[%arg3, 0] [1, 1] [1, 1] : tensor<1x1xi8> into tensor<?x1xi8>
    }
  }
  return %0#0 : tensor<?x1xi8>
}
