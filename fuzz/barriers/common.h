// What the generated kernels of every dialect share. The dialect's header follows this one.
typedef unsigned u32;
#if WARP_SIZE == 64
typedef unsigned long long Lanes;
#else
typedef u32 Lanes;
#endif

#if AXES == 1
#define LINEAR(id, size) ((u32)id(x))
#elif AXES == 2
#define LINEAR(id, size) ((u32)id(y) * (u32)size(x) + (u32)id(x))
#else
#define LINEAR(id, size) (((u32)id(z) * (u32)size(y) + (u32)id(y)) * (u32)size(x) + (u32)id(x))
#endif
enum { x, y, z };

#define THREAD LINEAR(LOCAL_ID, LOCAL_SIZE)
#define BLOCK LINEAR(GROUP_ID, GROUPS)
#define LANE (THREAD % WARP_SIZE)
#define WARP (THREAD / WARP_SIZE)

#define FULL (~(Lanes)0)
#define TILE(width) ((((Lanes)1 << width) - 1) << LANE / width * width)
#define HOLDS(mask, lane) ((u32)(lane < WARP_SIZE && (mask >> lane & 1)))
#define VOLATILE_SLOTS ((volatile u32 *)slots)

#define RETURN return
// LLVM may delete a store that only a trap follows, though other invocations read it.
#define TRAP ({ __asm__ volatile("" ::: "memory"); __builtin_trap(); })
