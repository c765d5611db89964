; A warp is 32 threads in order, on a device with subgroups of any size. Each thread of the last row stores its lane.
; RUN: test global=6,6 local=6,6
; EXPECT: 3230 3231 3200 3201 3202 3203
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @test(ptr %out, ptr %in) {
entry:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %is_last = icmp eq i32 %y, 5
  br i1 %is_last, label %write, label %done
write:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.warpsize()
  %hundreds = mul i32 %size, 100
  %both = add i32 %hundreds, %lane
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %both, ptr %to
  br label %done
done:
  ret void
}
