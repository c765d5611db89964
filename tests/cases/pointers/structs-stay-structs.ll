; A parameter that always gets a whole variable stays a typed pointer.
; TARGETS: vulkan
; ASM: "foo"
; ASM: OpTypePointer Function
; ASM-COUNT: 1 OpFunctionParameter
; ASM: OpInBoundsAccessChain
; ASM-NOT: OpBitcast
; LOWERED: %base %B* typed into %b of @main
target triple = "spirv-unknown-vulkan1.3-compute"

%A = type { i32, i32 }
%B = type { %A, i32, %A }
@result = internal addrspace(10) global i32 0

define internal spir_func i32 @foo(ptr %base) {
  %last = getelementptr inbounds %B, ptr %base, i32 0, i32 2
  %value = load i32, ptr %last
  ret i32 %value
}

define void @main() #0 {
  %b = alloca %B
  store %B { %A { i32 1, i32 2 }, i32 3, %A { i32 4, i32 5 } }, ptr %b
  %value = call spir_func i32 @foo(ptr %b)
  store volatile i32 %value, ptr addrspace(10) @result
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
