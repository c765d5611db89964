// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-15 -O0 -Xclang -no-opaque-pointers
// BUILD: clang-15 -O2 -Xclang -no-opaque-pointers -c
// RUN: test
// ARG: buffer 0*12
// EXPECT: 2 1 3  1 2 4 0  5 1  1 1 1
// ARG: image 2d-array 2,1,3 r f32 0*6
// ARG: image 3d 1,2,4 rgba unorm8 0*32
// ARG: image 2d 5,1 rgba f32 0*20
// READBACK[opencl]: get_image_array_size20ocl_image2d_array_ro
kernel void test(global int *out, read_only image2d_array_t layers, read_only image3d_t volume,
                 write_only image2d_t plane) {
  vstore2(get_image_dim(layers), 0, out);
  out[2] = get_image_array_size(layers);
  vstore4(get_image_dim(volume), 0, out + 3);
  out[7] = get_image_width(plane), out[8] = get_image_height(plane);
  out[9] = get_image_channel_order(layers) == CLK_R;
  out[10] = get_image_channel_order(volume) == CLK_RGBA;
  out[11] = get_image_channel_data_type(volume) == CLK_UNORM_INT8;
}
