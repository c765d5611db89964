fn main() {
    spv_infer_build::build("kernels");
    spv_infer_build::build_with("shaders", |options| options.target = Some(spv_infer_build::Target::WEBGPU));
}
