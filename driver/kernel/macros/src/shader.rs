//! `#[vertex]` and `#[fragment]`: an entry point that reads the inputs and the bindings, and writes the result.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, Expr, Ident, Result, ReturnType, Token, Type};

use crate::function::{Function, Parameter, Passing, ungrouped};
use crate::varyings::interpolation;

#[derive(Clone, Copy)]
pub enum Stage {
    Vertex,
    Fragment,
}

pub fn expand(stage: Stage, options: TokenStream, function: Function) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "a shader has no options"));
    }
    let entry = quote!(::spv_infer_kernel::entry);
    let varyings = quote!(::spv_infer_kernel::Varyings);
    let mut location = quote!(0);
    let mut bindings = Vec::new();
    let mut body = TokenStream::new();
    for parameter @ Parameter { name, ty, attributes, .. } in &function.parameters {
        let place = match (parameter.passing, &attributes[..]) {
            (Passing::Value, [first, ..]) if interpolation(attributes)?.is_none() => {
                return Err(Error::new_spanned(first, "a resource is taken by reference"));
            }
            (Passing::Value, _) => {
                let interpolation = interpolation(attributes)?.unwrap_or(0);
                body.extend(quote!(let #name = <#ty as #varyings>::input(const { #location }, #interpolation);));
                location.extend(quote!(+ <#ty as #varyings>::LOCATIONS));
                continue;
            }
            (Passing::Shared, [only]) if only.path().is_ident("push_constants") => {
                quote!(#entry::push_constants::<#ty>())
            }
            (Passing::Shared, [only]) if only.path().is_ident("binding") => {
                let (set, binding) = only.parse_args_with(set_and_binding)?;
                bindings.push(quote!([#set, #binding]));
                quote!(<#ty as #entry::Resource>::binding(const { #set }, const { #binding }))
            }
            (Passing::Shared, _) => {
                return Err(Error::new_spanned(ty, "this needs `#[binding(set, binding)]` or `#[push_constants]`"));
            }
            (Passing::Mutable, _) => {
                return Err(Error::new_spanned(
                    ty,
                    "a shader returns its outputs, and writes a buffer as `&[Slot<T>]`",
                ));
            }
        };
        body.extend(quote! {
            let #name = unsafe { #place };
            let #name = unsafe { <#ty as #entry::Resource>::borrow(&#name) };
        });
    }
    let name = &function.name;
    let arguments = function.parameters.iter().map(|it| &it.name);
    body.extend(outputs(stage, &function, quote!(#name(#(#arguments),*)))?);
    let entry_point = function.entry_point(
        if let Stage::Vertex = stage { "vertex" } else { "fragment" },
        TokenStream::new(),
        body.clone(),
    );
    Ok(quote! {
        #entry_point
        const _: () = #entry::assert_distinct(&[#(#bindings),*]);
        ::spv_infer_kernel::for_cpu! {
            // It is never called, and has the types checked as they would be for a device.
            const _: () = { #[allow(dead_code)] #[inline(always)] unsafe fn __entry_point() { #body } };
        }
    })
}

fn set_and_binding(input: ParseStream) -> Result<(Expr, Expr)> {
    let set = input.parse()?;
    input.parse::<Token![,]>()?;
    Ok((set, input.parse()?))
}

fn outputs(stage: Stage, function: &Function, call: TokenStream) -> Result<TokenStream> {
    let output = quote!(::spv_infer_kernel::Varyings::output);
    let count = match (stage, &function.result) {
        (Stage::Fragment, _) => return Ok(quote!(#output(#call, 0, 0);)),
        (Stage::Vertex, ReturnType::Default) => {
            return Err(Error::new_spanned(&function.name, "a vertex shader returns its position"));
        }
        (Stage::Vertex, ReturnType::Type(_, result)) => {
            if let Type::Tuple(tuple) = ungrouped(result) {
                tuple.elems.len()
            } else {
                0
            }
        }
    };
    let position = Ident::new("position", Span::mixed_site());
    let rest: Vec<Ident> = (1..count).map(|index| Ident::new(&format!("output_{index}"), Span::mixed_site())).collect();
    let pattern = if count == 0 { quote!(#position) } else { quote!((#position, #(#rest),*)) };
    Ok(quote! {
        let #pattern = #call;
        let #position = <[f32; 4]>::from(#position);
        unsafe { ::spv_infer_kernel::entry::spv_set_position(&#position) };
        #output((#(#rest,)*), 0, 0);
    })
}
