fn main() -> std::process::ExitCode {
    spv_infer::cli::run()
}
