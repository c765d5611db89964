//! Writes the host's bindings. They name each parameter's type through the kernel crate, so rustc itself checks a call.

/// What `#[kernel]` records in the name of a symbol.
pub struct Signature {
    /// From the crate's name to the function's.
    path: String,
    parameters: Vec<String>,
}

pub fn signatures(ir: &str) -> Vec<Signature> {
    let signature = |line: &str| {
        let symbol = unescaped(line.strip_prefix("@\"spv_signature ")?.split_once('"')?.0)?;
        let mut words = symbol.split(' ').map(String::from);
        Some(Signature { path: words.next()?, parameters: words.collect() })
    };
    ir.lines().filter_map(signature).collect()
}

/// LLVM writes each byte that is not ASCII as a backslash and two hexadecimal digits.
fn unescaped(quoted: &str) -> Option<String> {
    let mut parts = quoted.split('\\');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

pub fn generate(library: &str, kernels: &[Signature]) -> String {
    let methods: String = kernels.iter().map(method).collect();
    format!(
        r#"/// The module, as a `.spv` file holds it.
pub const SPIRV: &[u8] = include_bytes!("{library}.spv");

/// The kernels of `{library}` on a device. It also makes buffers.
pub struct Kernels(::spv_infer_run::typed::Loaded);

/// Loads the kernels on the best device that can run them.
pub fn load() -> ::spv_infer_run::Result<Kernels> {{
    ::spv_infer_run::typed::Loaded::new(SPIRV, None).map(Kernels)
}}

/// Loads them on this device.
pub fn load_on(adapter: &::spv_infer_run::Adapter) -> ::spv_infer_run::Result<Kernels> {{
    ::spv_infer_run::typed::Loaded::new(SPIRV, Some(adapter)).map(Kernels)
}}

impl ::core::ops::Deref for Kernels {{
    type Target = ::spv_infer_run::typed::Loaded;

    fn deref(&self) -> &Self::Target {{
        &self.0
    }}
}}

impl Kernels {{{methods}}}
"#
    )
}

fn method(Signature { path, parameters }: &Signature) -> String {
    let name = path.rsplit("::").next().unwrap_or(path);
    let mut declared = String::new();
    let mut passed = String::new();
    for (index, parameter) in parameters.iter().enumerate() {
        declared += &format!("\n        {parameter}: ::spv_infer_run::typed::Passed<'_, ::{path}, {index}>,");
        passed += &format!("\n            ::spv_infer_run::typed::argument::<::{path}, {index}>(&{parameter}),");
    }
    let symbol = name.trim_start_matches("r#");
    format!(
        r#"
    /// Runs `{path}` with this many invocations, and waits for it. The last axis is rounded up to whole workgroups.
    pub fn {name}(
        &self,
        _invocations: impl ::spv_infer_run::typed::Size,{declared}
    ) -> ::spv_infer_run::Result<::spv_infer_run::Outcome> {{
        let _arguments = [{passed}
        ];
        // SAFETY: the module was built from this kernel, which is a safe function of these types.
        unsafe {{ self.0.launch("{symbol}", _invocations, &_arguments) }}
    }}
"#
    )
}
