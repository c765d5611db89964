//! What the module says of its source: the language, and with `-g` the text and the names of members.

use spirv::{Op as Spv, SourceLanguage};
use spv_infer_ir::{HintSource, Metadata, SourceStruct, StructType};
use spv_infer_targets::Dialect;

use super::Id;
use super::state::Emitter;
use super::words::{MAX_OPERANDS, written_name};

/// The bytes of text that fit in one instruction, after `OpSource`'s other operands and before the NUL.
const PIECE_BYTES: usize = (MAX_OPERANDS - 4) * 4;

impl<'m> Emitter<'m> {
    pub(super) fn sources(&mut self) {
        let module = self.module;
        let language = self.language();
        let files = if self.config.line_info { &module.source_files[..] } else { &[] };
        let mut has_text = false;
        for (file, text) in files.iter().filter_map(|file| Some((file, file.text.as_deref()?))) {
            let [language, version] = language.unwrap_or([SourceLanguage::Unknown as u32, 0]);
            let name = self.string(&file.name);
            let (first, mut rest) = first_piece(text);
            self.out.strings.put_text(Spv::Source, &[language, version, name], first, &[]);
            while !rest.is_empty() {
                let (next, after) = first_piece(rest);
                self.out.strings.put_text(Spv::SourceContinued, &[], next, &[]);
                rest = after;
            }
            has_text = true;
        }
        if let Some(operands) = language.filter(|_| !has_text) {
            self.out.strings.put(Spv::Source, &operands);
        }
    }

    /// The language and its version, by which readers choose the spelling of built-in functions.
    fn language(&self) -> Option<[u32; 2]> {
        if self.profile.dialect() == Dialect::Shader {
            return None;
        }
        let pair = |name| match self.module.metadata(name)?.items().first()?.items() {
            [Metadata::Int(first), Metadata::Int(second), ..] => Some([*first as u32, *second as u32]),
            _ => None,
        };
        let stated = pair("spirv.Source").filter(|&[language, _]| SourceLanguage::from_u32(language).is_some());
        stated.or_else(|| {
            let [major, minor] = pair("opencl.ocl.version")?;
            Some([SourceLanguage::OpenCL_C as u32, major % 100 * 100_000 + minor % 100 * 1000])
        })
    }

    /// `positions` gives where each of the IR's members went, if padding was added.
    pub(super) fn name_members(&mut self, id: Id, fields: &StructType, positions: Option<&[u32]>) {
        let Some(source) = self.source_struct(fields) else { return };
        for (index, member) in fields.members.iter().enumerate() {
            // An empty base class shares its offset with the member after it.
            let named = source.members.iter().rfind(|it| it.offset == member.offset);
            let name = named.and_then(|it| self.module.names.text(it.name));
            if let Some(name) = name.as_deref().and_then(written_name) {
                let position = positions.map_or(index as u32, |positions| positions[index]);
                self.out.names.put_text(Spv::MemberName, &[id, position], name, &[]);
            }
        }
    }

    /// The one struct of the debug info that has this one's name and size.
    fn source_struct(&self, fields: &StructType) -> Option<&'m SourceStruct> {
        let name = fields.name.as_deref()?;
        let name = name.strip_prefix("struct.").or(name.strip_prefix("class.")).unwrap_or(name);
        // LLVM numbers a repeated name, and clang leaves out a template's arguments.
        let name = name.split('.').next()?;
        let is_same = |it: &&SourceStruct| {
            let is_named = it.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('<'));
            is_named && it.size == Some(fields.layout.size) && it.listed_by == Some(HintSource::DebugInfo)
        };
        let mut found = self.module.source_types.values().filter_map(|ty| ty.as_struct()).filter(is_same);
        found.next().filter(|first| !first.is_union && found.next().is_none())
    }
}

fn first_piece(text: &str) -> (&str, &str) {
    text.split_at(text.floor_char_boundary(PIECE_BYTES))
}
