//! Reads the source files that debug info names.
//!
//! A file counts only if it has the checksum that the front end recorded. So a module never holds text that has changed
//! since, nor a file that the IR merely names.

use std::fs;
use std::path::Path;

use md5::{Digest, Md5};
use spv_infer_ir::{SourceFile, limits};

pub(crate) fn read(files: &mut [SourceFile]) {
    for file in files.iter_mut().filter(|file| file.text.is_none() && !file.checksum.is_empty()) {
        file.text = unchanged_text(file);
    }
}

fn unchanged_text(file: &SourceFile) -> Option<Box<str>> {
    let path = Path::new(&*file.folder).join(&*file.name);
    fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= limits::INPUT_BYTES as u64)?;
    let bytes = fs::read(path).ok()?;
    let is_unchanged = file.checksum.eq_ignore_ascii_case(&hex::encode(Md5::digest(&bytes)));
    is_unchanged.then(|| String::from_utf8_lossy(&bytes).into())
}
