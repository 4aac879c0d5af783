use vestibule_mail::FOLD_MARK;

use crate::read_one;

fn folded(subject: &str, text: &str) -> Option<String> {
    let media_type = if text.starts_with('<') {
        "text/html"
    } else {
        "text/plain"
    };
    read_one(subject, media_type, text)
        .folded
        .map(|text| text.replace(FOLD_MARK, "…").replace("\n\n", "\n"))
}

const OUTLOOK: &str =
    "From: Billing <billing@example.org>\nSent: 3 May 2026 10:00\nTo: Owner\nSubject: Bill\n\nold";

#[test]
fn each_program_s_history_is_folded() {
    for text in [
        "Yes\n\nOn Sun, 3 May 2026 at 10:00, Billing <billing@example.org> wrote:\n> old\n>\n>> \
         older",
        "Yes\n\nOn Sun, 3 May 2026 at 10:00, Billing <\nbilling@example.org> wrote:\n\n> old",
        "Yes\n> On 3 May 2026, at 10:00, Billing wrote:\n>\n> old",
        "Yes\n\nAm 03.05.26 um 10:00 schrieb Billing:\n> alt",
        "Yes\n\nLe 3 mai 2026 à 10:00, Billing a écrit\u{a0}:\n> ancien",
        "Yes\n\n2026年5月3日(日) 10:00 経理 <billing@example.org>:\n> 前",
        "Yes\n\n> old",
        &format!("Yes\n\n-----Original Message-----\n{OUTLOOK}"),
        &format!("Yes\n________________\n{OUTLOOK}"),
        "Yes\n\nVon: Billing\nGesendet: 3. Mai 2026\nAn: Owner\nBetreff: Bill\n\nalt",
        "Yes\n\n发件人：Billing\n发送时间：2026年5月3日\n主题：Bill\n\n旧",
        "<div>Yes</div><br><div class=gmail_quote><div class=gmail_attr>On 3 May 2026 Billing \
         wrote:<br></div><blockquote \
         class=gmail_quote>old<blockquote>older</blockquote></blockquote></div>",
        "<div>Yes<br><blockquote type=cite><div>On 3 May 2026, Billing \
         wrote:</div><br><div>old</div></blockquote>",
        "<p>Yes</p><div class=moz-cite-prefix>On 5/3/26 10:00, Billing wrote:<br></div><blockquote \
         type=cite><pre>old",
        "<div>Yes</div><div class=ydp1yahoo_quoted><div>On Sunday, 3 May 2026, Billing \
         wrote:</div><div>old</div></div>",
        "<div>Yes</div><hr><div id=divRplyFwdMsg><b>From:</b> Billing<br><b>Sent:</b> 3 \
         May<br><b>Subject:</b> Bill</div>old",
    ] {
        assert_eq!(
            folded("Re: Bill", text).as_deref(),
            Some("Yes\n…"),
            "{text}"
        );
    }
}

#[test]
fn the_whole_text_keeps_the_history() {
    assert_eq!(
        read_one("Re: Bill", "text/plain", "Yes\n\n> old").text,
        "Yes\n\n> old"
    );
}

#[test]
fn what_follows_a_quote_stays() {
    assert_eq!(
        folded("Re: Bill", "On 3 May, Billing wrote:\n> old\n\nYes").unwrap(),
        "…\nYes"
    );
    assert_eq!(
        folded("Re: Bill", "Yes\n\n> old\n\n-- \nOwner").unwrap(),
        "Yes\n…\n--\nOwner"
    );
}

#[test]
fn inline_answers_keep_their_questions() {
    let text = "On 3 May, Billing wrote:\n> When?\nMonday\n> Where?\nHere";
    assert_eq!(folded("Re: Bill", text), None);
    assert_eq!(
        folded("Re: Bill", &format!("{text}\n> Regards")).unwrap(),
        format!("{text}\n…")
    );
    assert_eq!(
        folded("RE: Bill", &format!("My answers are in red.\n\n{OUTLOOK}")),
        None
    );
}

#[test]
fn forwards_and_quotations_are_not_history() {
    assert_eq!(folded("FW: Bill", &format!("See this\n\n{OUTLOOK}")), None);
    assert_eq!(folded("Look", &format!("See this\n\n{OUTLOOK}")), None);
    assert_eq!(
        folded(
            "Re: Bill",
            &format!("See this\n\n---------- Forwarded message ---------\n{OUTLOOK}")
        ),
        None
    );
    assert_eq!(
        folded(
            "Re: Bill",
            "See this\n\n> Begin forwarded message:\n>\n> old"
        ),
        None
    );
    assert_eq!(
        folded("Terms", "The contract says:\n\n> Pay in 30 days."),
        None
    );
    assert_eq!(folded("Re: Terms", "Run this:\n> make\nand tell me."), None);
    assert_eq!(
        folded("Re: Bill", "On 3 May, Billing wrote:\n> only a quote"),
        None
    );
}

#[test]
fn a_forward_is_kept_whatever_a_gateway_put_before_its_subject() {
    let text = format!("Please look.\n\n{OUTLOOK}");
    for subject in [
        "EXT: FW: Leak",
        "[External] Fwd: Leak",
        "*** SPAM *** WG: Leak",
        "External Email: [list] FW: Leak",
    ] {
        assert_eq!(folded(subject, &text), None, "{subject}");
    }
    assert!(folded("EXT: RE: Leak", &text).is_some());
}
