#include "weft/detail/profile/summary.ipp"
#include "weft/detail/profile/summary_json.ipp"
#include "weft/detail/profile/summary_text.ipp"
#include "weft/detail/profile/trace_file.ipp"
