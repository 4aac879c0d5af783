//! `work_create`, `work_update` and `work_comment`: working out exactly what the owner is asked.

use crate::call::WorkContext;
use crate::locate::{self, TrackerAccount, find_in};
use crate::names::{ItemName, ProjectName};
use crate::receipt::{self, present_values};
use crate::text::MAX_NAME_CHARS;
use crate::{ASSIGNEE_ID, Item, PROJECT_ID, Project, Tracker, erasure, label_id_key};
use serde_json::Value;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::tools::{WorkComment, WorkCreate, WorkUpdate};
use vestibule_protocol::{
    Changes, Code, FieldValue, Grant, Priority, Result, Warning, WorkAction, WorkFields,
    WorkTarget, WorkWrite, Write,
};
use vestibule_toolkit::given;
use vestibule_toolkit::text::{line, one_line};

/// The lower of the two services' own limits.
const MAX_TITLE_CHARS: usize = 255;
const MAX_BODY_CHARS: usize = 65_536;
const MAX_LABELS: usize = 100;
const EMPTY_COMMENT: &str = "The comment is empty. Put its text in `body`.";

enum Target {
    Project(ProjectName),
    Item(ItemName),
}

pub async fn work_create(context: &WorkContext<'_>, request: &WorkCreate) -> Result<Value> {
    let fields = WorkFields {
        title: Some(request.title.clone()),
        body: request.body.clone().filter(|body| !body.trim().is_empty()),
        status: request.status,
        state: None,
        labels: request.labels.clone().filter(|labels| !labels.is_empty()),
        assignee: given(&request.assignee).map(str::to_owned),
        priority: request
            .priority
            .filter(|priority| *priority != Priority::None),
        due: given(&request.due).map(str::to_owned),
    };
    let target = Target::Project(ProjectName::parse(&request.project)?);
    ask(
        context,
        WorkAction::Create,
        &target,
        fields,
        &request.account,
    )
    .await
}

pub async fn work_update(context: &WorkContext<'_>, request: &WorkUpdate) -> Result<Value> {
    let WorkUpdate {
        body,
        status,
        labels,
        assignee,
        priority,
        due,
        ..
    } = request.clone();
    let fields = WorkFields {
        title: given(&request.title).map(str::to_owned),
        body,
        status,
        state: None,
        labels,
        assignee,
        priority,
        due,
    };
    check_sets_something(&fields)?;
    let target = Target::Item(ItemName::parse(&request.id, &request.project)?);
    ask(
        context,
        WorkAction::Update,
        &target,
        fields,
        &request.account,
    )
    .await
}

pub async fn work_comment(context: &WorkContext<'_>, request: &WorkComment) -> Result<Value> {
    if request.body.trim().is_empty() {
        return Err(Code::BadRequest.saying(EMPTY_COMMENT));
    }
    let fields = WorkFields {
        body: Some(request.body.clone()),
        ..WorkFields::default()
    };
    let target = Target::Item(ItemName::parse(&request.id, &request.project)?);
    ask(
        context,
        WorkAction::Comment,
        &target,
        fields,
        &request.account,
    )
    .await
}

async fn ask(
    context: &WorkContext<'_>,
    action: WorkAction,
    target: &Target,
    fields: WorkFields,
    account: &Option<String>,
) -> Result<Value> {
    let fields = bounded(fields)?;
    let provider = match target {
        Target::Project(name) => name.provider,
        // The receipt shows the agent the title.
        Target::Item(name) => context.require(Grant::WorkRead).map(|()| name.provider())?,
    };
    let mut readers = locate::readers(context, &[provider], account)?;
    if let (Target::Item(_), Some(first)) = (target, readers.first().cloned()) {
        readers.retain(|reader| context.require_in(reader, Grant::WorkRead).is_ok());
        context.require_in(readers.first().unwrap_or(&first), Grant::WorkRead)?;
    }
    let tracker_account = match readers.as_slice() {
        // A repeated call is then recognised without asking the provider.
        [only] => TrackerAccount::new(context, only)?,
        several => {
            find_in(context, several, |tracker_account| async move {
                target.find(&tracker_account).await
            })
            .await?
            .0
        }
    };
    let resolving = async {
        let proposal = resolve(&tracker_account, action, target, fields).await?;
        if let Write::Work(WorkWrite {
            item: Some(item), ..
        }) = &proposal.write
        {
            context.note_read(
                tracker_account.reader.account(),
                &format!(
                    "Was told only the title of issue {}: {}",
                    item.id, item.title
                ),
                Some(&item.link),
            )?;
        }
        Ok(proposal)
    };
    context
        .request_write(tracker_account.reader, None, resolving)
        .await
}

fn check_sets_something(fields: &WorkFields) -> Result<()> {
    if *fields != WorkFields::default() {
        return Ok(());
    }
    Err(Code::BadRequest.saying(
        "Give at least one of `title`, `body`, `status`, `labels` and \
        `assignee`, or for Linear `priority` or `due`.",
    ))
}

/// Where a tracker has neither field, a wish to clear one is a model's filler.
fn without_priority_and_due(fields: WorkFields, tracker: &str) -> Result<WorkFields> {
    if fields.priority.is_some_and(|it| it != Priority::None)
        || fields.due.as_ref().is_some_and(|due| !due.is_empty())
    {
        return Err(Code::BadRequest.saying(format!(
            "{tracker}'s issues have no priority or due date. Leave `priority` and `due` out, and \
             say it in the text or with a label."
        )));
    }
    let fields = WorkFields {
        priority: None,
        due: None,
        ..fields
    };
    check_sets_something(&fields).map(|()| fields)
}

/// A day in its plain form, or nothing.
fn day(due: &str) -> Result<String> {
    let not_a_day = |_| Code::BadRequest.saying("Give `due` as a day, such as 2026-03-01.");
    match due.trim() {
        "" => Ok(String::new()),
        due => due
            .trim_end_matches('Z')
            .parse::<jiff::civil::Date>()
            .map(|day| day.to_string())
            .map_err(not_a_day),
    }
}

impl Target {
    async fn find(&self, tracker_account: &TrackerAccount<'_>) -> Result<(Project, Option<Item>)> {
        match self {
            Self::Project(name) => Ok((tracker_account.project(&name.name).await?, None)),
            Self::Item(name) => tracker_account
                .item(name)
                .await
                .map(|(project, item)| (project, Some(item))),
        }
    }
}

fn bounded(fields: WorkFields) -> Result<WorkFields> {
    let tidy = |name, text: &str, most| one_line(name, text.trim(), most).map(str::to_owned);
    let title = fields
        .title
        .map(|title| tidy("title", &title, MAX_TITLE_CHARS))
        .transpose()?;
    if title.as_deref() == Some("") {
        return Err(Code::BadRequest.saying("An issue needs a `title`. Give one."));
    }
    let body = fields
        .body
        .map(|body| body.replace("\r\n", "\n").trim_end().to_owned());
    if body
        .as_ref()
        .is_some_and(|body| body.chars().nth(MAX_BODY_CHARS).is_some())
    {
        return Err(Code::TooLarge.saying(format!("Keep `body` to {MAX_BODY_CHARS} characters.")));
    }
    if fields
        .labels
        .as_ref()
        .is_some_and(|labels| labels.len() > MAX_LABELS)
    {
        return Err(Code::TooLarge.saying(format!("Give at most {MAX_LABELS} labels.")));
    }
    let labels = fields.labels.map(|labels| {
        labels
            .iter()
            .map(|label| tidy("labels", label, MAX_NAME_CHARS))
            .collect()
    });
    let assignee = fields
        .assignee
        .map(|name| tidy("assignee", &name, MAX_NAME_CHARS))
        .transpose()?;
    Ok(WorkFields {
        title,
        body,
        labels: labels.transpose()?,
        assignee,
        due: fields.due.as_deref().map(day).transpose()?,
        ..fields
    })
}

async fn resolve(
    tracker_account: &TrackerAccount<'_>,
    action: WorkAction,
    target: &Target,
    after: WorkFields,
) -> Result<Proposal> {
    let (
        TrackerAccount {
            reader, tracker, ..
        },
        (project, item),
    ) = (tracker_account, target.find(tracker_account).await?);
    project
        .unreadable
        .clone()
        .or(project.unwritable.clone())
        .map_or(Ok(()), Err)?;
    let after = match tracker.has_priority_and_due() {
        true => after,
        false => without_priority_and_due(after, reader.account().provider.title())?,
    };
    let mut write = WorkWrite {
        action,
        project: tracker_account.allowed_name(&project.names)?,
        public: project.public,
        item: item.as_ref().map(|it| WorkTarget {
            id: it.id.clone(),
            title: line(&it.title),
            link: it.link.clone(),
        }),
        before: WorkFields::default(),
        after,
        resolved: [(PROJECT_ID.to_owned(), project.id.clone())].into(),
    };

    if let Some(labels) = write
        .after
        .labels
        .as_mut()
        .filter(|labels| !labels.is_empty())
    {
        let found = tracker_account
            .labels(&project, item.as_ref(), labels)
            .await?;
        write.resolved.extend(
            found
                .iter()
                .filter_map(|label| Some((label_id_key(&label.name), label.id.clone()?))),
        );
        *labels = found.into_iter().map(|label| label.name).collect();
    }
    if let Some(name) = write
        .after
        .assignee
        .as_mut()
        .filter(|name| !name.is_empty())
    {
        let person = tracker_account.person(&project, name).await?;
        if !tracker.can_be_assigned(reader, &project, &person).await? {
            return Err(tracker_account.unknown_person(&project).await);
        }
        *name = person.name;
        write.resolved.insert(ASSIGNEE_ID.to_owned(), person.id);
    }
    tracker
        .resolve(reader, &project, item.as_ref(), &mut write)
        .await?;
    Ok(propose(*tracker, write, project, item))
}

/// A resolved write with the owner's title and text, set against its issue as that is now.
pub async fn resolve_again(
    tracker: &dyn Tracker,
    reader: &Reader,
    asked: &WorkWrite,
    changes: &Changes,
) -> Result<Proposal> {
    let text = |name| changes.get(name).map(FieldValue::to_text);
    let given = bounded(WorkFields {
        title: text("title"),
        body: text("body"),
        ..WorkFields::default()
    })?;
    let mut write = asked.clone();
    write.after.title = given.title.or(write.after.title);
    write.after.body = given.body.or(write.after.body);
    if write.after.body.as_deref() == Some("") {
        match write.action {
            WorkAction::Comment => return Err(Code::BadRequest.saying(EMPTY_COMMENT)),
            WorkAction::Create => write.after.body = None,
            WorkAction::Update => {}
        }
    }
    let (project, item) = receipt::target(tracker, reader, &write).await?;
    project
        .unreadable
        .clone()
        .or(project.unwritable.clone())
        .map_or(Ok(()), Err)?;
    write.public = project.public;
    Ok(propose(tracker, write, project, item))
}

fn propose(
    tracker: &dyn Tracker,
    mut write: WorkWrite,
    project: Project,
    item: Option<Item>,
) -> Proposal {
    let mut warnings = Vec::new();
    if let (WorkAction::Update, Some(item)) = (write.action, &item) {
        write.before = present_values(item, &write.after);
        warnings = erasure::warnings(tracker, item, &write.after);
    }
    if item.as_ref().is_some_and(|item| item.is_archived) {
        warnings.push(Warning {
            severe: false,
            text: "The issue is archived or deleted, so few will see this.".to_owned(),
        });
    }
    Proposal {
        warnings,
        ..Proposal::new(Write::Work(write), item.map_or(project.id, |item| item.id))
    }
}
