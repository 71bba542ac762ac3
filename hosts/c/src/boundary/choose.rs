//! Settings that the caller may leave to Wayworld.

pub(crate) trait Choose: Sized {
    /// Calls the setter unless the number is negative.
    fn choose(self, number: i32, setter: impl FnOnce(Self, u32) -> Self) -> Self {
        match u32::try_from(number) {
            Ok(number) => setter(self, number),
            Err(_) => self,
        }
    }

    fn unless_zero<T: Default + PartialEq>(
        self,
        number: T,
        setter: impl FnOnce(Self, T) -> Self,
    ) -> Self {
        if number == T::default() { self } else { setter(self, number) }
    }

    fn maybe<T>(self, chosen: Option<T>, setter: impl FnOnce(Self, T) -> Self) -> Self {
        match chosen {
            Some(value) => setter(self, value),
            None => self,
        }
    }

    fn when(self, is_chosen: bool, setter: impl FnOnce(Self) -> Self) -> Self {
        if is_chosen { setter(self) } else { self }
    }
}

impl<T> Choose for T {}
