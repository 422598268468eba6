func.func @f(%arg0: tensor<1xi8>, %arg1: tensor<1xi8>) -> (tensor<1xi8>, tensor<1xi8>) {
  %0:2 = scf.forall (%arg2) in (1) shared_outs(%arg3 = %arg1, %arg4 = %arg0) -> (tensor<1xi8>, tensor<1xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg1 into %arg4[%arg2] [1] [1] : tensor<1xi8> into tensor<1xi8>
      tensor.parallel_insert_slice %arg0 into %arg3[%arg2] [1] [1] : tensor<1xi8> into tensor<1xi8>
    }
  }
  return %0#0, %0#1 : tensor<1xi8>, tensor<1xi8>
}
