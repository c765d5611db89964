//! Prints and saves what a launch leaves in buffers, images and variables.

use std::path::PathBuf;

use spv_infer_ir::printable;

use super::array::Array;
use super::number::Scalar;
use super::placed::Placed;
use super::syntax::{Failure, pair};
use crate::cli::files;
use crate::run::{Error, Parameter, Program};

/// Unless it was asked for by name, an array longer than this is shown by its two ends.
const MOST_SHOWN: usize = 64;

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct Wanted {
    /// Print only this argument's numbers, all of them; give its name, or its position from 0 (repeatable)
    #[arg(long, value_name = "ARGUMENT")]
    print: Vec<String>,

    /// Write an argument to a file: NumPy's if its name ends in .npy, and else raw bytes (repeatable)
    #[arg(long, value_name = "ARGUMENT=FILE", value_parser = pair::<String, PathBuf>)]
    pub save: Vec<(String, PathBuf)>,

    /// Print a program variable as numbers of this type (repeatable)
    #[arg(long, value_name = "VARIABLE=TYPE", value_parser = pair::<String, Scalar>)]
    pub get: Vec<(String, Scalar)>,
}

/// A buffer or an image, with the names by which the user can ask for it.
pub struct NamedMemory<'a> {
    /// The first is the one to show.
    names: Vec<String>,
    placed: &'a Placed,
}

impl Wanted {
    /// Fails on a name that no memory has, so that it does so before the launch.
    pub fn memories<'a>(
        &self,
        parameters: &[Parameter],
        arguments: &'a [Placed],
    ) -> Result<Vec<NamedMemory<'a>>, Error> {
        let mut memories = Vec::new();
        for (position, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            let name = parameter.name.clone().filter(|name| !name.is_empty() && name.parse::<usize>().is_err());
            let stems: Vec<String> = name.into_iter().chain([format!("arg{position}"), position.to_string()]).collect();
            for (suffix, placed) in argument.memories() {
                memories
                    .push(NamedMemory { names: stems.iter().map(|stem| format!("{stem}{suffix}")).collect(), placed });
            }
        }
        for name in self.print.iter().chain(self.save.iter().map(|(name, _)| name)) {
            find(&memories, name)?;
        }
        Ok(memories)
    }

    pub fn deliver(&self, memories: &[NamedMemory], program: &Program) -> Result<(), Failure> {
        let mut text = String::new();
        if self.print.is_empty() && self.save.is_empty() {
            for NamedMemory { names, placed } in memories {
                text += &format!("{}: {}\n", printable(&names[0]), placed.read()?.text(MOST_SHOWN));
            }
        }
        for name in &self.print {
            text += &format!("{}\n", find(memories, name)?.read()?.text(usize::MAX));
        }
        for (name, scalar) in &self.get {
            let array = Array::flat(*scalar, program.variable(name)?);
            let array = array.map_err(|problem| Error::invalid(problem).about(format!("the variable `{name}`")))?;
            text += &format!("{name}: {}\n", array.text(usize::MAX));
        }
        files::print(&text)?;
        let mut saved = Vec::new();
        for (name, path) in &self.save {
            saved.push((path.clone(), find(memories, name)?.read()?.file_contents(path)));
        }
        Ok(files::write_all(&saved)?)
    }
}

fn find<'a>(memories: &[NamedMemory<'a>], name: &str) -> Result<&'a Placed, Error> {
    if let Some(memory) = memories.iter().find(|memory| memory.names.iter().any(|known| known == name)) {
        return Ok(memory.placed);
    }
    let names: Vec<&str> = memories.iter().map(|memory| memory.names[0].as_str()).collect();
    let error = Error::invalid(format!("no buffer or image is called `{name}`"));
    Err(if names.is_empty() { error } else { error.help(format!("there are {}", names.join(", "))) })
}
