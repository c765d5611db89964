// Without device addresses there is none that lasts.
// BUILD: clang-22 -cl-std=CL2.0 -O2
// TARGETS: vulkan
// FLAGS: --abi lasting-addresses
// REFUSED: outlives the launch
// REFUSED: --feature physical-storage-buffer
global uint *global kept;
kernel void keep(global uint *buffer) { kept = buffer; }
kernel void test(global uint *out) { *out = *kept; }
