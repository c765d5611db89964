//! Tells which file a path means, so that no output replaces an input or another output under a second name.
//!
//! `k.ll`, `./k.ll`, a link to it, and `-` in `- < k.ll` are all one file.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Error;
use spv_infer_options::names::invalid_option;

/// Linux follows no more links than this either.
const MOST_LINKS: usize = 40;

/// Where the bytes that are written to a path go.
pub enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or a descriptor that the caller opened. It is written where it is.
    Stream,
    /// A regular file, or a name that nothing has yet, with links followed.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        if is_standard(path) {
            return Self::StandardOutput;
        }
        // `canonicalize` cannot follow the links, since it fails on one that dangles, and looks through a descriptor.
        let is_descriptors =
            |folder: PathBuf| folder.ends_with("fd") && fs::canonicalize("/dev/fd").ok() == Some(folder);
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if fs::canonicalize(folder_of(&path)).is_ok_and(is_descriptors) {
                return match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Self::StandardOutput,
                    Some("2") => Self::StandardError,
                    _ => Self::Stream,
                };
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder_of(&path).join(target),
                Err(_) if fs::metadata(&path).is_ok_and(|existing| !existing.is_file()) => break,
                Err(_) => return Self::File(path),
            }
        }
        Self::Stream
    }
}

pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// A regular file. A device or a pipe has no identity here, since writing to it replaces nothing.
#[derive(PartialEq, Eq)]
enum FileIdentity {
    Existing {
        device: u64,
        inode: u64,
    },
    /// A name that a folder does not have yet.
    New {
        device: u64,
        folder_inode: u64,
        name: OsString,
    },
}

impl FileIdentity {
    fn of_existing(metadata: io::Result<Metadata>) -> Option<Self> {
        let file = metadata.ok().filter(Metadata::is_file)?;
        Some(Self::Existing { device: file.dev(), inode: file.ino() })
    }

    fn of_descriptor(descriptor: BorrowedFd) -> Option<Self> {
        Self::of_existing(File::from(descriptor.try_clone_to_owned().ok()?).metadata())
    }

    fn of_input(path: &Path) -> Option<Self> {
        if is_standard(path) { Self::of_descriptor(io::stdin().as_fd()) } else { Self::of_existing(fs::metadata(path)) }
    }

    fn of_output(path: &Path, destination: &Destination) -> Option<Self> {
        match destination {
            Destination::StandardOutput => Self::of_descriptor(io::stdout().as_fd()),
            Destination::File(new) if !new.exists() => {
                let folder = fs::metadata(folder_of(new)).ok()?;
                Some(Self::New { device: folder.dev(), folder_inode: folder.ino(), name: new.file_name()?.into() })
            }
            _ => Self::of_existing(fs::metadata(path)),
        }
    }
}

/// An output, and the flag that names it.
pub struct OutputPath<'a> {
    pub path: &'a Path,
    pub flag: &'static str,
}

/// Refuses an output that is an input, or that would take the place of an earlier output.
pub fn check_outputs(inputs: &[PathBuf], outputs: &[OutputPath]) -> Result<(), Error> {
    let inputs: Vec<FileIdentity> = inputs.iter().filter_map(|path| FileIdentity::of_input(path)).collect();
    let mut earlier: Vec<(FileIdentity, bool)> = Vec::new();
    for OutputPath { path, flag } in outputs {
        let destination = Destination::of(path);
        let Some(identity) = FileIdentity::of_output(path, &destination) else { continue };
        // Two outputs can follow each other down one descriptor.
        let is_printed = matches!(destination, Destination::StandardOutput);
        let problem = if inputs.contains(&identity) {
            "is both an input and the output"
        } else if earlier.iter().any(|(other, was_printed)| *other == identity && !(is_printed && *was_printed)) {
            "is named for two outputs"
        } else {
            earlier.push((identity, is_printed));
            continue;
        };
        let name = if is_standard(path) { "the file behind standard output".into() } else { path.to_string_lossy() };
        let refusal = invalid_option(format!("{name} {problem}"));
        return Err(Error(refusal.help(format!("name another with {flag}"))));
    }
    Ok(())
}

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}
