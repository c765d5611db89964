// Workgroup memory has no offsets on Vulkan, so the device aligns the word, and each struct takes 8 bytes and not 5.
// TARGETS: vulkan
// EXPECT: 2 3
// REFLECTION: "workgroup_bytes": 32
struct __attribute__((packed)) entry { uchar tag; uint value; };

kernel void test(global uint *out, global uint *in) {
  volatile local struct entry table[4];
  table[in[0]].tag = in[1];
  table[in[0]].value = in[2];
  out[0] = table[in[0]].tag;
  out[1] = table[in[0]].value;
}
