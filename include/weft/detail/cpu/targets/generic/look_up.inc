// No shuffle here indexes bytes.
inline constexpr auto look_up = look_up_singly;
