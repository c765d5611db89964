/// It also replaces `malloc`, which LLVM's parser spends much of its time in.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    spv_infer::cli::compile()
}
