//! The page's one command. Nothing here approves a write: only a dialog's answer does.

use crate::{
    agents, autostart, built_in, client_file, dialogs, export, links, mcp_clients, pairing,
    quiet_hours, shell::Shell, sign_in, tray,
};
use serde_json::{Value, json};
use vestibule_body::Body;
use vestibule_client::browser_address;
use vestibule_protocol::window::{BUILT_IN, Command, Phase};
use vestibule_protocol::{
    Code, Grant, ListAccounts, Question, Request, Result, SetAccountOptions, WindowRule,
};

#[tauri::command]
pub async fn shell(shell: tauri::State<'_, &'static Shell>, command: Value) -> Result<Value> {
    run(
        *shell,
        serde_json::from_value(command).map_err(|_| Code::BadRequest)?,
    )
    .await
}

async fn run(shell: &'static Shell, command: Command) -> Result<Value> {
    Ok(match command {
        Command::State => {
            let (tray, autostart) = (tray::is_shown(shell), autostart::is_on(shell));
            shell.update(|state| (state.tray, state.autostart) = (tray, autostart));
            shell.page.listens(&shell.app);
            json!(*shell.state.borrow())
        }
        Command::Call { body, request } => forward(shell, &body, *request).await?,
        Command::SelectBody { body } => {
            links::state(shell, &body)?;
            json!(shell.update(|state| state.selected = body))
        }
        Command::PickClientFile { body } => json!(client_file::pick(shell, &body).await?),
        Command::SignIn { body, plan } => json!(sign_in::start(shell, body, plan).await?),
        Command::PasteRedirect { address } => json!(sign_in::pasted(shell, &address).await?),
        Command::ConfirmSignIn => json!(sign_in::confirm(shell).await?),
        Command::CancelSignIn => json!(sign_in::cancel(shell).await),
        Command::Decide { body, id, digest } => {
            json!(dialogs::choose(shell, &body, &id, &digest).await?)
        }
        Command::BeginReview { body, id } => {
            links::state(shell, &body)?;
            json!(dialogs::begin_review(shell, body, id))
        }
        Command::EndReview => json!(dialogs::end_review(shell)),
        Command::AddAgent {
            body,
            name,
            allowance,
            client,
        } => json!(agents::add(shell, &body, name, allowance, client).await?),
        Command::FindClients => json!(vestibule_client::find_clients(&shell.home)?),
        Command::InstallClient { body, name, client } => {
            json!(mcp_clients::install_after_yes(shell, &body, &name, client).await?)
        }
        Command::UninstallClient { name, client } => {
            json!(mcp_clients::uninstall(shell, &name, client).await?)
        }
        Command::ExportActivity { body, request } => {
            json!(export::activity(shell, body, request).await?)
        }
        Command::SetQuietHours { hours } => json!(quiet_hours::set(shell, hours)?),
        Command::AgentSetup { body, name } => json!(agents::setup(shell, &body, &name)?),
        Command::PairBody { link } => json!(pairing::pair(shell, &link).await?),
        Command::ForgetBody { body } => json!(pairing::forget(shell, &body).await?),
        Command::Open { url } => json!(open(shell, url)?),
        Command::SetAutostart { on } => json!(autostart::set(shell, on)?),
        Command::UseKeyFile => json!(use_key_file(shell).await?),
        Command::Restart => json!(built_in::restart(shell, shell.launch.key_file.clone()).await),
    })
}

async fn forward(shell: &'static Shell, body: &str, request: Request) -> Result<Value> {
    links::check_understood(shell, body, &request).await?;
    match request.window_rule() {
        WindowRule::Free if !adds_calendar(shell, body, &request).await? => {}
        WindowRule::Free | WindowRule::NativeYes => {
            // No dialog for what could not be done.
            let (client, mut question) = (links::client(shell, body)?, request.question());
            if let Request::Disconnect(disconnect) = &request {
                question.add(
                    client
                        .call(ListAccounts {})
                        .await?
                        .unsettled_warning(disconnect),
                );
            }
            dialogs::confirm(shell, body, question).await?;
        }
        WindowRule::Never => {
            return Err(
                Code::Forbidden.saying("The page may not do that. Only Vestibule's dialog can.")
            );
        }
    }
    let client = links::client(shell, body)?;
    let removed = agents::removed_by(&client, &request).await?;
    let reply = client.request(request).await?;
    if let Some(name) = removed {
        agents::forget_key(shell, body, &name).await?;
    }
    Ok(reply)
}

/// Another calendar widens what the account's agents can read.
async fn adds_calendar(shell: &Shell, body: &str, request: &Request) -> Result<bool> {
    let Request::SetAccountOptions(SetAccountOptions { account, options }) = request else {
        return Ok(false);
    };
    let accounts = links::client(shell, body)?
        .call(ListAccounts {})
        .await?
        .accounts;
    let known = accounts
        .iter()
        .find(|row| Grant::CalendarRead.applies_to(row.provider) && row.is_named(account));
    Ok(options
        .calendars
        .iter()
        .any(|id| known.is_none_or(|known| !known.options.calendars.contains(id))))
}

fn open(shell: &Shell, url: String) -> Result<()> {
    let was_opened = shell
        .state
        .borrow()
        .sign_in
        .as_ref()
        .is_some_and(|sign_in| sign_in.url == url);
    shell.open_browser(&if was_opened {
        url
    } else {
        browser_address(&url, None, shell.launch.sandbox.as_ref())?
    })
}

async fn use_key_file(shell: &'static Shell) -> Result<()> {
    if !matches!(
        &shell.state.borrow().phase, Phase::Failed { problem } if problem.error == Code::NoKeyring
    ) {
        return Err(Code::BadRequest
            .saying("A key file is offered only for a new home on a system with no keyring."));
    }
    let file = Body::default_key_file(&shell.home);
    let text = format!(
        "Keep Vestibule's key in a file.\n\nFile: {}\n\n\
         This is weaker than a keyring: any program that can read the file can open your tokens.",
        file.display()
    );
    dialogs::confirm(
        shell,
        BUILT_IN,
        Question {
            action: "Use a key file".to_owned(),
            text,
        },
    )
    .await?;
    built_in::restart(shell, Some(file)).await;
    Ok(())
}
