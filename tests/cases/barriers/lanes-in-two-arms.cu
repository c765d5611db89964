// Lanes of one mask meet in different arms, and the odd ones first meet among themselves.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 204 101 202 103 208 105 206 107 212 109 210 111 216 113 214 115 220 117 218 119 224 121 222 123 228 125 226
// EXPECT: 127 232 129 230 131 236 133 234 135 240 137 238 139 244 141 242 143 248 145 246 147 252 149 250 151 256 153
// EXPECT: 254 155 260 157 258 159 264 161 262 163
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  unsigned value = in[t];
  if (t % 2) {
    value = __shfl_xor_sync(0xaaaaaaaa, value, 2);
    out[t] = __shfl_xor_sync(~0u, value, 1) + 100;
  } else {
    out[t] = __shfl_xor_sync(~0u, value, 1) + 200;
  }
}
