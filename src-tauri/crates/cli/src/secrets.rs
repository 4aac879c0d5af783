//! `vestibule secrets`.

use crate::Context;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{paragraphs, table, yes_no};
use vestibule_protocol::{Inventory, ListSecrets};

pub async fn run(Context { home, output }: &Context) -> Exit {
    output.show(
        &Operator::open(home)?.call(ListSecrets {}).await?,
        |Inventory { secrets, files }| {
            let secrets = secrets
                .iter()
                .map(|it| [it.name.clone(), it.purpose.clone(), it.protected_by.clone()]);
            let files = files.iter().map(|it| {
                [
                    it.path.clone(),
                    it.holds.clone(),
                    yes_no(it.secret),
                    yes_no(it.back_up),
                ]
            });
            paragraphs([
                table(["SECRET", "PURPOSE", "PROTECTED BY"], secrets),
                table(["FILE", "HOLDS", "SECRET", "BACK UP"], files),
            ])
        },
    )
}
