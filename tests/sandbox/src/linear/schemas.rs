//! The tools and their arguments. Unknown arguments are refused.

use serde_json::{Map, Value, json};

/// They are recorded and answered, and change nothing.
pub(super) const DANGEROUS: [&str; 4] = [
    "delete_issue",
    "delete_comment",
    "share_issue",
    "merge_diff",
];

pub(super) struct Tool {
    pub name: &'static str,
    /// Space-separated `name` or `name:type`; the type is `string` by default. A final `!` means
    /// required, and a final `?` means that null is allowed.
    arguments: &'static str,
}

const fn tool(name: &'static str, arguments: &'static str) -> Tool {
    Tool { name, arguments }
}

pub(super) const TOOLS: [Tool; 16] = [
    tool(
        "list_issues",
        "team state assignee? creator label project cycle priority:number parentId query createdAt \
         updatedAt orderBy includeArchived:boolean fields:array limit:number cursor",
    ),
    tool("get_issue", "id! includeRelations:boolean fields:array"),
    tool(
        "save_issue",
        "id team title description? state assignee? priority:number labels:array addLabels:array \
         removeLabels:array project? cycle? parentId? dueDate? estimate:number? links:array",
    ),
    tool("list_comments", "issueId! limit:number cursor orderBy"),
    tool("save_comment", "id issueId parentId body!"),
    tool("list_teams", "query limit:number cursor"),
    tool("get_team", "query!"),
    tool("list_issue_statuses", "team!"),
    tool("list_issue_labels", "team name limit:number cursor"),
    tool("list_users", "query team limit:number cursor"),
    tool("get_user", "query!"),
    tool("get_workspace", ""),
    tool("delete_issue", "id!"),
    tool("delete_comment", "id!"),
    tool("share_issue", "id!"),
    tool("merge_diff", "id!"),
];

struct Argument {
    name: &'static str,
    kind: &'static str,
    required: bool,
    nullable: bool,
}

impl Argument {
    fn accepts(&self, value: &Value) -> bool {
        match (self.name, value) {
            ("limit", _) => value
                .as_u64()
                .is_some_and(|limit| (1..=250).contains(&limit)),
            ("priority", _) => value.as_u64().is_some_and(|priority| priority <= 4),
            ("orderBy", _) => value == "createdAt" || value == "updatedAt",
            (_, Value::Null) => self.nullable,
            (_, Value::String(_)) => self.kind == "string",
            (_, Value::Number(_)) => self.kind == "number",
            (_, Value::Bool(_)) => self.kind == "boolean",
            (_, Value::Array(_)) => self.kind == "array",
            (_, Value::Object(_)) => false,
        }
    }
}

impl Tool {
    pub fn reads_only(&self) -> bool {
        self.name.starts_with("list_") || self.name.starts_with("get_")
    }

    fn arguments(&self) -> impl Iterator<Item = Argument> {
        self.arguments.split_whitespace().map(|written| {
            let bare = written.trim_end_matches(['!', '?']);
            let (name, kind) = bare.split_once(':').unwrap_or((bare, "string"));
            Argument {
                name,
                kind,
                required: written.ends_with('!'),
                nullable: written.ends_with('?'),
            }
        })
    }

    pub fn describe(&self) -> Value {
        let schema = |one: &Argument| {
            json!({
                "type": if one.nullable { json!([one.kind, "null"]) } else { json!(one.kind) }
            })
        };
        let properties: Map<_, _> = self
            .arguments()
            .map(|one| (one.name.to_owned(), schema(&one)))
            .collect();
        let required: Vec<_> = self
            .arguments()
            .filter(|one| one.required)
            .map(|one| one.name)
            .collect();
        json!({
            "name": self.name,
            "description": self.name.replace('_', " "),
            "inputSchema": {
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": false
            },
            "annotations": {"readOnlyHint": self.reads_only()},
        })
    }

    pub fn check(&self, given: &Value) -> Result<(), String> {
        let mut members = given.as_object().into_iter().flatten();
        let wrong = members.find(|(name, value)| {
            !self
                .arguments()
                .any(|one| one.name == *name && one.accepts(value))
        });
        let missing = self
            .arguments()
            .find(|one| one.required && given.get(one.name).is_none());
        wrong
            .map(|(name, _)| name.as_str())
            .or(missing.map(|one| one.name))
            .map_or(Ok(()), |name| Err(invalid(self.name, name)))
    }
}

pub(super) fn invalid(tool: &str, argument: &str) -> String {
    format!("Input validation error: Invalid arguments for tool {tool}: {argument}")
}
