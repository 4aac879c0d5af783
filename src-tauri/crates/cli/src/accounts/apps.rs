//! `vestibule accounts apps`.

use crate::input;
use crate::operator::Operator;
use crate::text::{fields, listed, yes_no};
use vestibule_protocol::{Apps, Entered, GetApps, Result, SetApps};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Change the values that are given; "" removes one
    #[command(arg_required_else_help = true)]
    Set {
        #[arg(long, value_name = "ID")]
        github_client_id: Option<String>,
        /// Read the app's secret from a hidden prompt or stdin. It lets Disconnect revoke access
        #[arg(long)]
        github_secret: bool,
        #[arg(long, conflicts_with = "github_secret")]
        remove_github_secret: bool,
        #[arg(long, value_name = "ID")]
        linear_client_id: Option<String>,
        /// The redirect that is registered for the Linear app
        #[arg(long, value_name = "URI")]
        linear_redirect_uri: Option<String>,
        #[arg(long, value_name = "ID")]
        slack_client_id: Option<String>,
    },
}

pub async fn run(action: Option<Action>, operator: &Operator) -> Result<Apps> {
    let Some(Action::Set {
        github_client_id,
        github_secret,
        remove_github_secret,
        linear_client_id,
        linear_redirect_uri,
        slack_client_id,
    }) = action
    else {
        return operator.call(GetApps {}).await;
    };
    let github_secret = if github_secret {
        Some(input::secret("GitHub app secret")?)
    } else {
        remove_github_secret.then(|| Entered::new(String::new()))
    };
    operator
        .call(SetApps {
            github_client_id,
            github_secret,
            linear_client_id,
            linear_redirect_uri,
            slack_client_id,
        })
        .await
}

pub fn describe(apps: &Apps) -> String {
    let mut rows = vec![
        (
            "GitHub client id",
            listed(&apps.github_client_id, "not set"),
        ),
        ("GitHub secret held", yes_no(apps.github_secret_held)),
        (
            "Linear client id",
            listed(&apps.linear_client_id, "not set"),
        ),
        (
            "Linear redirect",
            listed(&apps.linear_redirect_uri, "not set"),
        ),
        ("Slack client id", listed(&apps.slack_client_id, "not set")),
    ];
    rows.extend(
        apps.overridden_by
            .iter()
            .map(|variable| ("Overridden by", variable.clone())),
    );
    fields(rows)
}
