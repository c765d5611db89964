; A returned pointer into one variable, at a known offset, is nothing at all.
; TARGETS: vulkan
; ASM: "foo"
; ASM-NOT: OpReturnValue
target triple = "spirv-unknown-vulkan1.3-compute"

%A = type { i32, i32 }
%B = type { %A, i32, %A }
@result = internal addrspace(10) global i32 0

define internal spir_func ptr @foo(ptr %base) {
  %last = getelementptr %B, ptr %base, i32 0, i32 2
  ret ptr %last
}

define void @main() #0 {
  %b = alloca %B
  store %B zeroinitializer, ptr %b
  %last = call spir_func ptr @foo(ptr %b)
  %value = load i32, ptr %last
  store volatile i32 %value, ptr addrspace(10) @result
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
