//! Everything that crosses between the body and its callers: requests, replies, events and error
//! codes. No I/O, so the window's code can use it too.

mod accounts;
mod activity;
mod agents;
mod approvals;
mod callers;
mod calls;
mod devices;
mod diagnostics;
mod edits;
mod events;
pub mod files;
mod guards;
mod identifiers;
mod landing_page;
mod mail;
mod mcp_clients;
mod operations;
mod owner_words;
mod problem;
mod providers;
mod questions;
mod redirect;
mod route;
mod sandbox;
mod secret;
mod settings;
mod sheet;
mod sign_in;
mod sign_in_aliases;
mod status;
mod text;
mod today;
pub mod tools;
pub mod window;
mod work;
mod writes;

pub use accounts::*;
pub use activity::*;
pub use agents::*;
pub use approvals::*;
pub use callers::*;
pub use calls::*;
pub use devices::*;
pub use diagnostics::*;
pub use edits::*;
pub use events::*;
pub use guards::*;
pub use identifiers::*;
pub use jiff::Timestamp;
pub use landing_page::*;
pub use mail::*;
pub use mcp_clients::*;
pub use operations::*;
pub use owner_words::*;
pub use problem::*;
pub use providers::*;
pub use questions::*;
pub use redirect::*;
pub use route::ApiRoute;
pub use sandbox::*;
pub use secret::*;
pub use settings::*;
pub use sheet::*;
pub use sign_in::*;
pub use sign_in_aliases::*;
pub use status::*;
pub use text::*;
pub use today::*;
pub use work::*;
pub use writes::*;

/// Declares a closed set of public names, each spelled once for JSON, `Display` and `FromStr`.
macro_rules! names {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        #[
            derive(
                Clone,
                Copy,
                Debug,
                PartialEq,
                Eq,
                PartialOrd,
                Ord,
                Hash,
                serde::Serialize,
                serde::Deserialize
            )
        ]
        $(#[$meta])*
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                let known = Self::ALL.iter().find(|name| name.as_str() == text);
                known.copied().ok_or_else(|| format!("use one of: {}", [$($text),*].join(", ")))
            }
        }
    };
}
pub(crate) use names;
