//! Version 1 of the reflection's JSON, which hosts have stored, stays readable and stays what is written.

use serde_json::Value;
use spv_infer::reflection::{Api, ArgumentKind, DescriptorType, RuntimeItem, SpirvVersion, Stage};
use spv_infer::{Options, Reflection, Source, Target};

/// It has every kind of argument and of runtime item.
const KERNELS: &str = include_str!("inputs/every-argument.ll");
/// What version 0.1.0 wrote for it.
const STORED: &str = include_str!("inputs/every-argument.json");

/// Whether `new` says all that `old` does. Version 1 may gain fields, and its runtime items have no order.
fn extends(new: &Value, old: &Value) -> bool {
    let has_field = |(key, old): (&String, &Value)| match (&key[..], &new[key], old) {
        ("runtime", Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && old.iter().all(|old| new.iter().any(|new| extends(new, old)))
        }
        (_, new, old) => extends(new, old),
    };
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => old.iter().all(has_field),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_json_is_still_what_was_stored() {
    let mut options = Options::default();
    options.target = Some(Target::VULKAN);
    let compiled = spv_infer::compile(&[Source::new("every-argument.ll", KERNELS)], &options).unwrap();
    let written = serde_json::from_str(&compiled.reflection().to_json()).unwrap();
    let stored = serde_json::from_str(STORED).unwrap();
    assert!(extends(&written, &stored), "{written:#}");
}

#[test]
fn stored_json_reads_as_typed_values() {
    let reflection: Reflection = serde_json::from_str(STORED).unwrap();
    assert_eq!(reflection.to_json(), STORED);
    assert_eq!((reflection.api, reflection.spirv_version), (Api::Vulkan, SpirvVersion { major: 1, minor: 3 }));

    let [resources, large] = &reflection.entry_points[..] else { panic!("there are two kernels") };
    assert_eq!((&*resources.name, resources.stage, resources.workgroup_size), ("resources", Stage::Compute, None));
    let out = resources.bindings.iter().find(|binding| binding.name.as_deref() == Some("out")).unwrap();
    assert_eq!((out.set, out.binding, out.descriptor_type, out.count), (1, 0, DescriptorType::StorageBuffer, Some(1)));

    let table = &large.arguments.as_ref().unwrap()[1];
    assert_eq!((table.index, table.name.as_deref()), (1, Some("table")));
    assert!(matches!(table.kind, ArgumentKind::ValueInBuffer { set: 1, binding: 1, offset: 0, size: 256, .. }));

    let format = reflection.runtime.iter().flatten().find_map(|item| match item {
        RuntimeItem::PrintfString { text, argument_sizes, .. } => Some((&text[..], &argument_sizes[..])),
        _ => None,
    });
    assert_eq!(format, Some(("%d\n", &[4][..])));
}

#[test]
fn a_new_field_is_ignored_and_another_version_is_refused() {
    let extended = STORED.replacen('{', "{ \"added_later\": [1],", 1);
    assert_eq!(serde_json::from_str::<Reflection>(&extended).unwrap().to_json(), STORED);

    let error = serde_json::from_str::<Reflection>(&STORED.replace("\"version\": 1", "\"version\": 2")).unwrap_err();
    assert!(error.is_data(), "{error}");
}
