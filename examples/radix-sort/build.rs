fn main() {
    spv_infer_build::build("kernels");
}
