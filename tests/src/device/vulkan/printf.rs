//! Turns the records in a printf buffer into text.
#![allow(unsafe_code)] // Each call of snprintf has one conversion, and one argument of the type that it names.

use super::reflection::Reflection;
use anyhow::{Context, Result, bail, ensure};
use spirv::NonsemanticClspvreflectionOp as Reflect;
use std::collections::HashMap;
use std::ffi::{CStr, CString};

/// The format string and the argument sizes for each id.
type Formats<'a> = HashMap<u64, (&'a str, Vec<usize>)>;

pub fn decode(reflection: &Reflection, buffer: &[u8]) -> Result<String> {
    let mut formats = Formats::new();
    for fact in reflection.all(Reflect::PrintfInfo) {
        let sizes = (2..fact.operands.len()).map(|operand| Ok(reflection.number(fact, operand)? as usize));
        formats
            .insert(reflection.number(fact, 0)?.into(), (reflection.string(fact, 1)?, sizes.collect::<Result<_>>()?));
    }
    decode_records(&formats, buffer)
}

fn decode_records(formats: &Formats, mut buffer: &[u8]) -> Result<String> {
    let used = unsigned(take(&mut buffer, 4)?) as usize * 4;
    let mut records = buffer.get(..used).context("the printf buffer overflowed")?;
    let mut text = String::new();
    while !records.is_empty() {
        let (format, sizes) = formats.get(&unsigned(take(&mut records, 4)?)).context("an unknown printf id")?;
        let arguments = sizes.iter().map(|&size| take(&mut records, size)).collect::<Result<Vec<_>>>()?;
        let (mut rest, mut arguments) = (*format, arguments.into_iter());
        while let Some((plain, tail)) = rest.split_once('%') {
            let end = tail.find(|c| "%diouxXfFeEgGaAcsp".contains(c)).context("an unfinished conversion")?;
            text += plain;
            text += &match tail.as_bytes()[end] as char {
                '%' => "%".to_owned(),
                letter => convert(formats, &tail[..end], letter, arguments.next().context("too few arguments")?)?,
            };
            rest = &tail[end + 1..];
        }
        text += rest;
    }
    Ok(text)
}

/// Takes `size` bytes and their padding.
fn take<'a>(bytes: &mut &'a [u8], size: usize) -> Result<&'a [u8]> {
    Ok(&bytes.split_off(..size.next_multiple_of(4)).context("a printf record is cut short")?[..size])
}

fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Formats one argument. `options` is what stands between the `%` and the conversion's letter.
fn convert(formats: &Formats, options: &str, letter: char, bytes: &[u8]) -> Result<String> {
    let (options, length) = options.split_at(options.find(['h', 'l']).unwrap_or(options.len()));
    let (flags, lanes) = options.split_once('v').unwrap_or((options, "1"));
    ensure!(flags.chars().all(|c| "-+ #.0123456789".contains(c)), "unknown printf flags `{flags}`");
    let lanes: usize = lanes.parse()?;
    // A vector of three may be stored as one of four.
    let stored = if lanes == 3 && !bytes.len().is_multiple_of(3) { 4 } else { lanes };
    let size = bytes.len().checked_div(stored).filter(|size| (1..=8).contains(size));
    let size = size.context("a printf argument does not fit its conversion")?;
    let width = 8 * match length {
        "hh" => 1,
        "h" => size.min(2),
        _ => size,
    };

    let mut parts = Vec::new();
    for bits in bytes.chunks(size).take(lanes).map(unsigned) {
        let mut text = [0u8; 1024];
        macro_rules! print_as {
            ($length:literal, $value:expr) => {{
                let (format, value) = (CString::new(format!("%{flags}{}{letter}", $length))?, $value);
                unsafe { libc::snprintf(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), value) }
            }};
        }
        let top = bits << (64 - width);
        match (letter, size) {
            ('d' | 'i', _) => print_as!("ll", top as i64 >> (64 - width)),
            ('o' | 'u' | 'x' | 'X', _) => print_as!("ll", top >> (64 - width)),
            ('c', _) => print_as!("", bits as i32),
            ('p', _) => print_as!("", bits as *const u8),
            ('s', _) => {
                let string = CString::new(formats.get(&bits).context("an unknown string id")?.0)?;
                print_as!("", string.as_ptr())
            }
            (_, 2) => print_as!("", half::f16::from_bits(bits as u16).to_f64()),
            (_, 4) => print_as!("", f64::from(f32::from_bits(bits as u32))),
            (_, 8) => print_as!("", f64::from_bits(bits)),
            _ => bail!("no float takes {size} bytes"),
        };
        parts.push(CStr::from_bytes_until_nul(&text)?.to_string_lossy().into_owned());
    }
    Ok(parts.join(","))
}

#[test]
fn records_become_text() {
    let formats = Formats::from([(0, ("%3d%% %s %.1v2hlf %#v3hhx\n", vec![4, 4, 8, 4])), (7, ("word", vec![]))]);
    let buffer = [6, 0, -5i32 as u32, 7, 1.5f32.to_bits(), 2f32.to_bits(), 0x00ff_0201, 99];
    let text = decode_records(&formats, bytemuck::cast_slice(&buffer)).unwrap();
    assert_eq!(text, " -5% word 1.5,2.0 0x1,0x2,0xff\n");
}
