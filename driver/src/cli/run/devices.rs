//! Lists the devices of both APIs, and chooses one.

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
            DeviceKind::Other => "accelerator",
            DeviceKind::Cpu => "CPU",
        };
        format!("{number}  {:<9}  {kind:<14}  {}\n", adapter.target().to_string(), adapter.name())
    };
    adapters.iter().enumerate().map(row).collect()
}

pub fn list() -> Result<String, Error> {
    of_both_apis().map(|adapters| table(&adapters))
}

/// The devices that the user allows, best first. There is at least one.
pub fn candidates(choice: Option<&str>, api: Option<Api>) -> Result<Vec<Adapter>, Error> {
    let Some(choice) = choice else {
        return match api {
            Some(api) => Adapter::list(api),
            // Loading OpenCL's drivers takes time, and none of their devices would come before a discrete GPU.
            None => match Adapter::list(Api::Vulkan) {
                Ok(adapters) if adapters[0].kind() == DeviceKind::DiscreteGpu => Ok(adapters),
                _ => of_both_apis(),
            },
        };
    };
    let all = of_both_apis()?;
    let is_chosen = |number: usize, adapter: &Adapter| match choice.parse::<usize>() {
        Ok(chosen) => number == chosen,
        Err(_) => adapter.name().to_lowercase().contains(&choice.to_lowercase()),
    };
    let mut chosen = Vec::new();
    for (number, adapter) in all.iter().enumerate() {
        if is_chosen(number, adapter) && api.is_none_or(|api| api == adapter.api()) {
            chosen.push(adapter.clone());
        }
    }
    if chosen.is_empty() {
        let of_api = api.map(|api| format!(" of {api:?}")).unwrap_or_default();
        let error = Error::new(ErrorKind::NoDevice, format!("no device{of_api} is called `{choice}`"));
        return Err(error.help(format!("give a number or part of a name from these:\n{}", table(&all).trim_end())));
    }
    Ok(chosen)
}
