//! What the end-to-end tests and the fuzz targets share.

pub mod campaign;
pub mod case;
pub mod device;
pub mod generate;
mod module;
pub mod oracle;
pub mod tools;
pub mod validate;
