func.func @f(%arg0: i8) -> vector<[1]xi8> {
  %0 = vector.broadcast %arg0 : i8 to vector<[1]xi8>
  return %0 : vector<[1]xi8>
}
