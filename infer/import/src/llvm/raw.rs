//! What the wrappers of raw handles have in common.

use std::ffi::{CStr, CString, c_char};

use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::prelude::LLVMBool;

/// Declares a handle that is never null, and is valid for `'c`.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) struct $name<'c> {
            pub(super) raw: $raw,
            borrow: std::marker::PhantomData<&'c ()>,
        }

        impl $name<'_> {
            /// # Safety
            /// `raw` must be null, which panics, or stay valid for the handle's lifetime.
            #[inline]
            pub(super) unsafe fn new(raw: $raw) -> Self {
                assert!(!raw.is_null(), "LLVM gave no handle");
                Self { raw, borrow: std::marker::PhantomData }
            }

            #[inline]
            pub(super) fn raw(self) -> $raw {
                self.raw
            }
        }
    };
}

/// Declares accessors that are one call of the C API. Each group starts with what those calls assume of the handle,
/// `[index < count]` bounds an index by another accessor, and `|> f` passes the result through `f`.
macro_rules! accessors {
    ($(
        where |$this:ident| $precondition:expr => {$(
            $(#[$doc:meta])*
            $name:ident $([$index:ident < $count:ident])? -> $result:ty = $call:ident $(|> $wrap:path)?;
        )*}
    )*) => {$($(
        $(#[$doc])*
        #[inline]
        pub fn $name(self $(, $index: u32)?) -> $result {
            let $this = self;
            assert!($precondition, concat!("`", stringify!($name), "` does not apply to this handle"));
            $(assert!($index < self.$count(), concat!("`", stringify!($name), "` is given an index past the last"));)?
            // SAFETY: the handle is valid, and the assertions are all else that the call assumes. Whatever it returns
            // belongs to the same module or context, and so lives as long as the handle does.
            unsafe {
                let result = $call(self.raw() $(, $index)?);
                $(let result = $wrap(result);)?
                result
            }
        }
    )*)*};
}

pub(super) use accessors;
pub(super) use handle;

pub(super) fn truth(value: LLVMBool) -> bool {
    value != 0
}

pub(super) fn exists<T>(pointer: *mut T) -> bool {
    !pointer.is_null()
}

/// A name as C takes it. No name that LLVM knows has a NUL, so those are dropped.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// # Safety
/// `start` must be null, or lead to `length` bytes that do not change for `'c`.
#[inline]
pub(super) unsafe fn bytes<'c>(start: *const c_char, length: usize) -> &'c [u8] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: the caller promises it.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }
}

/// # Safety
/// `start` must be null or a C string.
pub(super) unsafe fn optional_text(start: *const c_char) -> Option<Box<str>> {
    if start.is_null() {
        return None;
    }
    // SAFETY: the caller promises it.
    Some(unsafe { CStr::from_ptr(start) }.to_string_lossy().into())
}

/// Copies a message of LLVM's, and frees it.
///
/// # Safety
/// `message` must be null, or a C string that LLVM has handed over and that nothing else will use.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller promises it, and the text is copied before it is freed.
    unsafe {
        let text = optional_text(message).unwrap_or_default();
        LLVMDisposeMessage(message);
        text.trim_end().to_owned()
    }
}

/// Walks one of LLVM's linked lists.
///
/// # Safety
/// `first` must be null or an item of the kind that `next` and `wrap` take. The list must stay as it is for as long
/// as the iterator is used.
#[inline]
pub(super) unsafe fn siblings<T, Handle>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
    wrap: unsafe fn(*mut T) -> Handle,
) -> impl Iterator<Item = Handle> {
    let mut current = first;
    std::iter::from_fn(move || {
        if current.is_null() {
            return None;
        }
        let item = current;
        // SAFETY: `item` is in the list, which the caller promises to keep.
        unsafe {
            current = next(item);
            Some(wrap(item))
        }
    })
}
