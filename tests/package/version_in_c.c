#include <string.h>
#include <weft/c_api.h>

int main(void) { return strcmp(weft_version(), FOUND_VERSION) != 0; }
