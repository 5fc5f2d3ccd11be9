// What an editor reads before each file, in place of the CUDA toolkit's headers. No compiler reads it.
//
// It covers the standard headers too, so those in `standard` are empty.

#include "shim.h"

// An editor should show `main` under its own name.
#undef main
