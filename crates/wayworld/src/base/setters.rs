//! Macros that generate setters and getters.

/// Declares public methods that take `self`, set one field and give `self` back.
///
/// `with_cell(cell: f64);` sets the field that is named as the parameter is, and
/// `with_attempts(count: u32) => attempts = count.max(1);` names the field and its value.
macro_rules! setters {
    ($(
        $(#[$attribute:meta])*
        $method:ident($($parameter:ident: $kind:ty),*) $(=> $($field:ident).+ = $value:expr)?;
    )*) => {$(
        $(#[$attribute])*
        #[must_use]
        pub fn $method(mut self, $($parameter: $kind),*) -> Self {
            setters!(@set self, ($($parameter),*) $(, $($field).+ = $value)?);
            self
        }
    )*};
    (@set $this:ident, ($parameter:ident)) => { $this.$parameter = $parameter };
    (@set $this:ident, $parameters:tt, $($field:ident).+ = $value:expr) => { $this.$($field).+ = $value };
}

/// Declares public methods that each return a copy of the field with the same name.
macro_rules! getters {
    ($($(#[$attribute:meta])* $field:ident() -> $kind:ty;)*) => {$(
        $(#[$attribute])*
        #[inline]
        pub const fn $field(&self) -> $kind {
            self.$field
        }
    )*};
}

pub(crate) use {getters, setters};
