// TARGETS: vulkan
// RUN: main
// ARG: image buffer 2 rgba i32 1..9
// EXPECT: 1 -4 3 4  -2 12 -14 -16
// ARG: image buffer 3 r i32 -4 2 -2
[[vk::binding(0)]] RWBuffer<int4> Out;
[[vk::binding(1)]] Buffer<int> In;

[numthreads(1, 1, 1)]
void main() {
  uint count;
  In.GetDimensions(count);
  Out[0].y = In[0];
  Out[1] *= In[count - 1];
  Out[1][In[1] - 1] = 12;
  Out[1].x += 8;
}
