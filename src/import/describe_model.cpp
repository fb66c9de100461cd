// A unit of its own, so that only a program which describes models needs libzip.

#include "weft/detail/import/describe_model.ipp"
