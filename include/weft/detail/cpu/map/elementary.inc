inline void exp_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return exp(x); });
}
inline void log_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return log(x); });
}
inline void sin_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return sin(x); });
}
inline void cos_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return cos(x); });
}
inline void erf_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return erf(x); });
}
inline void sqrt_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return sqrt(x); });
}
inline void rsqrt_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return inverse_sqrt(x); });
}
inline void floor_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return floor(x); });
}
inline void round_row(const MapRow& row) {
  vector_row<1>(row, [](auto x) { return round_to_even(x); });
}
inline void floor_divide_row(const MapRow& row) {
  vector_row<2>(row, [](auto a, auto b) { return floor(quotient(a, b)); });
}
