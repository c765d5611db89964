//! Trials for each file under `cases` and each of its targets. Variants after the first run with `--include-ignored`.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use spv_infer_tests::case::{Case, Part};

fn trial(name: String, case: &Case, target: &str, part: Part) -> Trial {
    let case = case.clone();
    let target = target.to_owned();
    Trial::test(name, move || case.check(&target, part).map_err(|error| format!("{error:#}").into()))
}

fn main() -> anyhow::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut trials = Vec::new();
    for case in Case::find_all(&root)? {
        for target in case.targets() {
            let name = format!("{}::{target}", case.path.strip_prefix(&root)?.display());
            trials.push(trial(name.clone(), &case, target, Part::First));
            if case.has_more_than_one_part(target) {
                trials.push(trial(format!("{name}::variants"), &case, target, Part::Rest).with_ignored_flag(true));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
