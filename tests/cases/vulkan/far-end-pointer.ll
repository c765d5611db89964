; Within one buffer, a pointer past 2 GiB is above its start, and one just before it is below. Neither gets a warning.
; WARNING-NOT: buffer
; EXPECT: 1 0
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %count = zext i32 %one to i64
  %back = sub i64 0, %count
  %far = getelementptr [2500000000 x i8], ptr addrspace(1) %in, i64 %count
  %before = getelementptr i32, ptr addrspace(1) %in, i64 %back
  %far.above = icmp ugt ptr addrspace(1) %far, %in
  %before.above = icmp ugt ptr addrspace(1) %before, %in
  %a = zext i1 %far.above to i32
  %b = zext i1 %before.above to i32
  %out.1 = getelementptr i8, ptr addrspace(1) %out, i64 4
  store i32 %a, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %out.1
  ret void
}
