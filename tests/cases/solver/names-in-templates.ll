; All the instances of `std::pair` have a `second`, so that name joins no structs. A name of the program's own does.
; TARGETS: opencl
; INFER-NOT: { float, i32, double }
; INFER: { i16, i32, i64 }
target triple = "x86_64-unknown-linux-gnu"

define void @short_pair(ptr %pair) {
  store float 1.0, ptr %pair
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  store i32 1, ptr %second
  ret void
}

define void @long_pair(ptr %pair) {
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  store i32 1, ptr %second
  %rest = getelementptr inbounds i8, ptr %pair, i64 8
  store double 1.0, ptr %rest
  ret void
}

define void @open(ptr %account) {
  store i16 1, ptr %account
  %balance = getelementptr inbounds i8, ptr %account, i64 4
  store i32 1, ptr %balance
  ret void
}

define void @close(ptr %account) {
  %balance = getelementptr inbounds i8, ptr %account, i64 4
  store i32 1, ptr %balance
  %date = getelementptr inbounds i8, ptr %account, i64 8
  store i64 1, ptr %date
  ret void
}
