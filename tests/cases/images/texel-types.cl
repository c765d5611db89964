// RUN: test global=2
// ARG: image 1d 2 rgba i8 -1 2 -3 4 -5 6 -7 8
// ARG: image 2d 2,1 rgba u8 200..208
// ARG: image 2d 2,1 rgba i16 0*8
// EXPECT: -200 402 -606 812 -1020 1230 -1442 1656
// ARG: image 2d 2,1 rgba u16 0*8
// EXPECT: 60000..62400:300
// ARG: image 2d 2,1 rgba unorm8 0*8
// EXPECT: 0 255 0 255 255 255 0 255
kernel void test(read_only image1d_t signs, read_only image2d_t bytes, write_only image2d_t products,
                 write_only image2d_t scaled, write_only image2d_t colours) {
  int2 at = (int2)(get_global_id(0), 0);
  uint4 large = read_imageui(bytes, at);
  write_imagei(products, at, read_imagei(signs, at.x) * convert_int4(large));
  write_imageui(scaled, at, large * 300);
  write_imagef(colours, at, (float4)(at.x, 1, 0, 2));
}
