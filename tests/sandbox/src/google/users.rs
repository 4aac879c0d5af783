//! Google accounts.

use super::{Calendar, DriveFile, Google, Mailbox, api::Usage, drive, events, gmail};

/// A personal account with a full mailbox, calendar and Drive.
pub const OWNER: &str = "owner@example.com";
/// An account of the organisation `example.org`.
pub const WORK: &str = "owner@example.org";
/// A verified alias of [`OWNER`].
pub const ALIAS: &str = "studio@example.com";
/// An alias of [`OWNER`] that still waits for verification.
pub const UNVERIFIED_ALIAS: &str = "pending@example.net";

pub struct User {
    pub sub: String,
    pub email: String,
    pub name: String,
    /// The organisation's domain.
    pub hd: Option<String>,
    /// An admin has blocked the app: consent, refresh and API calls all fail.
    pub admin_blocked: bool,
    /// The organisation's session policy refuses refreshes (`invalid_rapt`) until the next consent.
    pub needs_reauth: bool,
    pub has_mailbox: bool,
    pub has_calendar: bool,
    pub mailbox: Mailbox,
    /// The primary calendar comes first.
    pub calendars: Vec<Calendar>,
    /// Calendars that are not in the list, and of which the user sees only busy times.
    pub colleagues: Vec<Calendar>,
    pub files: Vec<DriveFile>,
    pub usage: Usage,
}

impl User {
    fn new(number: usize, email: &str, name: &str) -> Self {
        Self {
            sub: format!("1084200000000000{number:05}"),
            email: email.into(),
            name: name.into(),
            hd: None,
            admin_blocked: false,
            needs_reauth: false,
            has_mailbox: true,
            has_calendar: true,
            mailbox: Mailbox::new(number, email),
            calendars: vec![Calendar::new(email, email, "America/Los_Angeles")],
            colleagues: Vec::new(),
            files: Vec::new(),
            usage: Usage::default(),
        }
    }
}

impl Google {
    /// Adds a personal account with nothing in it.
    pub fn add_user(&mut self, email: &str) -> &mut User {
        self.users
            .push(User::new(self.users.len(), email, "Account Owner"));
        self.user(email)
    }
}

pub(super) fn defaults() -> Vec<User> {
    let mut owner = User::new(0, OWNER, "Account Owner");
    gmail::samples::personal(&mut owner.mailbox);
    events::samples(&mut owner.calendars);
    owner.files = drive::samples();
    let mut work = User {
        hd: Some("example.org".into()),
        ..User::new(1, WORK, "Account Owner")
    };
    gmail::samples::work(&mut work.mailbox);
    vec![owner, work]
}
