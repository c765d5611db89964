; An index that is a choice among constants leaves the array with only constant indices.
; TARGETS: vulkan
; FLAGS: --entry test
; EXPECT: 10 99 40 99
; AFTER-COUNT: subscripts 0 , %which
target triple = "x86_64-linux-gnu"

define void @test(ptr %out, ptr %in) {
  %array = alloca [4 x i32]
  store [4 x i32] [i32 10, i32 20, i32 30, i32 40], ptr %array
  %x = load i32, ptr %in
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %one, label %join
one:
  br label %join
join:
  %which = phi i32 [ 1, %one ], [ 3, %0 ]
  %place = getelementptr inbounds i32, ptr %array, i32 %which
  store i32 99, ptr %place
  %p1 = getelementptr i32, ptr %array, i64 1
  %p3 = getelementptr i32, ptr %array, i64 3
  %a = load i32, ptr %array
  %b = load i32, ptr %p1
  %c = load i32, ptr %p3
  %d = load i32, ptr %place
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  store <4 x i32> %v3, ptr %out, align 4
  ret void
}
