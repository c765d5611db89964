//! `#[kernel]`: the entry point, `run_on_cpu`, and what the host's bindings are made from.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Error, Expr, Ident, Result, ReturnType, Type, parse_quote};

use crate::function::{Function, Parameter, Passing, ungrouped};

pub fn expand(options: TokenStream, function: Function) -> Result<TokenStream> {
    let workgroup_size = workgroup_size(options)?;
    check(&function)?;
    let Function { visibility, name, .. } = &function;
    let (shared, passed): (Vec<&Parameter>, Vec<&Parameter>) = function.parameters.iter().partition(|it| is_shared(it));
    let names: Vec<&Ident> = passed.iter().map(|it| &it.name).collect();
    let kinds: Vec<TokenStream> = passed.iter().copied().map(kind).collect();
    let shared_names: Vec<&Ident> = shared.iter().map(|it| &it.name).collect();
    let shared_types: Vec<&Type> = shared.iter().map(|it| &it.ty).collect();
    // The compiler moves a variable with such a name to the workgroup's memory.
    let variables: Vec<Ident> = shared.iter().map(|it| format_ident!("spv_shared_{}", it.name.unraw())).collect();
    let call = call(&function);
    let entry = quote!(::spv_infer_kernel::entry);
    let [size, workgroup] = ["launch_size", "__workgroup"].map(|name| Ident::new(name, Span::mixed_site()));

    let entry_point = function.entry_point(
        "kernel",
        quote!(#(#names: *mut <#kinds as #entry::Kind>::Pointee),*),
        quote! {
            let #workgroup = ::spv_infer_kernel::Size::axes(#workgroup_size);
            unsafe { #entry::spv_workgroup_size(#workgroup[0], #workgroup[1], #workgroup[2]) };
            #(let #names = unsafe { <#kinds as #entry::Kind>::on_device(#names) };)*
            #(
                #[allow(non_upper_case_globals)]
                static #variables: #entry::Shared<#shared_types> = #entry::Shared::zeroed();
                let #shared_names = &#variables;
            )*
            #call
        },
    );
    let indices = 0..passed.len();
    let signature: String =
        std::iter::once(format!("::{name}")).chain(names.iter().map(|name| format!(" {name}"))).collect();
    Ok(quote! {
        #[doc = concat!("The launches of [`", stringify!(#name), "()`].")]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}

        #entry_point

        ::spv_infer_kernel::for_device! {
            // `spv-infer-build` reads this name.
            const _: () = {
                #[unsafe(export_name = concat!("spv_signature ", module_path!(), #signature))]
                static SIGNATURE: u8 = 0;
            };
        }

        ::spv_infer_kernel::for_cpu! {
            #(impl #entry::Takes<#indices> for #name { type Kind = #kinds; })*

            impl #name {
                /// Runs a launch of this many invocations on the CPU. The last axis is rounded up to whole workgroups.
                #[allow(dead_code, clippy::too_many_arguments)]
                #[track_caller]
                #visibility fn run_on_cpu(#size: impl ::spv_infer_kernel::Size, #(mut #names: <#kinds as #entry::Kind>::OnCpu<'_>),*) {
                    #(let #names = <#kinds as #entry::Kind>::on_cpu(&mut #names);)*
                    ::spv_infer_kernel::cpu::launch(#size, ::spv_infer_kernel::Size::axes(#workgroup_size), |#workgroup| {
                        #(let #shared_names = #entry::Shared::<#shared_types>::zeroed();)*
                        #workgroup.run(&|| { #call });
                    });
                }
            }
        }
    })
}

fn workgroup_size(options: TokenStream) -> Result<Expr> {
    let mut size: Expr = parse_quote!(64);
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("workgroup_size") {
            return Err(option.error("the only option is `workgroup_size = 64` or `workgroup_size = [8, 8]`"));
        }
        size = option.value()?.parse()?;
        Ok(())
    });
    parser.parse2(options)?;
    Ok(parse_quote!(const { #size }))
}

fn is_shared(parameter: &Parameter) -> bool {
    !parameter.attributes.is_empty()
}

fn check(function: &Function) -> Result<()> {
    if let ReturnType::Type(_, result) = &function.result {
        return Err(Error::new_spanned(result, "a kernel returns nothing: give it a `&mut` parameter for its result"));
    }
    for parameter in &function.parameters {
        let refuse = |message| Err(Error::new_spanned(&parameter.ty, message));
        if let Some(other) = parameter.attributes.iter().find(|it| !it.path().is_ident("shared")) {
            return Err(Error::new_spanned(
                other,
                "this is for a shader's parameter, and a kernel's can only be `#[shared]`",
            ));
        } else if is_shared(parameter) && parameter.passing != Passing::Shared {
            return refuse("shared memory is a reference such as `&[Slot<u32>; 64]`");
        } else if parameter.passing == Passing::Mutable && matches!(ungrouped(&parameter.ty), Type::Slice(_)) {
            return refuse(
                "invocations run at once, so none can borrow a whole buffer: take `&mut T` for one element each, or `&[Slot<T>]`",
            );
        }
    }
    Ok(())
}

fn kind(Parameter { passing, ty, .. }: &Parameter) -> TokenStream {
    match passing {
        Passing::Value => quote!(::spv_infer_kernel::entry::Value<#ty>),
        Passing::Mutable => quote!(::spv_infer_kernel::entry::Writes<#ty>),
        Passing::Shared => quote!(<#ty as ::spv_infer_kernel::entry::Resource>::Kind),
    }
}

/// One invocation, where each parameter's name holds its place or its shared memory.
fn call(function: &Function) -> TokenStream {
    let entry = quote!(::spv_infer_kernel::entry);
    let arguments = function.parameters.iter().map(|parameter @ Parameter { name, ty, .. }| match parameter.passing {
        _ if is_shared(parameter) => quote!(#name.get()),
        Passing::Value => quote!(*unsafe { <#ty as #entry::Resource>::borrow(&#name) }),
        Passing::Shared => quote!(unsafe { <#ty as #entry::Resource>::borrow(&#name) }),
        Passing::Mutable => quote! {
            match unsafe { #entry::own_element::<#ty>(&#name) } {
                ::core::option::Option::Some(element) => element,
                ::core::option::Option::None => return,
            }
        },
    });
    let name = &function.name;
    quote!(#name(#(#arguments),*);)
}
