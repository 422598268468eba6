func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
  return %arg0 : index
}
