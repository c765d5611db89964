//! Finds the packages that the host builds a kernel crate with, and their features.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;
use std::process::Command;

use toml::{Table, toml};

use crate::child::{Result, output};

/// A package as `cargo tree` prints it: `name v1.2.3`, and then its source in brackets unless that is crates.io.
type Package = String;

/// The packages from the one in `folder` down, as a manifest's dependencies. It is empty if the host does not use that one.
pub fn as_the_host_has_them(folder: &Path) -> Result<Vec<Table>> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["tree", "--edges=normal,no-proc-macro", "--prefix=depth", "--format= {p}|{f}|", "--color=never"]);
    cargo.args(["--target", &env::var("TARGET")?, "--manifest-path", &env::var("CARGO_MANIFEST_PATH")?]);
    cargo.args(["--no-default-features", "--features", &env::var("CARGO_CFG_FEATURE").unwrap_or_default()]);
    let tree = String::from_utf8(output(&mut cargo)?)?;

    let mut features = BTreeMap::<Package, &str>::new();
    let mut uses = BTreeMap::<Package, Vec<Package>>::new();
    let mut path = Vec::<Package>::new();
    for line in tree.lines() {
        let unknown = || format!("cargo tree printed `{line}`");
        let (depth, rest) = line.split_once(' ').ok_or_else(unknown)?;
        let [_, enabled, package] = rest.rsplitn(3, '|').collect::<Vec<_>>()[..] else { return Err(unknown().into()) };
        path.truncate(depth.parse()?);
        if let Some(user) = path.last() {
            uses.entry(user.clone()).or_default().push(package.into());
        }
        features.insert(package.into(), enabled);
        path.push(package.into());
    }
    let mut pending: Vec<&Package> =
        features.keys().filter(|package| package.ends_with(&format!(" ({})", folder.display()))).collect();
    let mut reached = BTreeSet::new();
    let mut dependencies = Vec::new();
    while let Some(package) = pending.pop() {
        if reached.insert(package) {
            pending.extend(uses.get(package).into_iter().flatten());
            dependencies
                .push(dependency(package, features[package]).ok_or_else(|| format!("cargo tree printed `{package}`"))?);
        }
    }
    Ok(dependencies)
}

fn dependency(package: &str, features: &str) -> Option<Table> {
    let mut words = package.splitn(3, ' ');
    let name = words.next()?;
    let version = words.next()?.replacen('v', "=", 1);
    let features: Vec<&str> = features.split_terminator(',').collect();
    let mut dependency = toml! { package = name  version = version  default-features = false  features = features };
    let Some(source) = words.next() else { return Some(dependency) };
    let source = source.strip_prefix('(')?.strip_suffix(')')?;
    let mut add = |key: &str, value: &str| dependency.insert(key.into(), value.into());
    if let Some(registry) = source.strip_prefix("registry `") {
        add("registry", registry.trim_end_matches('`'));
    } else if source.contains("://") {
        // As in `ADDRESS?branch=main#0123abcd`. The lock file has the commit.
        let (address, _) = source.rsplit_once('#')?;
        let (address, reference) = address.split_once('?').unwrap_or((address, ""));
        add("git", address);
        reference.split_once('=').map(|(kind, name)| add(kind, name));
    } else {
        add("path", source);
    }
    Some(dependency)
}
