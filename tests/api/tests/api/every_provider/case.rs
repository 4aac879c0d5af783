//! What differs between the providers, for the tests that run on all of them.

use serde_json::{Value, json};
use vestibule_harness::{Agent, World, draft};
use vestibule_protocol::Provider::{Github, Google, Linear, Notion, Slack};
use vestibule_protocol::{Account, Entered, Grant, Provider, SetApps};
use vestibule_sandbox::{Fault, github, google, linear, notion, slack};

pub struct Case {
    pub provider: Provider,
    pub world: World,
    pub agent: Agent,
}

pub async fn connect(world: &World, provider: Provider) -> Account {
    match provider {
        Google => {
            world
                .connect_google(google::OWNER, &[Grant::MailDraft])
                .await
        }
        Github => world.connect_github(github::OWNER).await,
        Linear => world.connect_linear(linear::STUDIO).await,
        Slack => {
            world
                .connect_slack(slack::STUDIO, &[Grant::SlackPost])
                .await
        }
        Notion => world.connect_notion(notion::STUDIO).await,
    }
}

impl Case {
    pub async fn start(provider: Provider) -> Self {
        let world = World::start().await;
        // GitHub revokes only for those who hold the app's secret.
        let secret = world.sandbox.github(|it| it.app_secret(github::OAUTH_APP));
        world
            .call(SetApps {
                github_secret: secret.map(Entered::new),
                ..SetApps::default()
            })
            .await
            .unwrap();
        connect(&world, provider).await;
        let agent = world.add_agent("agent", Grant::ALL).await;
        Self {
            provider,
            world,
            agent,
        }
    }

    /// Gives the number of rows.
    pub async fn read(&self) -> vestibule_protocol::Result<usize> {
        let (tool, arguments, rows) = match self.provider {
            Google => ("mail_search", json!({"limit": 2}), "messages"),
            Github | Linear => ("work_list", json!({}), "items"),
            Slack => ("slack_search", json!({"query": "proofs"}), "messages"),
            Notion => ("notion_search", json!({"query": "proofs"}), "pages"),
        };
        Ok(self.agent.call(tool, arguments).await?[rows]
            .as_array()
            .unwrap()
            .len())
    }

    pub fn write(&self, tag: &str) -> (&'static str, Value) {
        match self.provider {
            Google => ("mail_draft", draft(tag)),
            Github => (
                "work_create",
                json!({"project": format!("github:{}", github::PRIVATE_REPO), "title": tag}),
            ),
            Linear => (
                "work_create",
                json!({"project": "linear:ENG", "title": tag}),
            ),
            Slack => ("slack_post", json!({"channel": "general", "text": tag})),
            Notion => (
                "notion_create_page",
                json!({"parent": notion::HANDBOOK, "title": tag}),
            ),
        }
    }

    pub fn on_write(&self) -> Fault<'_> {
        let sandbox = &self.world.sandbox;
        match self.provider {
            Google => sandbox.on("POST", "/drafts"),
            Github => sandbox.on("POST", "/issues"),
            Linear => sandbox.on("POST", "/mcp").containing("save_issue"),
            Slack => sandbox.on("POST", "chat.postMessage"),
            Notion => sandbox.on("POST", "/mcp").containing("notion-create-pages"),
        }
    }

    /// Whether its writes carry a mark by which one is known again.
    pub fn has_markers(&self) -> bool {
        matches!(self.provider, Google | Slack)
    }

    pub fn expire_access_tokens(&self) {
        let sandbox = &self.world.sandbox;
        match self.provider {
            Google => sandbox.google(|it| it.expire_access_tokens()),
            Github => sandbox.github(|it| it.expire_access_tokens()),
            Linear => sandbox.linear(|it| it.expire_access_tokens()),
            Slack => sandbox.slack(|it| it.expire_access_tokens()),
            Notion => sandbox.notion(|it| it.expire_access_tokens()),
        }
    }

    /// As the owner does on the provider's own page.
    pub fn revoke(&self) {
        let sandbox = &self.world.sandbox;
        match self.provider {
            Google => sandbox.google(|it| it.revoke(google::OWNER)),
            Github => sandbox.github(|it| it.revoke(github::OWNER)),
            Linear => sandbox.linear(|it| it.revoke(linear::STUDIO)),
            Slack => sandbox.slack(|it| it.revoke(slack::STUDIO)),
            Notion => sandbox.notion(|it| it.revoke(notion::STUDIO)),
        }
    }

    pub fn has_access(&self) -> bool {
        let sandbox = &self.world.sandbox;
        0 < match self.provider {
            Google => sandbox.google(|it| it.live_grants(google::OWNER)),
            Github => sandbox.github(|it| it.live_grants(github::OWNER)),
            Linear => sandbox.linear(|it| it.live_grants(linear::STUDIO)),
            Slack => sandbox.slack(|it| it.live_tokens(slack::STUDIO)),
            Notion => sandbox.notion(|it| it.live_grants(notion::STUDIO)),
        }
    }

    pub fn refreshes(&self) -> usize {
        let requests = self.world.sandbox.requests();
        requests
            .iter()
            .filter(|it| it.field("refresh_token").is_some())
            .count()
    }
}
