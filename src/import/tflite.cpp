#include "weft/detail/import/load_model.ipp"
#include "weft/detail/import/tflite/load.ipp"
