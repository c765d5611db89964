//! `#[derive(Varyings)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Result};

/// The external names number them from 1.
pub const INTERPOLATIONS: [&str; 3] = ["flat", "no_perspective", "centroid"];

pub fn interpolation(attributes: &[Attribute]) -> Result<Option<u32>> {
    let number = |attribute: &Attribute| {
        (1..).zip(INTERPOLATIONS).find(|(_, name)| attribute.path().is_ident(name)).map(|it| it.0)
    };
    let mut given = attributes.iter().filter_map(|attribute| Some((attribute, number(attribute)?)));
    match (given.next(), given.next()) {
        (_, Some((second, _))) => Err(Error::new_spanned(second, "a value is interpolated in only one way")),
        (first, None) => Ok(first.map(|(_, number)| number)),
    }
}

pub fn derive(item: DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &item.data else {
        return Err(Error::new_spanned(&item.ident, "only a struct can derive `Varyings`"));
    };
    let varyings = quote!(::spv_infer_kernel::Varyings);
    let mut offset = quote!(0);
    let mut inputs = TokenStream::new();
    let mut outputs = TokenStream::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let ty = &field.ty;
        let interpolation = interpolation(&field.attrs)?.map_or(quote!(interpolation), |number| quote!(#number));
        inputs.extend(quote!(#member: <#ty as #varyings>::input(location + #offset, #interpolation),));
        outputs.extend(quote!(#varyings::output(self.#member, location + #offset, #interpolation);));
        offset.extend(quote!(+ <#ty as #varyings>::LOCATIONS));
    }
    let name = &item.ident;
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #varyings for #name #arguments #bounds {
            const LOCATIONS: u32 = #offset;

            #[inline(always)]
            fn input(location: u32, interpolation: u32) -> Self {
                Self { #inputs }
            }

            #[inline(always)]
            fn output(self, location: u32, interpolation: u32) {
                #outputs
            }
        }
    })
}
