//! One trial for each file under `cases` and each of its targets.

use libtest_mimic::{Arguments, Trial};
use spv_infer_tests::case::Case;
use std::path::Path;
use std::process::ExitCode;

fn main() -> anyhow::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut trials = Vec::new();
    for case in Case::find_all(&root)? {
        for target in case.targets() {
            let name = format!("{}::{target}", case.path.strip_prefix(&root)?.display());
            let (case, target) = (case.clone(), target.to_owned());
            trials.push(Trial::test(name, move || case.check(&target).map_err(|error| format!("{error:#}").into())));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
