; A helper and its kernel see the same local memory.
; EXPECT: 9
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@shared = internal addrspace(3) global i32 undef

define internal spir_func i32 @read() noinline {
  %value = load i32, ptr addrspace(3) @shared
  ret i32 %value
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 8
  %a = load i32, ptr addrspace(1) %a.at
  store i32 %a, ptr addrspace(3) @shared
  %got = call spir_func i32 @read()
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %got, ptr addrspace(1) %out.0, align 4
  ret void
}
