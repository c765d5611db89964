// The sine uses the instruction too. lavapipe lacks it, so this is only validated.
// TARGETS: vulkan
// FLAGS: --with shaderFmaFloat32
// ASM: SPV_KHR_fma
// ASM: OpFmaKHR
// ASM: OpFmaKHR
// REFLECTION: shaderFmaFloat32
kernel void test(global float *x) { x[0] = fma(x[0], x[0], sin(x[1])); }
