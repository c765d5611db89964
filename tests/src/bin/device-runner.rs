//! Runs one job on a driver, so that a crash or a hang there ends only this process.

fn main() -> anyhow::Result<()> {
    spv_infer_tests::device::serve()
}
