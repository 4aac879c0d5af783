//! The tools that read Gmail, Calendar and Drive, called through `vestibule mcp`.

mod attachments;
pub mod calendar;
pub mod cursors;
pub mod drive;
mod drive_content;
mod free_time;
mod freshness;
pub mod hard_mail;
pub mod message;
mod quota;
pub mod real_mail;
pub mod search;
pub mod thread;

use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::{ApiRoute, Code, Grant, Problem};
use vestibule_sandbox::google::{Delivered, Mail, Mailbox, OWNER, User, WORK};

const GRANTS: [Grant; 3] = [Grant::MailRead, Grant::CalendarRead, Grant::DriveRead];
const SENDER: &str = "Billing <billing@example.org>";

/// An agent that may read everything. Each of its results is checked for its size and for the
/// untrusted mark.
struct Reader {
    world: World,
    agent: Agent,
}

impl Reader {
    async fn start() -> Self {
        Self::of(&[OWNER]).await
    }

    async fn with_two_accounts() -> Self {
        Self::of(&[OWNER, WORK]).await
    }

    async fn of(accounts: &[&str]) -> Self {
        Self::allowed(accounts, &GRANTS).await
    }

    async fn by(route: ApiRoute, accounts: &[&str]) -> Self {
        Self::allowed_by(route, accounts, &GRANTS).await
    }

    async fn allowed(accounts: &[&str], grants: &[Grant]) -> Self {
        Self::allowed_by(ApiRoute::Rest, accounts, grants).await
    }

    async fn allowed_by(route: ApiRoute, accounts: &[&str], grants: &[Grant]) -> Self {
        let world = World::with_clock().await;
        for account in accounts {
            world.connect_google_by(Some(route), account, grants).await;
        }
        let chosen: Vec<_> = accounts
            .iter()
            .flat_map(|account| ["--account", account])
            .collect();
        let agent = world.add_agent_with("reader", grants, &chosen).await;
        Self { world, agent }
    }

    fn user<T>(&self, email: &str, act: impl FnOnce(&mut User) -> T) -> T {
        self.world.sandbox.google(|google| act(google.user(email)))
    }

    fn mailbox<T>(&self, act: impl FnOnce(&mut Mailbox) -> T) -> T {
        self.user(OWNER, |user| act(&mut user.mailbox))
    }

    fn deliver(&self, mail: Mail) -> Delivered {
        self.mailbox(|mailbox| mailbox.deliver(mail))
    }

    /// A sample message, by its subject.
    fn find(&self, subject: &str) -> Delivered {
        self.mailbox(|mailbox| mailbox.find(subject))
    }

    /// Messages with the subject "Bulk", one an hour. Gives their ids, newest first.
    fn deliver_bulk(&self, account: &str, count: i64) -> Vec<String> {
        let mail = |hours| {
            Mail::new(SENDER, "Bulk")
                .text("One of many.")
                .hours_ago(hours)
        };
        self.user(account, |user| {
            (1..=count)
                .map(|hours| user.mailbox.deliver(mail(hours)).id)
                .collect()
        })
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.agent.call(tool, arguments).await.unwrap();
        let size = result.to_string().chars().count();
        assert!(size <= 20_000, "{tool} gave {size} characters");
        assert!(result["untrusted"].is_string());
        result
    }

    async fn refused(&self, tool: &str, arguments: Value, code: Code) -> Problem {
        let problem = self.agent.call(tool, arguments).await.unwrap_err();
        assert_eq!(problem.error, code, "{problem}");
        problem
    }

    async fn search(&self, query: &str) -> Value {
        self.call("mail_search", json!({"query": query})).await
    }

    async fn read(&self, message: &Delivered) -> Value {
        self.call("mail_read", json!({"id": message.id})).await
    }

    async fn thread(&self, message: &Delivered) -> Value {
        self.call("mail_thread", json!({"id": message.thread}))
            .await
    }

    /// Follows the cursor to the end.
    async fn pages(&self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let mut pages = Vec::new();
        loop {
            let page = self.call(tool, arguments.clone()).await;
            assert_eq!(page["more"], page["cursor"].is_string());
            arguments["cursor"] = page["cursor"].clone();
            pages.push(page);
            if arguments["cursor"].is_null() {
                return pages;
            }
        }
    }

    /// The Gmail quota units that a call costs.
    async fn price(&self, call: impl Future<Output = Value>) -> u64 {
        let units = || self.user(OWNER, |user| user.usage.units);
        let before = units();
        call.await;
        units() - before
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// One field of each row.
#[track_caller]
fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array()
        .expect("a list")
        .iter()
        .map(|row| text(&row[field]))
        .collect()
}

fn column_of_pages<'a>(pages: &'a [Value], list: &str, field: &str) -> Vec<&'a str> {
    pages
        .iter()
        .flat_map(|page| column(&page[list], field))
        .collect()
}

/// `value` has each of the `expected` fields. Null stands for one that is absent.
#[track_caller]
fn assert_has(value: &Value, expected: Value) {
    for (name, field) in expected.as_object().expect("an object") {
        assert_eq!(&value[name], field, "{name} in {value:#}");
    }
}

fn raw_mail(content_type: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!(
        "From: {SENDER}\r\nTo: {OWNER}\r\nSubject: Handmade\r\nContent-Type: {content_type}\r\n\r\n"
    );
    [head.as_bytes(), body.as_ref()].concat()
}
