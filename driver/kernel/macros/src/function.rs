//! Reads the signature of a kernel or a shader.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Error, FnArg, Ident, ItemFn, Pat, Result, ReturnType, Type, Visibility};

use crate::varyings::INTERPOLATIONS;

const ROLES: [&str; 3] = ["shared", "binding", "push_constants"];

pub struct Function {
    pub visibility: Visibility,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    pub result: ReturnType,
}

pub struct Parameter {
    /// The user's own name for it, or one made of its position. It cannot hide another name that the user wrote.
    pub name: Ident,
    /// Those of this crate's attributes that it has.
    pub attributes: Vec<Attribute>,
    pub passing: Passing,
    /// Without the reference, if it is one.
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

impl Function {
    /// Removes this crate's attributes from the parameters, since rustc knows none of them.
    pub fn take_from(item: &mut ItemFn) -> Result<Self> {
        let signature = &mut item.sig;
        let parameters: Vec<Result<Parameter>> =
            signature.inputs.iter_mut().enumerate().map(Parameter::take_from).collect();
        if let Some(word) = signature.unsafety {
            return Err(Error::new(
                word.span,
                "a launch is safe, so its function must be: put an `unsafe` block in the body",
            ));
        }
        if !signature.generics.params.is_empty() || signature.asyncness.is_some() {
            return Err(Error::new_spanned(
                signature,
                "a kernel or a shader cannot be generic or async, though what it calls can be",
            ));
        }
        Ok(Self {
            visibility: item.vis.clone(),
            name: signature.ident.clone(),
            parameters: parameters.into_iter().collect::<Result<_>>()?,
            result: signature.output.clone(),
        })
    }

    /// The entry point, which exists only in a build for a device.
    pub fn entry_point(&self, stage: &str, parameters: TokenStream, body: TokenStream) -> TokenStream {
        let symbol = format!("spv_entry_{stage}_{}", self.name.unraw());
        quote! {
            ::spv_infer_kernel::for_device! {
                const _: () = {
                    #[unsafe(export_name = #symbol)]
                    unsafe extern "C" fn __entry_point(#parameters) { #body }
                };
            }
        }
    }
}

impl Parameter {
    fn take_from((position, input): (usize, &mut FnArg)) -> Result<Self> {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a kernel or a shader cannot take `self`"));
        };
        let is_ours =
            |attribute: &mut Attribute| ROLES.iter().chain(&INTERPOLATIONS).any(|name| attribute.path().is_ident(name));
        let attributes = input.attrs.extract_if(.., is_ours).collect();
        let mut name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => quote::format_ident!("argument_{position}"),
        };
        name.set_span(Span::mixed_site());
        let (passing, ty) = match ungrouped(&input.ty) {
            Type::Reference(reference) if reference.mutability.is_some() => (Passing::Mutable, &*reference.elem),
            Type::Reference(reference) => (Passing::Shared, &*reference.elem),
            other => (Passing::Value, other),
        };
        Ok(Self { name, attributes, passing, ty: ty.clone() })
    }
}

/// A type that a `macro_rules` passes on is in an invisible group.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(inner) => ungrouped(&inner.elem),
        _ => ty,
    }
}
