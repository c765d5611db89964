//! The input's metadata as plain trees, and the decorations that are read from them.

use crate::*;

/// A decoration or an execution mode, in the target's numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decoration {
    pub kind: u32,
    pub operands: Vec<Metadata>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Int(u64),
    Text(Box<str>),
    /// A global, a function or another constant that is not an integer.
    Value(Value),
    Node(Vec<Metadata>),
}

impl Metadata {
    /// A node's operands. Anything else has none.
    pub fn items(&self) -> &[Metadata] {
        if let Self::Node(items) = self { items } else { &[] }
    }

    pub fn as_int(&self) -> Option<u64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_value(&self) -> Option<Value> {
        if let Self::Value(value) = self { Some(*value) } else { None }
    }

    /// Reads a list of nodes that each hold a number and its operands, as `spirv.Decorations` does.
    pub fn decorations(&self) -> Vec<Decoration> {
        let read = |node: &Metadata| {
            let (kind, operands) = node.items().split_first()?;
            Some(Decoration { kind: kind.as_int()? as u32, operands: operands.to_vec() })
        };
        self.items().iter().filter_map(read).collect()
    }
}
