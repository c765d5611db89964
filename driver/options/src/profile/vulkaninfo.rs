//! Reads a device from the JSON of `vulkaninfo`, which is a Vulkan profile.
//!
//! Which struct holds a feature depends on the version of Vulkan, and its name does not. So the structs are ignored.

use std::collections::BTreeMap;

use serde_json::Value;

use super::named::DeviceFacts;
use super::{LIMITS, Profile, feature_names};
use crate::Error;
use crate::names::invalid_option;

fn read(json: &[u8]) -> Result<Profile, String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let document: Value = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let mut facts = BTreeMap::new();
    collect(&document["capabilities"], &mut facts);
    let number = |name: &str| facts.get(name).and_then(|value| value.as_u64()).ok_or(format!("it has no {name}"));
    let mut limits = [0; LIMITS.len()];
    for (limit, name) in limits.iter_mut().zip(LIMITS) {
        *limit = number(name)?;
    }
    let version = (number("apiVersion")? >> 12 & 0x3ff) as u8;
    if version == 0 {
        return Err("it has Vulkan 1.0, and the output needs 1.1".into());
    }
    let is_set = |name: &str| facts.get(name).is_some_and(|value| value.as_bool() != Some(false));
    let has_size_32 = number("minSubgroupSize").is_ok_and(|least| least <= 32)
        && number("maxSubgroupSize").is_ok_and(|most| most >= 32)
        && number("maxComputeWorkgroupSubgroups").is_ok_and(|most| most >= 32)
        && lists_compute(facts.get("requiredSubgroupSizeStages"));
    let has = |name: &&str| match *name {
        "subgroupsOf32" => has_size_32 && is_set("subgroupSizeControl") && is_set("shaderMaximalReconvergence"),
        "VK_KHR_shader_non_semantic_info" if version >= 3 => true,
        _ => is_set(name),
    };
    let features = feature_names().filter(has).collect::<Vec<_>>().join(" ").into();
    let name = facts.get("deviceName").and_then(|name| name.as_str()).unwrap_or("from vulkaninfo");
    Ok(Profile::of_device(name, DeviceFacts { version, features, limits }))
}

fn lists_compute(stages: Option<&&Value>) -> bool {
    let mut names = stages.and_then(|stages| stages.as_array()).into_iter().flatten().filter_map(Value::as_str);
    names.any(|name| matches!(name, "VK_SHADER_STAGE_COMPUTE_BIT" | "VK_SHADER_STAGE_ALL"))
}

/// Each member by its name, and each text in a list, such as that of subgroup operations, as a name for itself.
fn collect<'j>(value: &'j Value, facts: &mut BTreeMap<&'j str, &'j Value>) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                facts.insert(name, member);
                collect(member, facts);
            }
        }
        Value::Array(items) => facts.extend(items.iter().filter_map(|item| Some((item.as_str()?, item)))),
        _ => {}
    }
}

impl Profile {
    /// The device that `vulkaninfo --json` describes.
    pub fn from_vulkaninfo(json: &[u8]) -> Result<Self, Error> {
        read(json).map_err(|problem| {
            let message = format!("this is not a device's description: {problem}");
            Error(invalid_option(message).help("write one with `vulkaninfo --json -o FILE`"))
        })
    }
}
