; A constructor links variables together, and picks a function. PoCL cannot load such initialisers.
; TARGETS: vulkan
; FLAGS: --entry test
; EXPECT: 30 60
target triple = "x86_64-linux-gnu"

@numbers = internal global [3 x i32] [i32 10, i32 20, i32 30]
@state = internal global { ptr, ptr } zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @link, ptr null }]

define internal i32 @twice(i32 %x) {
  %doubled = add i32 %x, %x
  ret i32 %doubled
}

define internal void @link() {
  %built = alloca { ptr, ptr }
  store volatile { ptr, ptr } { ptr getelementptr (i32, ptr @numbers, i64 2), ptr @twice }, ptr %built
  call void @llvm.memcpy.p0.p0.i64(ptr @state, ptr %built, i64 16, i1 true)
  ret void
}

define void @test(ptr %out, ptr %in) {
  %state = load { ptr, ptr }, ptr @state
  %last = extractvalue { ptr, ptr } %state, 0
  %function = extractvalue { ptr, ptr } %state, 1
  %thirty = load i32, ptr %last
  store i32 %thirty, ptr %out
  %sixty = call i32 %function(i32 %thirty)
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %sixty, ptr %out.1
  ret void
}
