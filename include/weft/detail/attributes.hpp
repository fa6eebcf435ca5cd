#pragma once

// weftc defines WEFT_COMPILER. It lowers a call of a WEFT_BUILTIN function to the operation of that name and never
// reads its body, which is the host's.
#ifdef WEFT_COMPILER
#define WEFT_BUILTIN(name) __attribute__((annotate("weft:" name)))
#else
#define WEFT_BUILTIN(name)
#endif

#ifdef __GNUC__
#define WEFT_FLATTEN __attribute__((flatten))
#else
#define WEFT_FLATTEN
#endif
