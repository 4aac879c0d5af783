//! From a work tool's call to the code that answers it.

use crate::call::{Trackers, WorkContext};
use crate::{list, projects, propose, show};
use async_trait::async_trait;
use serde_json::Value;
use vestibule_protocol::Result;
use vestibule_protocol::tools::Tool;
use vestibule_toolkit::{Context, Toolset};

pub struct WorkTools(pub Trackers);

#[async_trait]
impl Toolset for WorkTools {
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>> {
        let context = &WorkContext {
            context,
            trackers: self.0,
        };
        Some(match context.tool {
            Tool::WorkProjects(it) => projects::work_projects(context, it).await,
            Tool::WorkList(it) => list::work_list(context, it).await,
            Tool::WorkShow(it) => show::work_show(context, it).await,
            Tool::WorkCreate(it) => propose::work_create(context, it).await,
            Tool::WorkUpdate(it) => propose::work_update(context, it).await,
            Tool::WorkComment(it) => propose::work_comment(context, it).await,
            _ => return None,
        })
    }
}
