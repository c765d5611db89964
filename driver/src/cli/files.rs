//! Reads inputs and writes outputs. `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use spv_infer_ir::{Diagnostic, ErrorKind, limits};
use tempfile::NamedTempFile;

use super::identity::{Destination, folder_of, is_standard};
use crate::{Error, Source};

fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    let name = if is_standard(path) { "the standard stream".into() } else { path.to_string_lossy() };
    Error(Diagnostic::of(ErrorKind::System, format!("cannot {verb} {name}: {error}")))
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>, Error> {
    paths.iter().map(|path| read(path).map_err(|error| failure("read", path, &error))).collect()
}

/// Stops one byte past the limit, which the compiler then refuses.
fn read(path: &Path) -> io::Result<Source> {
    let mut bytes = Vec::new();
    let limit = limits::INPUT_BYTES as u64 + 1;
    if is_standard(path) {
        io::stdin().take(limit).read_to_end(&mut bytes)?;
        return Ok(Source::new("<stdin>", bytes));
    }
    let file = File::open(path)?;
    bytes.reserve(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(Source::new(path.to_string_lossy(), bytes))
}

/// Replaces no file until all are written, so that a failure leaves the old ones as they were.
pub fn write_all(outputs: &[(PathBuf, Vec<u8>)]) -> Result<(), Error> {
    let mut staged = Vec::new();
    for (path, bytes) in outputs {
        let written = match Destination::of(path) {
            Destination::StandardOutput => to_reader(io::stdout(), bytes),
            Destination::StandardError => to_reader(io::stderr(), bytes),
            // Appending keeps what is in a file that the caller opened with `>>`.
            Destination::Stream => File::options().append(true).open(path).and_then(|stream| to_reader(stream, bytes)),
            Destination::File(target) => stage(&target, bytes).map(|file| staged.push((file, target))),
        };
        written.map_err(|error| failure("write", path, &error))?;
    }
    for (file, target) in staged {
        file.persist(&target).map_err(|error| failure("write", &target, &error.error))?;
    }
    Ok(())
}

/// Writes a new file beside `target`, with the mode of the one that it will replace.
fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // `tempfile` itself would make a file that only its owner can read.
    let mut file = tempfile::Builder::new().make_in(folder_of(target), |name| File::create_new(name))?;
    if let Ok(old) = fs::metadata(target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(file)
}

/// A reader that has closed its pipe, as `head` does, has all that it wants.
fn to_reader(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    stream
        .write_all(bytes)
        .and_then(|()| stream.flush())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Keeps the text's colours only if standard output is a terminal that wants them.
pub fn print(text: &str) -> Result<(), Error> {
    // Standard output is flushed at each line that is written to it alone, so the text is stripped first.
    let mut styled = AutoStream::new(Vec::with_capacity(text.len()), AutoStream::choice(&io::stdout()));
    styled.write_all(text.as_bytes()).expect("memory takes any write");
    write_all(&[("-".into(), styled.into_inner())])
}
