/* The element types, under the names that the pipeline language gives them. */
#pragma OPENCL FP_CONTRACT OFF
