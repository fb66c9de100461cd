#include "weft/detail/import/tflite/load.ipp"
