func.func @f() -> index {
  %idx2 = index.constant 2
  %idx-9223372036854775808 = index.constant -9223372036854775808
  %0 = index.ceildivs %idx-9223372036854775808, %idx2
  return %0 : index
}
