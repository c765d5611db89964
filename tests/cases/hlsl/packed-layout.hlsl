// clang packs this struct into 20 bytes, which only the scalar layout allows.
// TARGETS: vulkan
// REFLECTION: scalarBlockLayout
// RUN: main
// ARG: buffer 0*5 1 2 3 0 0
// EXPECT: 0*5 1 2 3 _ 5
struct Cell { uint3 place; uint sum; };
[[vk::binding(0)]] RWStructuredBuffer<Cell> Cells;

[numthreads(1, 1, 1)]
void main() { Cells[1].sum = Cells[1].place.y + Cells[1].place.z; }
