//! What Gmail, Calendar and Drive share: tokens, scopes, quota, masks, paging and the error shape.

use serde_json::{Value, json};

use super::{Api, Google, Grant, Switches, User, calendar, drive, fields::Mask, gmail};
use crate::{
    page,
    wire::{Outcome, Reply, Request, now, paged, sparse, timestamp},
};

/// A user's use of Gmail.
#[derive(Default)]
pub struct Usage {
    /// Units charged in all.
    pub units: u64,
    /// Units charged in this minute. Set it to spend or restore the quota.
    pub units_this_minute: u64,
    /// The most requests that were under way at once.
    pub peak_concurrency: usize,
    /// Until then, in seconds since the epoch, every call gets a 429 whose message alone names the
    /// time.
    pub shut_out_until: i64,
    calls: u64,
    minute_began: Option<i64>,
    under_way: usize,
}

impl Usage {
    pub(super) fn enter(&mut self, limit: usize) -> bool {
        let admitted = self.under_way < limit;
        self.under_way += usize::from(admitted);
        self.peak_concurrency = self.peak_concurrency.max(self.under_way);
        admitted
    }

    pub(super) fn leave(&mut self) {
        self.under_way = self.under_way.saturating_sub(1);
    }
}

/// An authenticated call of one user.
pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub grant: &'a Grant,
    pub user: &'a mut User,
    pub switches: &'a Switches,
    pub sent: &'a mut Vec<String>,
    mask: Option<Mask>,
}

impl Call<'_> {
    /// The same user's call of something else.
    pub fn with_request<'b>(&'b mut self, request: &'b Request) -> Call<'b> {
        Call {
            request,
            grant: self.grant,
            user: self.user,
            switches: self.switches,
            sent: self.sent,
            mask: None,
        }
    }

    /// Requires one of the space-separated scopes.
    pub fn needs(&self, scopes: &str) -> Outcome<()> {
        if scopes.split(' ').any(|scope| self.grant.has(scope)) {
            return Ok(());
        }
        let message = "Request had insufficient authentication scopes.";
        Err(detailed(
            self.request,
            "insufficientPermissions",
            message,
            "ACCESS_TOKEN_SCOPE_INSUFFICIENT",
            Value::Null,
        ))
    }

    /// The refusals that Gmail gives whatever was asked.
    pub fn check_mood(&mut self) -> Outcome<()> {
        self.user.usage.calls += 1;
        let usage = &self.user.usage;
        if now() < usage.shut_out_until {
            let message = format!(
                "User-rate limit exceeded.  Retry after {:.3}",
                timestamp(usage.shut_out_until)
            );
            Err(self.error(429, "rateLimitExceeded", &message))
        } else if usage.calls.is_multiple_of(self.switches.passing_400_every) {
            Err(self.error(400, "failedPrecondition", "Precondition check failed."))
        } else {
            Ok(())
        }
    }

    pub fn charge(&mut self, units: u64) -> Outcome<()> {
        let usage = &mut self.user.usage;
        if usage.minute_began.is_some_and(|began| now() >= began + 60) {
            (usage.minute_began, usage.units_this_minute) = (None, 0);
        }
        let began = *usage.minute_began.get_or_insert_with(now);
        if usage.units_this_minute.saturating_add(units) > self.switches.quota {
            let message = "Quota exceeded for quota metric 'Total Query Cost' and limit 'Units per \
                minute per user'.";
            let metadata =
                json!({"service": "gmail.googleapis.com", "window_start_time": began.to_string()});
            return Err(detailed(
                self.request,
                "rateLimitExceeded",
                message,
                "RATE_LIMIT_EXCEEDED",
                metadata,
            ));
        }
        usage.units_this_minute += units;
        usage.units += units;
        Ok(())
    }

    /// Refuses a mask that names anything but the space-separated fields.
    pub fn has_fields(&self, known: &str) -> Outcome<()> {
        match self.mask.as_ref().and_then(|mask| mask.unknown(known)) {
            Some(name) => Err(self.error(
                400,
                "invalidParameter",
                &format!("Invalid field selection {name}"),
            )),
            None => Ok(()),
        }
    }

    /// The page that `pageToken` and the size parameter select.
    pub fn page<T>(
        &self,
        items: Vec<T>,
        size: &str,
        usual: usize,
        most: usize,
    ) -> Outcome<(Vec<T>, Option<String>)> {
        let size = match self.request.param(size) {
            Some(_) => self
                .request
                .number(size)
                .filter(|size| *size > 0)
                .ok_or_else(|| self.invalid(size))?,
            None => usual,
        };
        paged(
            items,
            self.request.param("pageToken"),
            size.min(most).min(self.switches.page_cap),
        )
        .ok_or_else(|| self.invalid("pageToken"))
    }

    pub fn error(&self, status: u16, reason: &str, message: &str) -> Reply {
        error(self.request, status, reason, message)
    }

    /// An error that names the parameter at fault.
    pub fn error_at(&self, status: u16, reason: &str, message: &str, parameter: &str) -> Reply {
        let mut body = error_body(self.request, status, reason, message);
        let detail = &mut body["error"]["errors"][0];
        (detail["location"], detail["locationType"]) = (parameter.into(), "parameter".into());
        Reply::json(status, &body)
    }

    pub fn invalid(&self, what: &str) -> Reply {
        self.error(400, "invalidArgument", &format!("Invalid {what}"))
    }

    pub fn not_found(&self) -> Reply {
        self.error(404, "notFound", "Requested entity was not found.")
    }
}

fn error_body(request: &Request, code: u16, reason: &str, message: &str) -> Value {
    let status = match (code, reason) {
        (_, "failedPrecondition") => "FAILED_PRECONDITION",
        (401, _) => "UNAUTHENTICATED",
        (403, _) => "PERMISSION_DENIED",
        (404, _) => "NOT_FOUND",
        (429, _) => "RESOURCE_EXHAUSTED",
        _ => "INVALID_ARGUMENT",
    };
    let domain = if matches!(reason, "rateLimitExceeded" | "accessNotConfigured") {
        "usageLimits"
    } else {
        "global"
    };
    let message = request.echo(message);
    let errors = [json!({"message": message, "domain": domain, "reason": reason})];
    json!({"error": {"code": code, "message": message, "errors": errors, "status": status}})
}

pub(super) fn error(request: &Request, code: u16, reason: &str, message: &str) -> Reply {
    Reply::json(code, &error_body(request, code, reason, message))
}

fn detailed(
    request: &Request,
    reason: &str,
    message: &str,
    detail: &str,
    metadata: Value,
) -> Reply {
    let mut body = error_body(request, 403, reason, message);
    let kind = "type.googleapis.com/google.rpc.ErrorInfo";
    let info =
        json!({"@type": kind, "reason": detail, "domain": "googleapis.com", "metadata": metadata});
    body["error"]["details"] = json!([sparse(info)]);
    Reply::json(403, &body)
}

fn disabled(request: &Request, api: Api, project: &str) -> Reply {
    let (service, title) = match api {
        Api::Gmail => ("gmail.googleapis.com", "Gmail API"),
        Api::Calendar => ("calendar-json.googleapis.com", "Google Calendar API"),
        Api::Drive => ("drive.googleapis.com", "Google Drive API"),
    };
    let page = format!(
        "https://console.developers.google.com/apis/api/{service}/overview?project={project}"
    );
    let message = format!(
        "{title} has not been used in project {project} before or it is disabled. See {page}"
    );
    let consumer = format!("projects/{project}");
    let metadata = json!({
        "service": service,
        "serviceTitle": title,
        "activationUrl": page,
        "consumer": consumer
    });
    detailed(
        request,
        "accessNotConfigured",
        &message,
        "SERVICE_DISABLED",
        metadata,
    )
}

impl Google {
    pub(super) fn gmail_caller(&mut self, request: &Request) -> Option<&mut User> {
        let access = self
            .access
            .get(request.bearer()?)
            .filter(|_| request.path.starts_with("/gmail/"))?;
        self.users.get_mut(self.grants.get(access.grant)?.user)
    }

    /// Checks the token, and what holds for the whole API.
    pub(super) fn begin_call<'a>(
        &'a mut self,
        request: &'a Request,
        api: Api,
    ) -> Outcome<Call<'a>> {
        let deleted = |grant: &Grant| {
            self.clients
                .iter()
                .any(|client| client.id == grant.client_id && client.deleted)
        };
        let access = request
            .bearer()
            .and_then(|token| self.live_access(token))
            .filter(|(_, grant)| !deleted(grant));
        let unauthenticated = || {
            error(
                request,
                401,
                "authError",
                "Request had invalid authentication credentials.",
            )
        };
        let grant = &self.grants[access.ok_or_else(unauthenticated)?.0.grant];
        let user = &mut self.users[grant.user];
        if self.switches.disabled_apis.contains(&api) {
            return Err(disabled(request, api, &grant.project));
        } else if user.admin_blocked {
            return Err(error(
                request,
                403,
                "domainPolicy",
                "The domain administrators have disabled this app.",
            ));
        } else if api != Api::Gmail && self.switches.crowded_calls > 0 {
            self.switches.crowded_calls -= 1;
            return Err(error(
                request,
                403,
                "rateLimitExceeded",
                "Rate Limit Exceeded",
            ));
        }
        Ok(Call {
            request,
            grant,
            user,
            switches: &self.switches,
            sent: &mut self.sent,
            mask: None,
        })
    }

    pub(super) fn call_api(&mut self, request: &Request) -> Outcome {
        let segments = request.segments();
        let segments: Vec<_> = segments.iter().map(String::as_str).collect();
        let (api, path) = match (&*request.host, &*segments) {
            (
                _,
                ["gmail", "v1", "users", path @ ..] | ["upload", "gmail", "v1", "users", path @ ..],
            ) => (Api::Gmail, path),
            ("www.googleapis.com", ["calendar", "v3", path @ ..]) => (Api::Calendar, path),
            ("www.googleapis.com", ["drive", "v3", path @ ..]) => (Api::Drive, path),
            _ => return Err(page::not_served(request)),
        };
        let mut call = self.begin_call(request, api)?;
        let malformed = || error(request, 400, "invalidParameter", "Invalid field selection");
        call.mask = request
            .param("fields")
            .map(|text| Mask::parse(text).ok_or_else(malformed))
            .transpose()?;
        if let Some(content) = drive::content(&call, path).filter(|_| api == Api::Drive) {
            return content;
        }
        let mut body = match api {
            Api::Gmail => gmail::route(&mut call, path)?,
            Api::Calendar => calendar::route(&call, path)?,
            Api::Drive => drive::route(&call, path)?,
        };
        let nothing_listed = body["resultSizeEstimate"] == 0 && call.switches.empty_list_204;
        if let Some(mask) = &call.mask {
            mask.apply(&mut body);
        }
        if nothing_listed || (api == Api::Gmail && body == json!({})) {
            return Ok(Reply::empty(204));
        }
        let text = if request.param("prettyPrint") == Some("false") {
            body.to_string()
        } else {
            format!("{body:#}\n")
        };
        Ok(Reply::new(200, "application/json; charset=UTF-8", text))
    }
}
