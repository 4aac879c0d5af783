//! From what the owner allows an agent, in names, to the accounts that this means, and back.

use std::collections::BTreeSet;
use vestibule_custody::{ConnectedAccounts, choose};
use vestibule_protocol::{
    Allowance, Allowed, Code, Exceptions, Provider, Result, reveal_line, shorten,
};

const MAX_PROJECTS: usize = 100;

/// The projects that an agent `has` are not checked again, since an earlier release took more.
fn resolve(
    connected: &ConnectedAccounts,
    allowance: &Allowance,
    has: &BTreeSet<String>,
) -> Result<Allowed> {
    let accounts = allowance
        .accounts
        .iter()
        .map(|name| Ok(choose(&connected.accounts, Some(name))?.key.clone()));
    let projects: BTreeSet<_> = allowance
        .projects
        .iter()
        .map(|project| project.trim().to_owned())
        .collect();
    if projects.len() > MAX_PROJECTS {
        return Err(Code::BadRequest.saying(format!("Name at most {MAX_PROJECTS} projects.")));
    }
    if let Some(odd) = projects.difference(has).find(|it| !is_project(it)) {
        return Err(Code::BadRequest.saying(format!(
            "“{}” is no project. Name each in full, as github:OWNER/REPO or linear:TEAM.",
            reveal_line(&shorten(odd, 150))
        )));
    }
    let exceptions = allowance
        .except
        .iter()
        .flatten()
        .filter(|(_, grants)| !grants.is_empty());
    // One account can be named in several ways.
    let mut except = Exceptions::new();
    for (name, grants) in exceptions {
        let key = choose(&connected.accounts, Some(name))?.key.clone();
        except.entry(key).or_default().extend(grants);
    }
    Ok(Allowed {
        grants: allowance.grants.clone(),
        accounts: accounts.collect::<Result<_>>()?,
        projects,
        guards: allowance.guards.clone().unwrap_or_default(),
        except,
    })
}

/// For a change. What it leaves out stays as it is `now`.
pub fn resolve_change(
    connected: &ConnectedAccounts,
    allowance: &Allowance,
    now: &Allowed,
) -> Result<Allowed> {
    let mut allowed = resolve(connected, allowance, &now.projects)?;
    if allowance.guards.is_none() {
        allowed.guards = now.guards.clone();
    }
    if allowance.except.is_none() {
        allowed.except = now.except.clone();
    }
    Ok(allowed)
}

/// For a new agent, where naming no account means each provider's only one.
pub fn resolve_new(connected: &ConnectedAccounts, allowance: &Allowance) -> Result<Allowed> {
    let mut allowed = resolve(connected, allowance, &BTreeSet::new())?;
    if allowed.grants.is_empty() {
        return Err(
            Code::BadRequest.saying("Allow the agent at least one thing, such as mail-read.")
        );
    }
    if allowance.accounts.is_empty() {
        for &provider in Provider::ALL {
            if allowed
                .grants
                .iter()
                .any(|grant| grant.applies_to(provider))
                && connected.accounts_of(provider).next().is_some()
            {
                allowed
                    .accounts
                    .insert(choose(connected.accounts_of(provider), None)?.key.clone());
            }
        }
    }
    Ok(allowed)
}

pub fn view(connected: &ConnectedAccounts, allowed: &Allowed) -> Allowance {
    let accounts = allowed
        .accounts
        .iter()
        .filter_map(|key| connected.account(key).ok())
        .map(|account| connected.label(account));
    let exceptions = allowed
        .except
        .iter()
        .filter(|(key, _)| allowed.accounts.contains(*key));
    let exceptions = exceptions.filter_map(|(key, grants)| {
        Some((
            connected.label(connected.account(key).ok()?),
            grants.clone(),
        ))
    });
    Allowance {
        grants: allowed.grants.clone(),
        accounts: accounts.collect(),
        projects: allowed.projects.clone(),
        guards: Some(allowed.guards.clone()),
        except: Some(exceptions.collect()),
    }
}

fn is_project(project: &str) -> bool {
    let is_named = |(provider, name): (&str, &str)| {
        Some(provider.parse::<Provider>().ok()?.facts().is_project_name?(
            name,
        ))
    };
    project.len() <= 150
        && !project.contains(char::is_control)
        && project.split_once(':').and_then(is_named) == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_was_stored_does_not_block_other_changes() {
        let connected = ConnectedAccounts::default();
        let allowance = Allowance {
            projects: ["github:example/*".to_owned()].into(),
            ..Allowance::default()
        };
        let stored = resolve(&connected, &allowance, &allowance.projects).unwrap();
        let changed = resolve_change(&connected, &allowance, &stored).unwrap();
        assert_eq!(changed.projects, allowance.projects);
        let refused = resolve_new(&connected, &allowance).err().unwrap();
        assert!(refused.message.contains("github:example/*"), "{refused}");
    }
}
