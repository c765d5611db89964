//! Lists the devices of both APIs, and chooses one.

use std::process::Command;

use crate::reflection::Api;
use crate::run::{Adapter, DeviceKind, Error, ErrorKind};

/// GPUs come first, and Vulkan's before OpenCL's. With no device at all, the error has each API's advice.
fn of_both_apis() -> Result<Vec<Adapter>, Error> {
    match (Adapter::list(Api::Vulkan), Adapter::list(Api::OpenCl)) {
        (Err(vulkan), Err(opencl)) => Err(Error::new(ErrorKind::NoDevice, format!("{vulkan}\nand {opencl}"))),
        (vulkan, opencl) => {
            let mut adapters: Vec<Adapter> = vulkan.into_iter().chain(opencl).flatten().collect();
            adapters.sort_by_key(Adapter::kind);
            Ok(adapters)
        }
    }
}

fn table(adapters: &[Adapter]) -> String {
    let row = |(number, adapter): (usize, &Adapter)| {
        let kind = match adapter.kind() {
            DeviceKind::DiscreteGpu => "discrete GPU",
            DeviceKind::IntegratedGpu => "integrated GPU",
            DeviceKind::Cpu => "CPU",
            _ => "accelerator",
        };
        format!("{number}  {:<9}  {kind:<14}  {}\n", adapter.target().to_string(), adapter.name())
    };
    adapters.iter().enumerate().map(row).collect()
}

pub fn list() -> Result<String, Error> {
    of_both_apis().map(|adapters| table(&adapters))
}

/// The rows of `list`, from another process. Two APIs' drivers may hold two versions of LLVM, as Mesa and PoCL do. Those
/// share some symbols, and crash when both are loaded and one of them compiles.
fn list_apart() -> Result<String, Error> {
    let listed = std::env::current_exe().and_then(|program| Command::new(program).arg("--list").output());
    match listed {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        // This process will launch nothing now, so it can ask for the reason itself.
        _ => list().and(Err(Error::new(ErrorKind::Driver, "cannot list the devices").help("give --target"))),
    }
}

/// The devices that the user allows, best first. There is at least one, and they are all of one API.
pub fn candidates(choice: Option<&str>, api: Option<Api>) -> Result<Vec<Adapter>, Error> {
    if let (None, Some(api)) = (choice, api) {
        return Adapter::list(api);
    }
    let table = list_apart()?;
    let apis: Vec<Api> = table.lines().map(api_of_row).collect();
    for (number, row) in table.lines().enumerate() {
        let is_chosen = choice.is_none_or(|choice| match choice.parse::<usize>() {
            Ok(chosen) => number == chosen,
            Err(_) => row.to_lowercase().contains(&choice.to_lowercase()),
        });
        if is_chosen && api.is_none_or(|api| api == apis[number]) {
            let position = apis[..number].iter().filter(|&&earlier| earlier == apis[number]).count();
            if let Some(adapter) = Adapter::list(apis[number])?.get(position) {
                return Ok(vec![adapter.clone()]);
            }
        }
    }
    let of_api = api.map(|api| format!(" of {api}")).unwrap_or_default();
    let error = Error::new(ErrorKind::NoDevice, format!("no device{of_api} matches `{}`", choice.unwrap_or_default()));
    Err(error.help(format!("give a number or part of a name from these:\n{}", table.trim_end())))
}

fn api_of_row(row: &str) -> Api {
    let target = row.split_whitespace().nth(1).unwrap_or_default();
    if target.starts_with("opencl") { Api::OpenCl } else { Api::Vulkan }
}
