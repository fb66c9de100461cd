inline void look_up(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                    Index count) {
  Index done = 0;
  constexpr int quarter = 64;  // what one instruction indexes; it leaves bytes past that alone
  const std::array quarters{vld1q_u8_x4(table), vld1q_u8_x4(table + quarter),
                            vld1q_u8_x4(table + 2 * quarter), vld1q_u8_x4(table + 3 * quarter)};
  for (; done + 16 <= count; done += 16) {
    uint8x16_t indices = vld1q_u8(source + done);
    uint8x16_t found = indices;
    WEFT_UNROLL
    for (const uint8x16x4_t& entries : quarters) {
      found = vqtbx4q_u8(found, entries, indices);
      indices = vsubq_u8(indices, vdupq_n_u8(quarter));
    }
    vst1q_u8(target + done, found);
  }
  look_up_singly(table, source + done, target + done, count - done);
}
