//! Compiles LLVM IR to SPIR-V.
#![allow(dead_code)]

use std::{fmt, str::FromStr};

pub struct Source {
    name: String,
    bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(&'static str);

impl FromStr for Target {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self, Error> {
        let names = "opencl opencl1.2 opencl2.0 opencl2.1 opencl2.2 vulkan vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4";
        names.split(' ').find(|name| *name == text).map(Self).ok_or_else(|| Error(format!("unknown target {text}")))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    VariablePointers,
    PhysicalStorageBuffer,
}

impl FromStr for Feature {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "variable-pointers" => Ok(Self::VariablePointers),
            "physical-storage-buffer" => Ok(Self::PhysicalStorageBuffer),
            _ => Err(Error(format!("unknown feature {text}"))),
        }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub target: Option<Target>,
    pub entries: Vec<String>,
    pub features: Vec<Feature>,
    pub line_info: bool,
    /// Runs the IR verifier between passes.
    pub verify: bool,
}

#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub struct Compiled(std::convert::Infallible);

impl Compiled {
    pub fn words(&self) -> &[u32] {
        match self.0 {}
    }
    pub fn assembly(&self) -> String {
        match self.0 {}
    }
    pub fn reflection_json(&self) -> String {
        match self.0 {}
    }
}

pub struct Report(std::convert::Infallible);

impl Report {
    pub fn text(&self) -> String {
        match self.0 {}
    }
    pub fn json(&self) -> String {
        match self.0 {}
    }
    pub fn dot(&self) -> String {
        match self.0 {}
    }
    pub fn why(&self, _function: &str, _value: &str) -> Result<String, Error> {
        match self.0 {}
    }
}

pub fn compile(_: &[Source], _: &Options) -> Result<Compiled, Error> {
    Err(Error("not built yet".into()))
}

pub fn infer(_: &[Source], _: &Options) -> Result<Report, Error> {
    Err(Error("not built yet".into()))
}

pub fn infer_lowered(_: &[Source], _: &Options) -> Result<Report, Error> {
    Err(Error("not built yet".into()))
}
