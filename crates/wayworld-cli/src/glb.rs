//! Writing binary glTF.
