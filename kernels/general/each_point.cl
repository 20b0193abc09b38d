/* The loop over the words of an interpreter's register. Local memory bounds its speed, so unrolling
 * it would only make the program slower to build. Requires POINTS. */
#ifndef GENERAL_EACH_POINT_CL
#define GENERAL_EACH_POINT_CL

#ifndef POINTS
#error "define POINTS first"
#endif

#define EACH_POINT(k) _Pragma("unroll 1") for (int k = 0; k < POINTS; k++)

#endif
