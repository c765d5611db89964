; A null callback is never called, and CUDA's assert ends the invocation though it is not declared noreturn.
; FLAGS: --entry test
; EXPECT: 5 0
; PANICS: `x` does not hold
target triple = "nvptx64-nvidia-cuda"

@text = private constant [2 x i8] c"x\00"

define internal void @notify(ptr %callback) noinline {
  %is.null = icmp eq ptr %callback, null
  br i1 %is.null, label %done, label %call
call:
  call void %callback()
  br label %done
done:
  ret void
}

define void @test(ptr %out, ptr %in) {
  call void @notify(ptr null)
  store i32 5, ptr %out
  %one = load i32, ptr %in
  %holds = icmp eq i32 %one, 2
  br i1 %holds, label %after, label %fails
fails:
  call void @__assertfail(ptr @text, ptr @text, i32 1, ptr @text, i64 1)
  br label %after
after:
  %next = getelementptr i32, ptr %out, i32 1
  store i32 6, ptr %next
  ret void
}

declare void @__assertfail(ptr, ptr, i32, ptr, i64)
