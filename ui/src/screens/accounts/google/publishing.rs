//! Publishing the owner's app, which ends the 7-day limit on its sign-ins.

use super::console::{audience, page, task};
use crate::parts::*;
use yew::prelude::*;

pub fn view(project: Option<&str>) -> Html {
    let site = paragraph(
        "Google wants a home page and a privacy policy, even for an app with one user. Two short \
         pages on a site of yours will do, and a free GitHub Pages site is reported to be enough.",
    );
    let branding = paragraph(
        "Enter both addresses, add their domain under *Authorised domains*, and save. Until then, \
         *Publish app* is greyed out.",
    );
    let publishing = paragraph(
        "Choose *Publish app*. Your own use needs no verification, only a click through a warning.",
    );
    html! {
        <Fold title="Stay signed in for longer than 7 days">
            <ol class="steps">
                { step("Put two pages on the web", site) }
                {
                    task(
                        "Name them under Branding",
                        branding,
                        page("Open Branding", "auth/branding", project)
                    )
                }
                { task("Publish the app", publishing, audience(project)) }
                {
                    step(
                        "Reconnect once",
                        paragraph(
                            "A sign-in from before you published still ends after its 7 days."
                        )
                    )
                }
            </ol>
        </Fold>
    }
}
