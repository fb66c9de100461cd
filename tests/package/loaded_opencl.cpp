// A program that finds OpenCL at run time, and so is built where there is no OpenCL library to link.

#include <cstdio>
#include <weft/opencl/loader.hpp>

int main() {
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  std::printf("%u OpenCL platforms\n", platforms);
}
