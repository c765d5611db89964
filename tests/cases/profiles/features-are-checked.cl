// TARGETS: vulkan
// FLAGS: --profile android
// REFUSED: shaderStorageImageWriteWithoutFormat, which the profile android lacks
// REFUSED: --with shaderStorageImageWriteWithoutFormat
kernel void test(write_only image2d_t image) { write_imagef(image, (int2)0, 1.0f); }
