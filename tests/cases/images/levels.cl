// BUILD: clang-22 -cl-std=CL2.0 -O2
// ASM: OpImageSampleExplicitLod ... Grad
// ASM: OpImageSampleExplicitLod ... Lod
// ASM: OpImageQueryLevels
kernel void test(global float4 *out, read_only image3d_t volume, read_only image2d_depth_t depths, sampler_t sampler) {
  out[0] = read_imagef(volume, sampler, out[0], out[1], out[2]);
  out[1].x = read_imagef(depths, sampler, out[1].xy, out[1].z);
  out[2] = get_image_num_mip_levels(volume);
}
