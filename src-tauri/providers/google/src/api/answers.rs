//! Declaring the shapes of Google's answers.

/// Google leaves out whatever is empty, so every field has a default. An odd value in one of the
/// `odd` fields or `lists` costs only itself; in a `strict` field it fails the answer or the row.
/// The fields under `ours` are never read from an answer.
macro_rules! answers {
    ($($name:ident {
        $(strict { $($strict:ident: $strict_type:ty),* })?
        $(odd { $($field:ident: $type:ty),* })?
        $(lists { $($list:ident: $entry:ty),* })?
        $(ours { $($own:ident: $own_type:ty),* })?
    })*) => {
        $(
            #[derive(Clone, Default, serde::Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            pub struct $name {
                $($(pub $strict: $strict_type,)*)?
                $($(
                    #[serde(deserialize_with = "vestibule_custody::json::or_default")]
                    pub $field: $type,
                )*)?
                $($(
                    #[serde(deserialize_with = "vestibule_custody::json::or_fewer")]
                    pub $list: Vec<$entry>,
                )*)?
                $($(#[serde(skip)] pub $own: $own_type,)*)?
            }
        )*
    };
}
pub(crate) use answers;
