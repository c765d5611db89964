//! One trial for each file under `cases` and each of its targets. `--include-ignored` makes each thorough.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use spv_infer_tests::case::{Case, Effort};

fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::from_args();
    let effort = if arguments.include_ignored { Effort::Thorough } else { Effort::Quick };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut trials = Vec::new();
    for case in Case::find_all(&root)? {
        for target in case.targets() {
            let name = format!("{}::{target}", case.path.strip_prefix(&root)?.display());
            let case = case.clone();
            let target = target.to_owned();
            let check = move || case.check(&target, effort).map_err(|error| format!("{error:#}").into());
            trials.push(Trial::test(name, check));
        }
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}
