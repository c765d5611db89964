//! Turns the answers into metadata on the input, so that an LLVM pass can read them. `docs/reports.md` has the format.

use rustc_hash::FxHashMap;
use spv_infer_core::report::answers::{Answers, Function, Kind, Member, Type, TypeId};
use spv_infer_import::{Note, Notes};

const TYPES: &str = "spv.infer.types";
const POINTEE: &str = "spv.infer.pointee";
const SIGNATURE: &str = "spv.infer.signature";

fn text(text: &str) -> Note {
    Note::Text(text.into())
}

fn id(id: TypeId) -> Note {
    Note::Number(id.0 as u64)
}

pub fn notes(answers: &Answers) -> Notes {
    let mut notes =
        Notes { of_module: vec![(TYPES, answers.types.iter().map(describe).collect())], ..Notes::default() };
    for global in &answers.globals {
        notes.of_symbols.insert(global.name.clone(), vec![(POINTEE, Note::List(vec![id(global.pointee_id)]))]);
    }
    for instances in answers.functions.chunk_by(|a, b| a.name == b.name) {
        let name = &instances[0].name;
        notes.of_symbols.insert(name.clone(), vec![(SIGNATURE, Note::List(instances.iter().map(signature).collect()))]);
        let mut pointees = FxHashMap::<&str, Vec<Note>>::default();
        for (position, instance) in instances.iter().enumerate() {
            for pointer in &instance.pointers {
                let of_value = pointees.entry(&pointer.name).or_default();
                of_value.resize(position, Note::Null);
                of_value.push(id(pointer.pointee_id));
            }
        }
        let values = pointees.into_iter().map(|(value, ids)| (value.to_owned(), (POINTEE, Note::List(ids))));
        notes.of_values.insert(name.clone(), values.collect());
    }
    notes
}

fn signature(instance: &Function) -> Note {
    let parameters = instance.parameters.iter().map(|parameter| id(parameter.ty));
    Note::List([instance.result.map_or(Note::Null, id)].into_iter().chain(parameters).collect())
}

fn describe(ty: &Type) -> Note {
    let (kind, parts) = match &ty.kind {
        Kind::Unknown => ("unknown", vec![]),
        Kind::Void => ("void", vec![]),
        &Kind::Integer { bits } => ("integer", vec![Note::Number(bits.into())]),
        &Kind::Float { bits } => ("float", vec![Note::Number(bits.into())]),
        Kind::Pointer { pointee, .. } => ("pointer", vec![pointee.map_or(Note::Null, id)]),
        &Kind::Array { element, length } => ("array", vec![id(element), length.map_or(Note::Null, Note::Number)]),
        &Kind::Vector { element, length } => ("vector", vec![id(element), Note::Number(length.into())]),
        Kind::Struct(fields) => {
            (if fields.union { "union" } else { "struct" }, fields.members.iter().map(member).collect())
        }
        _ => ("opaque", vec![]),
    };
    Note::List([id(ty.id), text(kind), text(&ty.text), Note::Number(ty.size)].into_iter().chain(parts).collect())
}

fn member(member: &Member) -> Note {
    let name = member.name.as_deref().map_or(Note::Null, text);
    let clashed = Note::Number(member.clashed.into());
    Note::List(vec![Note::Number(member.offset), id(member.ty), name, text(member.evidence.name()), clashed])
}
