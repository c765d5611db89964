; The reflection would have to spell out all the zeros ahead of the last word.
; TARGETS: vulkan
; FLAGS: --entry test --abi variables
; REFUSED: up to their last byte that is not zero, is past the limit
target triple = "x86_64-linux-gnu"

@sparse = global { [200000000 x i32], i32 } { [200000000 x i32] zeroinitializer, i32 2 }

define void @test(ptr %out, ptr %in) {
  %index = load i32, ptr %in
  %word = getelementptr i32, ptr @sparse, i32 %index
  store i32 3, ptr %word
  ret void
}
