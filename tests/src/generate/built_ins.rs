//! Host definitions of the OpenCL functions that the Khronos translator calls when it reads a module back.

/// Defines the OpenCL functions that a generated program declares once it has been compiled and read back.
pub fn define_built_ins(module: &str) -> String {
    let define = |line: &str| {
        let (result, rest) = line.strip_prefix("declare spir_func ")?.split_once(" @")?;
        let (symbol, rest) = rest.split_once('(')?;
        let parameters = rest.rsplit_once(')')?.0.split(", ").enumerate().map(|(index, ty)| format!("{ty} %a{index}"));
        let parameters: Vec<String> = parameters.collect();
        let all = parameters.join(", ");
        let mangled = symbol.strip_prefix("_Z")?;
        let digits = mangled.find(|c: char| !c.is_ascii_digit())?;
        let name = mangled[digits..].get(..mangled[..digits].parse().ok()?)?;
        let is_unsigned = mangled[digits + name.len()..].contains(['h', 't', 'j', 'm']);
        let (sign, extend) = if is_unsigned { ("u", "zext") } else { ("", "sext") };
        let value = match (name, name.split_once('_').map(|parts| parts.1)) {
            (_, Some("cmpxchg")) => {
                format!("cmpxchg {all} monotonic monotonic\n%r = extractvalue {{ {result}, i1 }} %x, 0")
            }
            ("mul_hi", _) => {
                let (lanes, bits) = result.trim_end_matches('>').rsplit_once('i')?;
                let (wide, shift) = match lanes {
                    "" => ("i128".to_owned(), bits.to_owned()),
                    _ => (format!("{lanes}i128>"), format!("splat (i128 {bits})")),
                };
                format!(
                    "{extend} {result} %a0 to {wide}\n%y = {extend} {result} %a1 to {wide}\n%all = mul {wide} %x, %y\n\
                     %high = lshr {wide} %all, {shift}\n%r = trunc {wide} %high to {result}"
                )
            }
            (_, Some(to)) if name.starts_with("convert_") => {
                let op = conversion(parameters[0].strip_suffix(" %a0")?, is_unsigned, result, to.starts_with('u'))?;
                format!("{op} {all} to {result}")
            }
            (_, Some(op @ ("min" | "max"))) => format!("atomicrmw {sign}{op} {all} monotonic"),
            (_, Some(op)) => format!("atomicrmw {op} {all} monotonic"),
            ("clz", _) => format!("call {result} @llvm.ctlz({all}, i1 false)"),
            ("popcount", _) => format!("call {result} @llvm.ctpop({all})"),
            ("mad", _) => format!("call {result} @llvm.fmuladd({all})"),
            ("fmin" | "fmax", _) => format!("call {result} @llvm.{}num({all})", &name[1..]),
            _ => format!("call {result} @llvm.{name}({all})"),
        };
        let returned = if value.contains("%r =") { "%r" } else { "%x" };
        Some(format!("define {result} @{symbol}({all}) {{\n%x = {value}\nret {result} {returned}\n}}"))
    };
    module.lines().map(|line| define(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// The LLVM instruction for a `convert_` function.
fn conversion(from: &str, from_unsigned: bool, to: &str, to_unsigned: bool) -> Option<&'static str> {
    let lane = |ty: &str| match ty.trim_end_matches('>').rsplit(' ').next()? {
        "half" => Some((true, 16)),
        "float" => Some((true, 32)),
        "double" => Some((true, 64)),
        integer => Some((false, integer.strip_prefix('i')?.parse::<u32>().ok()?)),
    };
    let (from_float, from_bits) = lane(from)?;
    let (to_float, to_bits) = lane(to)?;
    Some(match (from_float, to_float) {
        (true, true) if to_bits < from_bits => "fptrunc",
        (true, true) => "fpext",
        (true, false) if to_unsigned => "fptoui",
        (true, false) => "fptosi",
        (false, true) if from_unsigned => "uitofp",
        (false, true) => "sitofp",
        (false, false) if to_bits < from_bits => "trunc",
        (false, false) if from_unsigned => "zext",
        (false, false) => "sext",
    })
}
