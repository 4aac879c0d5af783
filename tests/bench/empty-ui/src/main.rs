use yew::prelude::*;

#[component]
fn Page() -> Html {
    html! { <h1>{ "An empty app, with one line that shows when it has rendered" }</h1> }
}

fn main() {
    yew::Renderer::<Page>::new().render();
}
