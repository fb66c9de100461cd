#include "weft/detail/import/onnx/load.ipp"
