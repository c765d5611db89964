; A pointer carries any number unchanged, and a tagged address comes back from an integer.
; EXPECT: 4294967295 7 4294967288 2
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca ptr addrspace(1)
  %one = load i32, ptr addrspace(1) %in
  %wide = zext i32 %one to i64
  %number = add i64 %wide, 34359738365
  %carrier = getelementptr i8, ptr addrspace(1) null, i64 %number
  %carried = getelementptr i8, ptr addrspace(1) %carrier, i32 %one
  store volatile ptr addrspace(1) %carried, ptr %slot
  %back = load volatile i64, ptr %slot
  store i64 %back, ptr addrspace(1) %out
  %before = getelementptr i8, ptr addrspace(1) %in, i64 -8
  %start = ptrtoint ptr addrspace(1) %in to i64
  %earlier = ptrtoint ptr addrspace(1) %before to i64
  %distance = sub i64 %earlier, %start
  %low = trunc i64 %distance to i32
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %low, ptr addrspace(1) %out.2
  %marked = or i64 %start, %wide
  %moved = add i64 %marked, 3
  %second = inttoptr i64 %moved to ptr addrspace(1)
  %two = load i32, ptr addrspace(1) %second
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %two, ptr addrspace(1) %out.3
  ret void
}
