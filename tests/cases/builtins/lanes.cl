// EXPECT: 4 1 8 5  2 1 2 1  0 -1 1 0  1 0  70  -4 8 -4
kernel void test(global int *out, global const int *in) {
  int4 low = vload4(0, in), high = vload4(1, in);
  vstore4(shuffle2(low, high, (uint4)(in[2], 8, in[6], in[11])), 0, out);
  vstore4(select((int4)1, (int4)2, (int4)(-in[0], in[0], -in[5], 0)), 1, out);
  float2 odd = (float2)(in[0], as_float(0x7fc00000 + in[0]));
  vstore2(isnan(odd), 4, out);
  out[10] = isfinite(odd.x), out[11] = isequal(odd.y, odd.y);
  out[12] = any(vload16(0, in) - 2), out[13] = all(vload16(0, in) - 16);
  out[14] = dot(convert_float4(low), convert_float4(high));
  vstore3(convert_int3(cross(convert_float3(low.xyz), convert_float3(high.xyz))), 5, out);
}
