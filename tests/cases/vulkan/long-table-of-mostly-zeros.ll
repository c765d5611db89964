; Clang writes a table that ends in zeros as a struct. It is indexed as one array, too long for one instruction, so it is
; stored in rows. lavapipe takes minutes over so long a private array, and `abi/large-variables.c` runs it from a buffer.
; FLAGS: --entry test
; VALID:
; ASM[vulkan]: OpConstant ... 4096
target triple = "x86_64-unknown-linux-gnu"

@table = constant <{ i32, i32, [69998 x i32] }> <{ i32 3, i32 4, [69998 x i32] zeroinitializer }>

define void @test(ptr %out, ptr %in) {
  %one = load i32, ptr %in
  %second = getelementptr i32, ptr @table, i32 %one
  %last = getelementptr i32, ptr %second, i32 69998
  %early = load i32, ptr %second
  %late = load i32, ptr %last
  %next = getelementptr i32, ptr %out, i32 1
  store i32 %early, ptr %out
  store i32 %late, ptr %next
  ret void
}
