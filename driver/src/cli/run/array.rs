//! Numbers on the host, and the files that hold them: NumPy's, and raw bytes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::number::{NumberClass, Scalar};

/// What the bytes of a buffer or an image mean, so that they come back as they were given.
#[derive(Clone, Debug)]
pub struct ArrayLayout {
    /// An array of records is shown as bytes.
    pub scalar: Scalar,
    /// What comes before the numbers in NumPy's file.
    header: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub layout: ArrayLayout,
    pub bytes: Vec<u8>,
}

/// An array as the command line gives it.
#[derive(Clone, Debug)]
pub enum ArraySource {
    List(Array),
    File(Option<Scalar>, PathBuf),
}

fn is_numpy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

fn invalid(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}

impl ArrayLayout {
    pub fn new(scalar: Scalar, shape: impl IntoIterator<Item = usize>) -> Self {
        let byte_order = if scalar.bytes == 1 { '|' } else { '<' };
        let name = format!("{byte_order}{}{}", scalar.letter(), scalar.bytes);
        let element = DType::new_scalar(name.parse().expect("NumPy has each of our types"));
        let shape: Vec<u64> = shape.into_iter().map(|size| size as u64).collect();
        let mut header = Vec::new();
        let options = WriteOptions::new_header_only().dtype(element).shape(&shape);
        options.writer(&mut header).write_header_only().expect("the header is short, and goes to memory");
        Self { scalar, header }
    }
}

impl ArraySource {
    pub fn load(&self) -> Result<Array, String> {
        match self {
            Self::List(array) => Ok(array.clone()),
            Self::File(scalar, path) => {
                read(path, *scalar).map_err(|error| format!("cannot read {}: {error}", path.display()))
            }
        }
    }
}

fn read(path: &Path, stated: Option<Scalar>) -> io::Result<Array> {
    let bytes = fs::read(path)?;
    if !is_numpy(path) {
        let scalar = stated.ok_or_else(|| invalid("raw bytes need a type, as in f32:@FILE"))?;
        return Array::flat(scalar, bytes).map_err(invalid);
    }
    let array = from_numpy(&bytes)?;
    match stated {
        Some(stated) if stated != array.layout.scalar => {
            Err(invalid(format!("it holds {}, not {stated}: convert it with NumPy's `astype`", array.layout.scalar)))
        }
        _ => Ok(array),
    }
}

fn from_numpy(file: &[u8]) -> io::Result<Array> {
    let mut bytes = file;
    let header = NpyHeader::from_reader(&mut bytes)?;
    let element = header.dtype();
    let shape = header.shape().to_vec();
    if header.order() == Order::Fortran && shape.iter().filter(|&&size| size > 1).count() > 1 {
        return Err(invalid("it is in Fortran's order: save `numpy.ascontiguousarray` of it"));
    }
    let scalar = scalar_of(&element)?;
    let size = element.num_bytes().and_then(|each| shape.iter().try_fold(each as u64, |all, &it| all.checked_mul(it)));
    if size != Some(bytes.len() as u64) {
        return Err(invalid(format!("its {} bytes of data do not agree with its shape, {shape:?}", bytes.len())));
    }
    Ok(Array {
        layout: ArrayLayout { scalar, header: file[..file.len() - bytes.len()].to_vec() },
        bytes: bytes.to_vec(),
    })
}

fn scalar_of(element: &DType) -> io::Result<Scalar> {
    let plain = match element {
        DType::Plain(plain) => plain,
        DType::Array(_, inner) => return scalar_of(inner),
        DType::Record(fields) => {
            return fields.iter().try_for_each(|field| scalar_of(&field.dtype).map(drop)).map(|()| Scalar::BYTE);
        }
    };
    if plain.endianness() == Endianness::Big {
        return Err(invalid("its numbers are big-endian: convert them with NumPy's `astype`"));
    }
    let size = plain.size_field() as usize;
    let scalar = match plain.type_char() {
        TypeChar::Int => Scalar::new(NumberClass::Signed, size),
        TypeChar::Uint | TypeChar::Bool => Scalar::new(NumberClass::Unsigned, size),
        TypeChar::Float => Scalar::new(NumberClass::Float, size),
        TypeChar::Complex => Scalar::new(NumberClass::Float, size / 2),
        TypeChar::ByteStr | TypeChar::RawData => Some(Scalar::BYTE),
        _ => None,
    };
    scalar.ok_or_else(|| invalid(format!("a device has no numbers of type `{plain}`")))
}

impl Array {
    pub fn flat(scalar: Scalar, bytes: Vec<u8>) -> Result<Self, String> {
        if !bytes.len().is_multiple_of(scalar.bytes) {
            return Err(format!("{} bytes are not a whole number of {scalar}", bytes.len()));
        }
        Ok(Self { layout: ArrayLayout::new(scalar, [bytes.len() / scalar.bytes]), bytes })
    }

    /// What a file of this name holds when the array is saved to it.
    pub fn file_contents(&self, path: &Path) -> Vec<u8> {
        let header = if is_numpy(path) { &self.layout.header[..] } else { &[] };
        [header, &self.bytes].concat()
    }

    /// Its numbers with spaces between them. If there are more than `most`, the middle is left out.
    pub fn text(&self, most: usize) -> String {
        let scalar = self.layout.scalar;
        let show = |bytes: &[u8]| bytes.chunks(scalar.bytes).map(|it| scalar.show(it)).collect::<Vec<_>>().join(" ");
        let count = self.bytes.len() / scalar.bytes;
        if count <= most {
            return show(&self.bytes);
        }
        let end = most / 8 * scalar.bytes;
        format!("{} ... {} ({count} numbers)", show(&self.bytes[..end]), show(&self.bytes[self.bytes.len() - end..]))
    }
}
