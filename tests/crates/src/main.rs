//! The test runs this program with the drivers that it chooses.

mod kernels;
mod shaders;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("kernels") => kernels::compare_with_cpu().unwrap(),
        _ => shaders::compare_with_cpu(),
    }
    println!("they agree");
}
