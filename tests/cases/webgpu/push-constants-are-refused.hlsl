// TARGETS: webgpu
// REFUSED: WebGPU has no push constants, such as `settings`
struct Settings { uint count; };
[[vk::push_constant]] Settings settings;
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;

[numthreads(1, 1, 1)]
void main() { Out[0] = settings.count; }
