; Values and members of size zero.
; EXPECT: 7
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%box = type { {}, [0 x i64], i32, [3 x {}] }

define internal spir_func %box @make({} %nothing, i32 %value) {
  %first = insertvalue %box poison, {} %nothing, 0
  %both = insertvalue %box %first, i32 %value, 2
  ret %box %both
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 6
  %a = load i32, ptr addrspace(1) %a.at
  %slot = alloca %box
  %none = alloca {}
  %made = call spir_func %box @make({} {}, i32 %a)
  store %box %made, ptr %slot
  store {} {}, ptr %none
  %at = getelementptr %box, ptr %slot, i32 0, i32 2
  %got = load i32, ptr %at
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %got, ptr addrspace(1) %out.0, align 4
  ret void
}
