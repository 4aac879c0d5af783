//! Line icons on a 24-unit grid, and our mark.

use yew::html::IntoPropValue;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Agent,
    Branch,
    Check,
    Chevron,
    Clock,
    Computer,
    Copy,
    Cross,
    Eye,
    Flask,
    Hash,
    Import,
    Inbox,
    Info,
    Issue,
    Key,
    Lock,
    Mail,
    Outside,
    Pen,
    Person,
    Plus,
    Search,
    Server,
    Sliders,
    Sun,
    Warning,
}

impl Icon {
    const fn path(self) -> &'static str {
        match self {
            Self::Agent => {
                "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 \
                 8V4h2M9 13v2M15 13v2"
            }
            Self::Branch => {
                "M7 3v12a3 3 0 1 0 0 6 3 3 0 0 0 0-6M17 10a3 3 0 1 0 0-6 3 3 0 0 0 0 6c0 5-3 8-7 8"
            }
            Self::Check => "M5 12.5l4.5 4.5L19 7.5",
            Self::Chevron => "M9.5 6l6 6-6 6",
            Self::Clock => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V12l3 2",
            Self::Computer => "M5 16V7a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2v9zM2.5 19.5h19",
            Self::Copy => {
                "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15V7a2 \
                 2 0 0 1 2-2h8"
            }
            Self::Cross => "M6.5 6.5l11 11M17.5 6.5l-11 11",
            Self::Eye => {
                "M2.5 12C7 3.5 17 3.5 21.5 12 17 20.5 7 20.5 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 \
                 2.5 0 0 0 0-5z"
            }
            Self::Flask => "M9 3h6M10 3v6l-5 9a2 2 0 0 0 2 3h10a2 2 0 0 0 2-3l-5-9V3M7 15h10",
            Self::Hash => "M5 9h15M4 15h15M10.5 4l-2 16M15.5 4l-2 16",
            Self::Import => {
                "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3"
            }
            Self::Inbox => {
                "M3 13l3-8h12l3 8v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 13h5l1.5 2.5h5L16 13h5"
            }
            Self::Info => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 11.5V16M12 8v.1",
            Self::Issue => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5a4.5 4.5 0 0 1 0 9z",
            Self::Key => "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.7L20 4M16.5 7.5l3 3",
            Self::Lock => {
                "M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2zM8 11V8a4 \
                 4 0 0 1 8 0v3"
            }
            Self::Mail => {
                "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM3.5 \
                 7.5L12 13l8.5-5.5"
            }
            Self::Outside => "M7 17L17 7M8.5 7H17v8.5",
            Self::Pen => "M4 20l1-4.5L16 4.5a2.5 2.5 0 0 1 3.5 3.5L8.5 19zM14 6.5l3.5 3.5",
            Self::Person => "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20c1.5-6 13.5-6 15 0",
            Self::Plus => "M12 5v14M5 12h14",
            Self::Search => "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
            Self::Server => "M4 4.5h16v6H4zM4 13.5h16v6H4zM7.5 7.5h.1M7.5 16.5h.1",
            Self::Sliders => {
                "M4 8h8M17 8h3M4 16h3M12 16h8M14.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z\
                 M9.5 13.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z"
            }
            Self::Sun => {
                "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 \
                 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5"
            }
            Self::Warning => "M12 3.5L21.5 20h-19zM12 10v4M12 17v.1",
        }
    }
}

/// Icons only decorate: words always stand beside them.
impl From<Icon> for Html {
    fn from(icon: Icon) -> Self {
        html! {
            <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d={icon.path()} /></svg>
        }
    }
}

impl IntoPropValue<Html> for Icon {
    fn into_prop_value(self) -> Html {
        self.into()
    }
}

pub fn mark() -> Html {
    html! { <img class="mark" src="mark.svg" alt="" /> }
}
