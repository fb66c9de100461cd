// A shuffle here indexes only 32 bytes, so a table of 256 would take longer than single loads.
inline constexpr auto look_up = look_up_singly;
