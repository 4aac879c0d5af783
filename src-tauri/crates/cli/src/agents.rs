//! `vestibule agents`.

use crate::guard_flags::GuardFlags;
use crate::install;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{fields, lines, listed, local_time, paragraphs, table_or};
use crate::{Context, parsers};
use serde_json::{Value, json};
use vestibule_client::agent_setup;
use vestibule_envelope::{Identity, KeyPair, PublicKey};
use vestibule_home::Home;
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule agents add claude --allow mail-read,mail-draft --withhold-secrets
  vestibule agents add coder --allow work-read,work-write --withhold-secrets --project \
  github:example/site
  vestibule agents edit claude --never-label Finance --max-age-days 30
  vestibule agents install claude --client claude-code
  vestibule agents pause --all
  vestibule agents remove claude";

#[derive(clap::Subcommand)]
pub enum Action {
    /// Add an agent on this machine, and print its MCP configuration
    #[command(mut_arg("allow", |allow| allow.required(true)))]
    Add {
        /// Letters, digits, spaces, - or _. Approvals show it
        name: String,
        #[command(flatten)]
        allowed: Allowed,
    },
    /// Show the agents and what each may use (the default)
    List,
    /// Replace an agent's grants, accounts, projects or guards; what is not given stays
    Edit {
        name: String,
        #[command(flatten)]
        allowed: Allowed,
        /// Lift the limit to certain projects
        #[arg(long, conflicts_with = "projects")]
        all_projects: bool,
    },
    /// Refuse an agent's calls until it is resumed. Its waiting requests stay
    Pause(Which),
    /// Let a paused agent work again
    Resume(Which),
    /// Print the MCP configuration of an agent on this machine again
    Setup { name: String },
    /// Have an MCP client on this machine start the agent's server
    Install(install::Args),
    /// Take the agent's server out of an MCP client
    Uninstall(install::Args),
    /// Remove an agent, and delete its key here
    Remove { name: String },
    /// Delete this machine's key of an agent that is joined to a body elsewhere
    Forget { name: String },
}

#[derive(clap::Args)]
pub struct Allowed {
    /// What the agent may do
    #[
        arg(
            long,
            value_name = "GRANT,…",
            value_delimiter = ',',
            value_parser = parsers::grant_among(|_| true)
        )
    ]
    allow: Vec<Grant>,
    /// An address, login or workspace that it may use; repeatable. Needed where a provider has
    /// several
    #[arg(long = "account", value_name = "ACCOUNT", value_delimiter = ',')]
    accounts: Vec<String>,
    /// Keep a grant from it in one account; repeatable. --allow lifts earlier ones
    #[arg(long = "except", value_name = "GRANT:ACCOUNT", value_parser = parsers::exception)]
    exceptions: Vec<(Grant, String)>,
    /// Limit it to github:OWNER/REPO or linear:TEAM; repeatable
    #[arg(long = "project", value_name = "PROJECT", value_delimiter = ',')]
    projects: Vec<String>,
    #[command(flatten)]
    guards: GuardFlags,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    name: Option<String>,
    /// Every agent
    #[arg(long)]
    all: bool,
}

impl Allowed {
    pub fn has_guards(&self) -> bool {
        self.guards.are_given()
    }

    pub fn to_allowance(&self) -> Allowance {
        let mut except = Exceptions::new();
        for (grant, account) in &self.exceptions {
            except.entry(account.clone()).or_default().insert(*grant);
        }
        Allowance {
            except: (!(self.allow.is_empty() && except.is_empty())).then_some(except),
            grants: self.allow.iter().copied().collect(),
            accounts: self.accounts.iter().cloned().collect(),
            projects: self.projects.iter().cloned().collect(),
            guards: self
                .has_guards()
                .then(|| self.guards.applied_to(Guards::default())),
        }
    }
}

pub async fn run(action: Option<Action>, context: &Context) -> Exit {
    let Context { home, output } = context;
    match action.unwrap_or(Action::List) {
        Action::Add { name, allowed } => {
            let added = add(home, &name, allowed.to_allowance()).await?;
            let is_unchosen = added
                .agent
                .allowance
                .guards
                .as_ref()
                .is_some_and(|it| it.withhold_secrets.is_none());
            let advice = format!(
                "It can read one-time codes and reset links. To withhold them: vestibule agents \
                 edit {name} --withhold-secrets"
            );
            let headline = paragraphs([
                format!("Added {name}."),
                describe(std::slice::from_ref(&added.agent)),
                lines(is_unchosen.then_some(advice)),
            ]);
            show_setup(context, &name, json!(added), headline)
        }
        Action::List => output.show(&Operator::open(home)?.call(ListAgents {}).await?, |all| {
            describe(&all.agents)
        }),
        Action::Edit {
            name,
            allowed,
            all_projects,
        } => {
            let agent = edit(&Operator::open(home)?, name, &allowed, all_projects).await?;
            output.show(&agent, |agent| describe(std::slice::from_ref(agent)))
        }
        Action::Pause(Which { name, all }) => {
            let which = WhichAgents { name, all };
            output.show(
                &Operator::open(home)?
                    .call(PauseAgents(which.clone()))
                    .await?,
                |_| format!("Paused {}.", which.in_words()),
            )
        }
        Action::Resume(Which { name, all }) => {
            let which = WhichAgents { name, all };
            output.show(
                &Operator::open(home)?
                    .call(ResumeAgents(which.clone()))
                    .await?,
                |_| format!("Resumed {}.", which.in_words()),
            )
        }
        Action::Setup { name } => {
            home.load_agent(&name)?;
            show_setup(context, &name, json!({}), String::new())
        }
        Action::Install(args) => install::install(args, context).await,
        Action::Uninstall(args) => install::uninstall(args, context).await,
        Action::Remove { name } => {
            output.show(&remove(home, &name).await?, |_| format!("Removed {name}."))
        }
        Action::Forget { name } => {
            let not_joined =
                "That agent belongs to this home's own body. Use `vestibule agents remove`.";
            let url = home
                .load_agent(&name)?
                .url
                .ok_or_else(|| Code::BadRequest.saying(not_joined))?;
            home.forget_agent(&name)?;
            output.show(&Done {}, |_| {
                format!("Deleted the key of {name}. Remove the agent at {url} too.")
            })
        }
    }
}

/// The key that this machine holds under `name`, if any.
pub fn held_key(home: &Home, name: &str) -> Result<Option<Identity>> {
    match home.load_agent(name) {
        Err(problem) if problem.error == Code::UnknownAgent => Ok(None),
        loaded => loaded.map(Some),
    }
}

async fn add(home: &Home, name: &str, allowance: Allowance) -> Result<AgentAdded> {
    if let Some(url) = held_key(home, name)?.and_then(|identity| identity.url) {
        return Err(Code::NameTaken.saying(format!(
            "{name} is joined to the body at {url}. Choose another name, or run `vestibule agents \
             forget {name}` first."
        )));
    }
    let keys = KeyPair::generate()?;
    let request = AddAgent {
        name: name.to_owned(),
        allowance,
        public_key: keys.public.to_hex(),
    };
    let added = Operator::open(home)?.call(request).await?;
    let identity = Identity {
        url: None,
        body_key: PublicKey::from_hex(&added.body_key)?,
        keys,
    };
    home.save_agent(name, &identity).map_err(|problem| {
        problem.error.saying(format!(
            "{problem} The agent has no key, so run `vestibule agents remove {name}` first."
        ))
    })?;
    home.note_grants(name, &added.agent.allowance.grants);
    Ok(added)
}

async fn edit(
    operator: &Operator,
    name: String,
    allowed: &Allowed,
    all_projects: bool,
) -> Result<Agent> {
    let mut allowance = allowed.to_allowance();
    let keeps_projects = allowance.projects.is_empty() && !all_projects;
    if allowance.grants.is_empty()
        || allowance.accounts.is_empty()
        || keeps_projects
        || allowed.has_guards()
    {
        let agents = operator.call(ListAgents {}).await?.agents;
        let old = agents
            .into_iter()
            .find(|agent| agent.name.eq_ignore_ascii_case(&name))
            .ok_or(Code::UnknownAgent)?
            .allowance;
        if let Some(except) = allowance
            .except
            .as_mut()
            .filter(|_| allowance.grants.is_empty())
        {
            for (account, grants) in old.except.into_iter().flatten() {
                except.entry(account).or_default().extend(grants);
            }
        }
        allowance = Allowance {
            except: allowance.except,
            guards: allowed
                .has_guards()
                .then(|| allowed.guards.applied_to(old.guards.unwrap_or_default())),
            grants: if allowance.grants.is_empty() {
                old.grants
            } else {
                allowance.grants
            },
            accounts: if allowance.accounts.is_empty() {
                old.accounts
            } else {
                allowance.accounts
            },
            projects: if keeps_projects {
                old.projects
            } else {
                allowance.projects
            },
        };
    }
    let update = UpdateAgent { name, allowance };
    // The desktop's dialog says it.
    if !operator.on_desktop().await
        && let Ok(withdrawn) = operator.call(ListWithdrawals(update.clone())).await
    {
        withdrawn
            .withdrawal_warning()
            .into_iter()
            .for_each(crate::output::note);
    }
    operator.call(update).await
}

async fn remove(home: &Home, name: &str) -> Result<Done> {
    let joined_to = held_key(home, name)?.and_then(|identity| identity.url);
    let removed = async {
        Operator::open(home)?
            .call(RemoveAgent {
                name: name.to_owned(),
            })
            .await
    }
    .await;
    match (removed, joined_to) {
        (Ok(done), None) => home.forget_agent(name).map(|()| done),
        (Err(problem), Some(url))
            if matches!(problem.error, Code::NotRunning | Code::UnknownAgent) =>
        {
            Err(problem.error.saying(format!(
                "{name} is joined to the body at {url}. Remove it there, then run `vestibule \
                 agents forget {name}` here."
            )))
        }
        (removed, _) => removed,
    }
}

fn describe(agents: &[Agent]) -> String {
    let rows = agents.iter().map(
        |Agent {
             name,
             allowance,
             online,
             first_connected,
             paused,
             ..
         }| {
            let connected = match first_connected {
                _ if *paused => "paused".to_owned(),
                _ if *online => "now".to_owned(),
                Some(first) => format!("first on {}", local_time(*first)),
                None => "not yet".to_owned(),
            };
            let Allowance {
                grants,
                accounts,
                projects,
                ..
            } = allowance;
            let tracks = grants.iter().any(|grant| grant.has_projects());
            let projects = listed(projects, if tracks { "all" } else { "-" });
            [
                name.clone(),
                listed(grants, "nothing"),
                listed(accounts, "none"),
                projects,
                connected,
            ]
        },
    );
    let empty = "No agents yet. Add one with `vestibule agents add NAME --allow GRANT,…`.";
    let exceptions = agents.iter().map(|agent| {
        let each = agent.allowance.exceptions_in_words().into_iter();
        lines(each.map(|it| format!("{} may not, in {}", agent.name, reveal_line(&it))))
    });
    let guards = agents.iter().filter_map(|agent| {
        let guards = agent
            .allowance
            .guards
            .as_ref()
            .filter(|it| **it != Guards::default())?;
        Some(format!(
            "Guards of {}\n{}",
            agent.name,
            fields(guards.in_words())
        ))
    });
    paragraphs(
        std::iter::once(table_or(
            empty,
            ["AGENT", "MAY", "ACCOUNTS", "PROJECTS", "CONNECTED"],
            rows,
        ))
        .chain(exceptions)
        .chain(guards),
    )
}

/// Prints `reply` with what each MCP client needs to start the agent's server.
pub fn show_setup(
    Context { home, output }: &Context,
    name: &str,
    mut reply: Value,
    headline: String,
) -> Exit {
    let setup = agent_setup(
        &std::env::current_exe().map_err(|_| Code::Internal)?,
        home,
        name,
    );
    reply["mcpServers"] = json!({"vestibule": {"command": setup.command, "args": setup.args}});
    reply["setup"] = json!(setup);
    let clients = setup
        .clients
        .iter()
        .map(|it| format!("{}: {}\n{}", it.client, it.instruction, it.text));
    output.show(&reply, |_| {
        paragraphs(std::iter::once(headline).chain(clients))
    })
}
