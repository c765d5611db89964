// The views do not fit in the push constants, so they go into the buffer of plain values.
// TARGETS: vulkan
// FLAGS: --abi buffer-views --abi any-size
// REFLECTION: "in_buffer": [
// ARG: buffer 0 5 6
// EXPECT: 16
// ARG: @0+4
// ARG: @0+8
// ARG: null
// ARG: value 5*32
typedef struct { uint words[32]; } Large;
kernel void test(global uint *out, global uint *a, global uint *b, global uint *c, Large large) {
  out[get_global_id(0)] = *a + *b + (c ? *c : large.words[31]);
}
