//! The building blocks of every screen.
//!
//! Yew pairs unkeyed siblings from the last one back. An `Option` or a `for` that changes length
//! therefore remounts what comes before it, and loses its focus and typing; after such a sibling,
//! use `if` or wrap it in `<></>`.

mod buttons;
mod fields;
mod icons;
mod layout;
mod notes;
mod text;

pub use buttons::*;
pub use fields::*;
pub use icons::*;
pub use layout::*;
pub use notes::*;
pub use text::*;
