// TARGETS: webgpu
// REFUSED: a kernel on WebGPU cannot take one of OpenCL's images
kernel void test(write_only image2d_t image) { write_imagef(image, (int2)0, 1.0f); }
