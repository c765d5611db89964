//! Writes a module for WebGPU as WGSL, which is all that a browser takes. naga translates it.

mod continues;
mod group_ids;
mod textures;
mod uniformity;
mod walk;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Binding, BuiltIn, Expression, TypeInner};
use rustc_hash::FxHashSet;
use spv_infer_ir::{Diagnostic, ErrorKind};
use spv_infer_options::profile::OF_WEBGPU;

use crate::{Compiled, Error, Reflection};

/// naga changes many names, such as one that ends in a digit. So it writes this in place of each entry point's.
const PLACEHOLDER: &str = "spv_entry_point";

/// A module as WGSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wgsl {
    /// The source.
    pub text: String,
    /// The module's own, except that an entry point whose name WGSL does not allow has another.
    pub reflection: Reflection,
}

impl Compiled {
    /// Whether the module is for WebGPU, and needs none of the features that only wgpu has. Only then has it WGSL.
    pub fn is_for_browsers(&self) -> bool {
        self.is_for_webgpu && self.feature_of_wgpu().is_none()
    }

    fn feature_of_wgpu(&self) -> Option<&str> {
        self.reflection.features.iter().map(String::as_str).find(|name| OF_WEBGPU.contains(name))
    }

    /// The module as WGSL, if it [is for browsers](Self::is_for_browsers). This needs the cargo feature `wgsl`.
    pub fn wgsl(&self) -> Result<Wgsl, Error> {
        if !self.is_for_webgpu {
            let refusal = Diagnostic::of(ErrorKind::InvalidOption, "only a module for WebGPU can be written as WGSL");
            return Err(Error(refusal.help("add --target webgpu")));
        }
        if let Some(feature) = self.feature_of_wgpu() {
            let message = format!("the module uses {feature}, and WGSL has no types of 64 bits");
            let help = format!("leave out --with {feature}, or give wgpu the SPIR-V");
            return Err(Error(Diagnostic::of(ErrorKind::Unsupported, message).help(help)));
        }
        let mut text = crate::stack::on_large_stack(|| translate(&self.words))?;
        let mut reflection = self.reflection.clone();
        let mut taken = names_in_use(&text);
        for (index, entry) in reflection.entry_points.iter_mut().enumerate() {
            entry.name = free_name(&entry.name, &taken);
            taken.insert(entry.name.clone());
            text = text.replacen(&format!("fn {}(", placeholder(index)), &format!("fn {}(", entry.name), 1);
        }
        Ok(Wgsl { text, reflection })
    }
}

fn placeholder(index: usize) -> String {
    format!("{PLACEHOLDER}_{index}_here")
}

fn translate(words: &[u32]) -> Result<String, Diagnostic> {
    let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let mut module = naga::front::spv::Frontend::new(words.iter().copied(), &options).parse().map_err(refusal)?;
    check_stages(&module)?;
    free_entry_names(&mut module);
    textures::mend(&mut module);
    uniformity::prove(&mut module);
    module.functions.iter_mut().for_each(|(_, function)| break_chains(function));
    // naga's own idea of uniformity is not WGSL's.
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(checks, Capabilities::all()).validate(&module).map_err(refusal)?;
    let text =
        naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).map_err(refusal)?;
    // The shortest decimal that rounds to the largest float is larger still, and WGSL refuses it.
    let text = text.replace(&format!("{}f", f32::MAX), "0x1.fffffep+127f");
    // As in SPIR-V, a derivative in divergent control flow is only inexact.
    let has_derivatives = module.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Fragment);
    Ok(if has_derivatives { format!("diagnostic(off, derivative_uniformity);\n\n{text}") } else { text })
}

/// naga refuses these too, in its own terms.
fn check_stages(module: &naga::Module) -> Result<(), Diagnostic> {
    for entry in module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Vertex) {
        let bindings: Vec<_> = match entry.function.result.as_ref().map(|it| (it, &module.types[it.ty].inner)) {
            Some((_, TypeInner::Struct { members, .. })) => members.iter().flat_map(|it| &it.binding).collect(),
            result => result.iter().flat_map(|(it, _)| &it.binding).collect(),
        };
        let refusal = |fault| Err(Diagnostic::new(format!("the vertex shader `{}` {fault}", entry.name)));
        if bindings.contains(&&Binding::BuiltIn(BuiltIn::PointSize)) {
            return refusal("sets the size of a point, which in WGSL is always 1");
        }
        if !bindings.iter().any(|it| matches!(it, Binding::BuiltIn(BuiltIn::Position { .. }))) {
            return refusal("sets no position, which WebGPU requires");
        }
    }
    Ok(())
}

/// Names a value now and then, since naga writes one that is used once inside its user, and a browser limits that nesting.
fn break_chains(function: &mut naga::Function) {
    const MOST_DEPTH: u32 = 24;
    let mut depths = Vec::<u32>::new();
    for (handle, expression) in function.expressions.iter() {
        let deepest = walk::operands(expression).into_iter().flatten().map(|operand| depths[operand.index()]).max();
        let depth = deepest.map_or(0, |depth| depth + 1);
        let is_named =
            depth >= MOST_DEPTH && !matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
        if is_named {
            function.named_expressions.entry(handle).or_insert_with(|| "partial".into());
        }
        depths.push(if is_named { 0 } else { depth });
    }
}

fn refusal(error: impl std::error::Error) -> Diagnostic {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(Diagnostic::new(format!("naga cannot write the module as WGSL: {error}")), |it, cause| {
        it.note(cause.to_string())
    })
}

/// Leaves the entry points' names to nothing else in the module.
fn free_entry_names(module: &mut naga::Module) {
    let entries = module.entry_points.iter_mut().enumerate();
    let wanted: FxHashSet<String> =
        entries.map(|(index, entry)| std::mem::replace(&mut entry.name, placeholder(index))).collect();
    let functions = module.functions.iter_mut().map(|(_, function)| &mut function.name);
    let variables = module.global_variables.iter_mut().map(|(_, variable)| &mut variable.name);
    for name in functions.chain(variables).flatten().filter(|name| wanted.contains(*name)) {
        name.push_str("_body");
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Those that the text declares outside its functions, and those of WGSL's own that it uses. A local variable may hide any.
fn names_in_use(text: &str) -> FxHashSet<String> {
    let words = |line| str::split(line, |it| !is_in_name(it));
    let declared = text
        .lines()
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| line.split(['(', ':']).next())
        .flat_map(words);
    let built_in = words(text).filter(|word| naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET.contains(word));
    declared.chain(built_in).map(String::from).collect()
}

/// The name itself, unless WGSL reserves it or it is taken.
fn free_name(wanted: &str, taken: &FxHashSet<String>) -> String {
    let mut name = wanted.replace(|it| !is_in_name(it), "_");
    if name.starts_with("__")
        || name.len() < 2 && name.chars().all(|it| it == '_')
        || name.starts_with(|it: char| it.is_ascii_digit())
    {
        name.insert_str(0, "entry");
    }
    while taken.contains(&name) || naga::keywords::wgsl::RESERVED.contains(&&*name) {
        name.push('_');
    }
    name
}
