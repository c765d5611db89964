//! A program's variables by name, and the one of them in which a kernel says where it panicked.

use std::collections::BTreeMap;

use super::buffer::zeroed_elements;
use super::{Argument, Backend, Error, ErrorKind, Panic, ParameterKind, Pod, Program, Result, lock};
use crate::reflection::{Abi, PanicSite, Variable, VariablePlace};

/// How many variables an error lists, when the one that was asked for is not among them.
const MOST_SUGGESTIONS: usize = 12;

enum VariableCopy<'a> {
    Set(&'a [u8]),
    Get(&'a mut [u8]),
}

impl Program {
    /// Sets all of a program-scope variable: to a value, a buffer, null, or a struct of those.
    pub fn set_variable(&self, name: &str, value: &Argument) -> Result<()> {
        let variable = self.find_variable(name)?;
        let size = variable.size as usize;
        // Bytes, or a long integer, may be meant to hold an address.
        if let (Argument::Buffer(..), Some(number)) = (value, variable.element)
            && (number.is_float || ![8, 64].contains(&number.bits))
        {
            return Err(Error::invalid(format!(
                "the variable `{name}` holds {number}, and is given a buffer's address"
            ))
            .help("give its contents as a value, as in i32=7,8"));
        }
        let value = match value {
            Argument::Buffer(..) | Argument::Null => &Argument::Struct(vec![(0, value.clone())]),
            _ => value,
        };
        let bytes = value.check(&ParameterKind::Value { size }, &self.device).and_then(|()| value.bytes(size));
        self.transfer(
            variable,
            VariableCopy::Set(&bytes.map_err(|error| error.about(format!("the variable `{name}`")))?),
        )
    }

    /// Copies a program-scope variable to the host.
    pub fn variable<T: Pod>(&self, name: &str) -> Result<Vec<T>> {
        let variable = self.find_variable(name)?;
        let mut elements = zeroed_elements(variable.size as usize)?;
        self.transfer(variable, VariableCopy::Get(bytemuck::cast_slice_mut(&mut elements)))?;
        Ok(elements)
    }

    /// A word by which kernels tell the host something. It is cleared, and is 0 if the module has none.
    fn take_status(&self, name: &str) -> Result<u32> {
        if self.module.reflection().variables.iter().all(|variable| variable.name != name) {
            return Ok(0);
        }
        let [status @ 1..=u32::MAX] = self.variable::<u32>(name)?[..] else { return Ok(0) };
        self.set_variable(name, &Argument::value(0u32))?;
        Ok(status)
    }

    /// Whether the heap has had no room for a block since this was last asked.
    pub(super) fn take_full_heap(&self) -> Result<bool> {
        Ok(self.take_status(Variable::HEAP_WAS_FULL)? != 0)
    }

    /// A panic since this was last asked, if the module reports them.
    pub(super) fn take_panic(&self) -> Result<Option<Panic>> {
        let Some(position) = self.take_status(PanicSite::VARIABLE)?.checked_sub(1) else { return Ok(None) };
        let sites = &self.module.reflection().panic_sites;
        let Some(PanicSite { function, cause, file, line, .. }) = sites.get(position as usize).cloned() else {
            return Err(Error::new(ErrorKind::Panicked, "the kernel wrote outside its variables, over that of panics"));
        };
        Ok(Some(Panic { function, file, line, message: Some(cause), printed: String::new() }))
    }

    #[doc(hidden)]
    pub fn find_variable(&self, name: &str) -> Result<&Variable> {
        let reflection = self.module.reflection();
        let exact = reflection.variables.iter().find(|it| it.name == name);
        if let Some(found) = exact.or(reflection.variables.iter().find(|it| it.demangled.as_deref() == Some(name))) {
            return Ok(found);
        }
        let listed = reflection
            .variables
            .iter()
            .filter(|it| ![PanicSite::VARIABLE, Variable::HEAP_WAS_FULL].contains(&&*it.name))
            .take(MOST_SUGGESTIONS);
        let names: Vec<&str> = listed.map(|it| it.demangled.as_deref().unwrap_or(&it.name)).collect();
        let error = Error::invalid(format!("the module lists no variable `{name}`"));
        Err(match &names[..] {
            [] if !reflection.abi.contains(&Abi::Variables) => error.help("compile it with --abi variables"),
            [] => error.help("it keeps only the variables that a kernel uses"),
            names => error.help(format!("it has {}", names.join(", "))),
        })
    }

    fn transfer(&self, variable: &Variable, transfer: VariableCopy) -> Result<()> {
        if variable.size == 0 {
            return Ok(());
        }
        match (&*self.backend, &variable.place) {
            (Backend::Vulkan(program), &VariablePlace::InBuffer { set, binding, offset, .. }) => {
                let buffer = program.variable_buffer((set, binding), offset.saturating_add(variable.size))?;
                match transfer {
                    VariableCopy::Set(bytes) => buffer.write(offset as usize, bytes),
                    VariableCopy::Get(bytes) => buffer.read(offset as usize, bytes),
                }
            }
            (Backend::OpenCl(built), VariablePlace::Copied { kernel, index, .. }) => {
                let mut early_values = lock(&self.early_values);
                let Some(program) = built.get() else { return transfer_early(&mut early_values, variable, transfer) };
                let staging = self.device.zeroed_buffer(variable.size as usize)?;
                let copy = |sets| program.copy_variable(kernel, staging.memory.opencl(), *index, sets);
                match transfer {
                    VariableCopy::Set(bytes) => staging.write(0, bytes).and_then(|()| copy(true)),
                    VariableCopy::Get(bytes) => copy(false).and_then(|()| staging.read_into(0, bytes)),
                }
            }
            _ => Err(Error::new(ErrorKind::InvalidModule, "the module's reflection puts a variable out of reach")),
        }
    }
}

/// On OpenCL only the module's own code can reach a variable, and that may not run before a launch has vouched for it.
fn transfer_early(values: &mut BTreeMap<String, Vec<u8>>, variable: &Variable, transfer: VariableCopy) -> Result<()> {
    match (transfer, values.get(&variable.name)) {
        (VariableCopy::Set(bytes), _) => _ = values.insert(variable.name.clone(), bytes.to_vec()),
        (VariableCopy::Get(bytes), Some(value)) if value.len() == bytes.len() => bytes.copy_from_slice(value),
        (VariableCopy::Get(_), _) => {
            return Err(Error::unsupported(
                "on OpenCL, a variable of a module from a file can be read only after a launch",
            ));
        }
    }
    Ok(())
}
