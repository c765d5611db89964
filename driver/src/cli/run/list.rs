//! Lists of numbers, such as `1,2,0..8,7*3,zeros=64`.

use super::number::{NumberClass, Scalar};

/// Past this a list is surely a slip, and a file can be of any size.
const MOST_BYTES: usize = 1 << 31;

/// The bytes of a list's numbers.
pub fn parse(scalar: Scalar, text: &str) -> Result<Vec<u8>, String> {
    let mut list = List { scalar, bytes: Vec::new() };
    for item in text.split(',').map(str::trim) {
        if let Some(count) = item.strip_prefix("zeros=") {
            list.repeat(0, count)?;
        } else if let Some((number, count)) = item.split_once('*') {
            list.repeat(scalar.parse(number)?, count)?;
        } else if let Some((start, rest)) = item.split_once("..") {
            let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
            list.range([start, end, step]).map_err(|problem| format!("in `{item}`, {problem}"))?;
        } else {
            list.push(scalar.parse(item)?);
        }
    }
    Ok(list.bytes)
}

struct List {
    scalar: Scalar,
    bytes: Vec<u8>,
}

impl List {
    fn push(&mut self, bits: u64) {
        self.bytes.extend_from_slice(&bits.to_le_bytes()[..self.scalar.bytes]);
    }

    fn reserve(&mut self, count: u128) -> Result<(), String> {
        if count > (MOST_BYTES.saturating_sub(self.bytes.len()) / self.scalar.bytes) as u128 {
            return Err("the list is over 2 GiB: put so many numbers in a file".into());
        }
        self.bytes.reserve(count as usize * self.scalar.bytes);
        Ok(())
    }

    fn repeat(&mut self, bits: u64, count: &str) -> Result<(), String> {
        let count = count.parse().map_err(|_| format!("`{count}` is not a count"))?;
        self.reserve(count)?;
        for _ in 0..count {
            self.push(bits);
        }
        Ok(())
    }

    /// Takes the start, the end and the step. The end is left out.
    fn range(&mut self, texts: [&str; 3]) -> Result<(), String> {
        const EMPTY: &str = "the range is empty: its step must lead from its start to its end";
        if self.scalar.class == NumberClass::Float {
            let [Ok(start), Ok(end), Ok(step)] = texts.map(str::parse::<f64>) else {
                return Err("a range is START..END or START..END:STEP".into());
            };
            // Without the margin, the rounding of `0..2.1:0.7` would bring in its end.
            let count = ((end - start) / step * (1.0 - 4.0 * f64::EPSILON)).ceil();
            if !count.is_finite() || count < 1.0 {
                return Err(EMPTY.into());
            }
            self.reserve(count as u128)?;
            for index in 0..count as u64 {
                self.push(self.scalar.of_float(start + index as f64 * step));
            }
            return Ok(());
        }
        let [Ok(start), Ok(end), Ok(step)] = texts.map(str::parse::<i128>) else {
            return Err("a range is START..END or START..END:STEP, in whole numbers".into());
        };
        if step == 0 || end.cmp(&start) != step.cmp(&0) {
            return Err(EMPTY.into());
        }
        let count = end.abs_diff(start).div_ceil(step.unsigned_abs());
        self.reserve(count)?;
        let mut value = start;
        for _ in 0..count {
            self.push(self.scalar.of_integer(value).ok_or_else(|| format!("{value} does not fit {}", self.scalar))?);
            value = value.saturating_add(step);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(scalar: &str, text: &str) -> Result<String, String> {
        let scalar: Scalar = scalar.parse()?;
        Ok(parse(scalar, text)?.chunks(scalar.bytes).map(|it| scalar.show(it)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn lists_give_their_numbers() {
        for (scalar, text, numbers) in [
            ("i8", "-128,127,0xff", "-128 127 -1"),
            ("u8", "253..256,zeros=2,7*2", "253 254 255 0 0 7 7"),
            ("i64", "5..-2:-3", "5 2 -1"),
            ("u64", "18446744073709551615", "18446744073709551615"),
            ("f32", "0..2.1:0.7,-0,1e30,inf,0x3f800000", "0 0.7 1.4 -0 1e30 inf 1"),
            ("f16", "0.5,65504", "0.5 65504"),
        ] {
            assert_eq!(read(scalar, text).as_deref(), Ok(numbers));
        }
    }

    #[test]
    fn wrong_lists_are_refused() {
        for (scalar, text, problem) in [
            ("u8", "256", "not a number of type u8"),
            ("u8", "0x100", "not a number"),
            ("u32", "-1", "not a number"),
            ("i32", "1.5", "not a number"),
            ("i32", "1,,2", "not a number"),
            ("u8", "0..257", "256 does not fit"),
            ("i32", "4..0", "empty"),
            ("f32", "0..1:0", "empty"),
            ("f32", "zeros=99999999999999", "over 2 GiB"),
            ("float", "1", "no type"),
        ] {
            assert!(read(scalar, text).is_err_and(|message| message.contains(problem)), "{text}");
        }
    }
}
