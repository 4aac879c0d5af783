//! Where a write stands.

use crate::names;

names! {
    Status {
        Pending = "pending",
        Denied = "denied",
        Expired = "expired",
        Withdrawn = "withdrawn",
        Running = "running",
        Confirmed = "confirmed",
        /// Written, but not as approved.
        Differs = "differs",
        /// Certainly not written.
        Failed = "failed",
        /// Perhaps written. Looked into again, never posted again.
        Unknown = "unknown",
        Dismissed = "dismissed",
    }
}

impl Status {
    /// A running write waits again if it could not be begun, for a cause that will pass or that the
    /// owner can mend.
    pub const fn can_become(self, next: Self) -> bool {
        use Status::*;
        matches!(
            (self, next),
            (Pending, Denied | Expired | Withdrawn | Running)
                | (Running, Confirmed | Differs | Failed | Unknown | Pending)
                | (Unknown, Confirmed | Differs | Dismissed)
        )
    }

    /// Whether it can still change.
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Running | Self::Unknown)
    }

    /// It was wanted and certainly not written, so asking again can double nothing.
    pub const fn can_be_asked_again(self) -> bool {
        matches!(self, Self::Denied | Self::Expired | Self::Failed)
    }

    pub const fn meaning(self) -> &'static str {
        match self {
            Self::Pending => "Waiting for the owner's answer in Vestibule. Nothing is written yet.",
            Self::Denied => "The owner said no. Nothing was written.",
            Self::Expired => "No answer came within 72 hours. Nothing was written.",
            Self::Withdrawn => "Withdrawn before it was answered. Nothing was written.",
            Self::Running => "Approved, and being written.",
            Self::Confirmed => "Written, and read back exactly as approved.",
            Self::Differs => "Written, but not as approved. Open it to check.",
            Self::Failed => "Approved, but certainly not written.",
            Self::Unknown => {
                "It may or may not have been written. Vestibule will not write it again; open the \
                 link to check."
            }
            Self::Dismissed => {
                "The owner stopped looking into it. It may or may not have been written."
            }
        }
    }
}
