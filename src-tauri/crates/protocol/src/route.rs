//! Which of a provider's interfaces an account goes through, where there is a choice.

use crate::{Code, Grant, Problem, Result, names};

names! {
    #[derive(Default)]
    ApiRoute {
        /// Also the route of every provider that offers no choice.
        #[default]
        Rest = "rest",
        /// The provider's own MCP servers.
        Mcp = "mcp",
    }
}

impl ApiRoute {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Rest => "REST APIs",
            Self::Mcp => "MCP servers",
        }
    }

    /// Whether anything of this grant can be done on it.
    pub fn serves(self, grant: Grant) -> bool {
        self == Self::Rest || !matches!(grant, Grant::MailAttachments | Grant::CalendarFree)
    }

    pub fn check(self, grant: Grant) -> Result<()> {
        match self.serves(grant) {
            true => Ok(()),
            false => Err(Self::only_by_rest(&format!("serve {grant}"))),
        }
    }

    /// `what` ends the sentence "They cannot".
    pub fn only_by_rest(what: &str) -> Problem {
        Code::ScopeMissing.saying(format!(
            "This account goes through its provider's MCP servers, which cannot {what}. The owner \
             can reconnect it with the REST route."
        ))
    }
}
