; One struct is passed in memory and one as a value. `%spare` is left null.
; FLAGS: --abi struct-buffers --abi buffer-views
; REFLECTION: "struct_buffers"
; ARG: buffer 0*3
; EXPECT: 0 42 1
; ARG: buffer 5 6 7
; ARG: value 2 0 0 0 0 0 6 0
; POINTER: 8 @1
; ARG: value 0 0 1 0
; POINTER: 0 @0+4
target triple = "nvptx64-nvidia-cuda"

%Input = type { i32, [2 x ptr], i32 }
%Output = type { ptr, i32 }

define ptx_kernel void @test(ptr %unused, ptr %also_unused, ptr byval(%Input) %input, %Output %output) {
  %index = load i32, ptr %input
  %data_place = getelementptr %Input, ptr %input, i32 0, i32 1, i32 0
  %spare_place = getelementptr %Input, ptr %input, i32 0, i32 1, i32 1
  %scale_place = getelementptr %Input, ptr %input, i32 0, i32 2
  %data = load ptr, ptr %data_place
  %spare = load ptr, ptr %spare_place
  %scale = load i32, ptr %scale_place
  %element = getelementptr i32, ptr %data, i32 %index
  %value = load i32, ptr %element
  %product = mul i32 %value, %scale
  %out = extractvalue %Output %output, 0
  %step = extractvalue %Output %output, 1
  store i32 %product, ptr %out
  %is_null = icmp eq ptr %spare, null
  %flag = zext i1 %is_null to i32
  %next = getelementptr i32, ptr %out, i32 %step
  store i32 %flag, ptr %next
  ret void
}
