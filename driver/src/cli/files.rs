//! Reads inputs and writes outputs. `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use spv_infer_core::{Diagnostic, ErrorKind, limits};
use tempfile::NamedTempFile;

use crate::{Error, Source};

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    let name = if is_standard(path) { "the standard stream".into() } else { path.to_string_lossy() };
    Error(Diagnostic::of(ErrorKind::System, format!("cannot {verb} {name}: {error}")))
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>, Error> {
    paths.iter().map(|path| read(path).map_err(|error| failure("read", path, &error))).collect()
}

/// Stops one byte past the limit, which the compiler then refuses.
fn read(path: &Path) -> io::Result<Source> {
    let (mut bytes, limit) = (Vec::new(), limits::INPUT_BYTES as u64 + 1);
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
    let staged = outputs.iter().map(|(path, bytes)| stage(path, bytes).map_err(|error| failure("write", path, &error)));
    for (file, path) in staged.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        file.persist(&path).map_err(|error| failure("write", &path, &error.error))?;
    }
    Ok(())
}

/// Writes to a new file beside `path`. A stream or a device cannot be replaced, and is written at once.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_standard(path) {
        return to_reader(io::stdout(), bytes).map(|()| None);
    }
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes).map(|()| None);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let create = |name: &Path| File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.write_all(bytes)?;
    Ok(Some((file, path)))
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
    to_reader(io::BufWriter::new(anstream::stdout().lock()), text.as_bytes())
        .map_err(|error| failure("write", Path::new("-"), &error))
}
