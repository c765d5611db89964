//! Turns the records in the `printf` buffer into text.
//!
//! Word 0 counts the words that the kernel has reserved after it. A record is a format's id and then its arguments, each
//! padded to whole words. A record that does not fit is counted, and is not written.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use super::pipeline::BindingPoint;
use super::{Buffer, Gpu};
use crate::reflection::RuntimeItem;
use crate::{Error, ErrorKind, Outcome, Result};

/// The free words hold this, which is no format's id. So it shows where the first record that did not fit would be.
const FREE: u32 = u32::MAX;

/// The text of each string by its id, with the sizes of its arguments if it is a format.
type StringsById = HashMap<u64, (String, Vec<u32>)>;

pub struct PrintfReader {
    pub slot: BindingPoint,
    pub buffer: Buffer,
    strings: StringsById,
}

impl PrintfReader {
    pub fn new(gpu: &Arc<Gpu>, slot: BindingPoint, size: usize, items: &[RuntimeItem]) -> Result<Self> {
        let mut strings = StringsById::new();
        for item in items {
            if let RuntimeItem::PrintfString { id, text, argument_sizes, .. } = item {
                strings.insert((*id).into(), (text.clone(), argument_sizes.clone()));
            }
        }
        let buffer = Buffer::zeroed(gpu, size.max(8).next_multiple_of(4))?;
        buffer.fill(4..buffer.size, FREE)?;
        Ok(Self { slot, buffer, strings })
    }

    /// Takes what a launch has printed, and leaves the buffer empty for the next.
    pub fn drain(&self, outcome: &mut Outcome) -> Result<()> {
        let mut count = [0; 4];
        self.buffer.read(0, &mut count)?;
        let reserved = u32::from_ne_bytes(count) as usize * 4;
        let room = self.buffer.size - 4;
        if reserved == 0 {
            return Ok(());
        }
        let mut records = vec![0; reserved.min(room)];
        self.buffer.read(4, &mut records)?;
        self.buffer.fill(0..4, 0)?;
        self.buffer.fill(4..4 + records.len(), FREE)?;
        outcome.is_printed_cut_short = reserved > room;
        outcome.printed = decode(&self.strings, &records).ok_or_else(|| {
            Error::new(ErrorKind::Driver, "the `printf` buffer holds a record that no call could have written")
                .help("the kernel may have written outside its buffers")
        })?;
        Ok(())
    }
}

fn decode(strings: &StringsById, mut records: &[u8]) -> Option<String> {
    let mut text = Vec::new();
    while let Some(id) = take(&mut records, 4).map(unsigned).filter(|&id| id != u64::from(FREE)) {
        let (format, sizes) = strings.get(&id)?;
        let arguments: Option<Vec<_>> = sizes.iter().map(|&size| take(&mut records, size as usize)).collect();
        let mut rest = format.as_str();
        let mut arguments = arguments?.into_iter();
        while let Some((plain, tail)) = rest.split_once('%') {
            let Some(end) = tail.find(|letter| "%diouxXfFeEgGaAcsp".contains(letter)) else { break };
            text.extend(plain.bytes());
            let converted = match tail.as_bytes()[end] {
                b'%' => Some(b"%".to_vec()),
                letter => arguments.next().and_then(|bytes| convert(strings, &tail[..end], letter.into(), bytes)),
            };
            // C leaves a conversion undefined if it does not suit its argument. Here it is shown as it was written.
            text.extend(converted.unwrap_or_else(|| format!("%{}", &tail[..=end]).into_bytes()));
            rest = &tail[end + 1..];
        }
        text.extend(rest.bytes());
    }
    Some(String::from_utf8_lossy(&text).into_owned())
}

/// Takes `size` bytes and their padding.
fn take<'a>(bytes: &mut &'a [u8], size: usize) -> Option<&'a [u8]> {
    Some(&bytes.split_off(..size.next_multiple_of(4))?[..size])
}

fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Formats one argument. `options` is what stands between the `%` and the conversion's letter.
fn convert(strings: &StringsById, options: &str, letter: char, bytes: &[u8]) -> Option<Vec<u8>> {
    let (options, length) = options.split_at(options.find(['h', 'l', 'z', 't', 'j']).unwrap_or(options.len()));
    let (flags, lanes) = options.split_once('v').unwrap_or((options, "1"));
    let lanes: usize = lanes.parse().ok()?;
    // A vector of three may be stored as one of four.
    let stored = if lanes == 3 && !bytes.len().is_multiple_of(3) { 4 } else { lanes };
    let size = bytes.len().checked_div(stored).filter(|size| (1..=8).contains(size))?;
    let used_bytes = match length {
        "hh" => 1,
        "h" => size.min(2),
        _ => size,
    };
    let lane = |bytes| convert_lane(strings, flags, letter, unsigned(bytes), size, used_bytes);
    Some(bytes.chunks(size).take(lanes).map(lane).collect::<Option<Vec<_>>>()?.join(&b','))
}

/// Formats a number of `size` bytes. An integer's conversion shows only the low `used_bytes`.
fn convert_lane(
    strings: &StringsById,
    flags: &str,
    letter: char,
    bits: u64,
    size: usize,
    used_bytes: usize,
) -> Option<Vec<u8>> {
    // Anything else, such as `*` or `$`, would make `snprintf` read another argument.
    if !flags.chars().all(|flag| "-+ #.0123456789".contains(flag)) {
        return None;
    }
    macro_rules! print_as {
        ($length:literal, $value:expr) => {{
            let format = CString::new(format!("%{flags}{}{letter}", $length)).ok()?;
            let value = $value;
            // SAFETY: the format has one conversion, `value` is of the type that it names, and the room is as stated.
            let print = |room: &mut [u8]| unsafe {
                libc::snprintf(room.as_mut_ptr().cast(), room.len(), format.as_ptr(), value)
            };
            let mut text = vec![0; usize::try_from(print(&mut [])).ok()? + 1];
            print(&mut text);
            text.pop();
            Some(text)
        }};
    }
    let unused_bits = 64 - 8 * used_bytes;
    match (letter, size) {
        ('d' | 'i', _) => print_as!("ll", (bits << unused_bits) as i64 >> unused_bits),
        ('o' | 'u' | 'x' | 'X', _) => print_as!("ll", bits << unused_bits >> unused_bits),
        ('c', _) => print_as!("", bits as i32),
        ('p', _) => print_as!("", std::ptr::without_provenance::<u8>(bits as usize)),
        ('s', _) => {
            let string = CString::new(&*strings.get(&bits)?.0).ok()?;
            print_as!("", string.as_ptr())
        }
        (_, 2) => print_as!("", half::f16::from_bits(bits as u16).to_f64()),
        (_, 4) => print_as!("", f64::from(f32::from_bits(bits as u32))),
        (_, 8) => print_as!("", f64::from_bits(bits)),
        _ => None,
    }
}

#[test]
fn records_become_text_up_to_the_first_that_did_not_fit() {
    let format = "%3d%% %s %.1v2hlf %#v3hhx %d\n".to_owned();
    let strings = StringsById::from([(0, (format, vec![4, 4, 8, 4])), (7, ("word".to_owned(), vec![]))]);
    let records = [0, -5i32 as u32, 7, 1.5f32.to_bits(), 2f32.to_bits(), 0x00ff_0201, FREE, FREE];
    let text = decode(&strings, bytemuck::cast_slice(&records));
    assert_eq!(text.as_deref(), Some(" -5% word 1.5,2.0 0x1,0x2,0xff %d\n"));
}
