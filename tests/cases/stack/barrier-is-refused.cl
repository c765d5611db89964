// REFUSED: is recursive, and reaches a barrier
// REFUSED: call chain: ...@descend -> @descend
static void descend(local uint *tile, uint n) {
    if (n == 0) return;
    descend(tile, n - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[get_local_id(0)] += n;
}

kernel void test(local uint *tile, uint n) { descend(tile, n); }
