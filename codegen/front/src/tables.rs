//! Looks names up in the tables that the vocabularies are written as.

/// What a table says that a name means.
pub fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

pub const AXES: [(&str, u32); 3] = [("x", 0), ("y", 1), ("z", 2)];
