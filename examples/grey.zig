// Turns RGB565 pixels grey, through a packed struct.
//   zig build-obj -O ReleaseFast -fno-emit-bin -femit-llvm-bc=grey.bc grey.zig
//   spv-compile grey.bc --entry grey --target vulkan -o grey.spv
extern fn spv_global_id(axis: u32) usize;

const Pixel = packed struct(u16) { blue: u5, green: u6, red: u5 };

export fn grey(pixels: [*]Pixel, count: u32) void {
    const id = spv_global_id(0);
    if (id >= count) return;
    const pixel = pixels[id];
    const light: u6 = @intCast((5 * @as(u32, pixel.red) + 5 * @as(u32, pixel.green) + @as(u32, pixel.blue)) / 8);
    pixels[id] = .{ .blue = @intCast(light / 2), .green = light, .red = @intCast(light / 2) };
}
