use vestibule_mail::{html_to_text, visible};

use crate::{assert_problem, read_one};

/// Each case holds the word `X`, and is followed by text that shows.
#[track_caller]
fn assert_all(cases: impl IntoIterator<Item = String>, hidden: bool) {
    let wrong = cases.into_iter().filter_map(|html| {
        let seen = html_to_text(&format!("{html}<p>shown</p>"));
        let is_right = if hidden {
            seen.text == "shown"
        } else {
            seen.text.contains('X') && seen.text.ends_with("shown")
        };
        (!is_right || seen.hidden_dropped != hidden).then_some((html, seen))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

fn lines(cases: &str) -> impl Iterator<Item = String> {
    cases.lines().map(|line| line.trim().into())
}

fn styled(styles: &str) -> impl Iterator<Item = String> {
    lines(styles).map(|style| format!("<div style=\"{style}\"><b>X</b></div>"))
}

#[test]
fn styles_that_hide() {
    let styles = r"display:none
        DISPLAY : /* */ NONE !important; display:block
        display:none; display:nonsense
        d\69splay:n\6f ne
        visibility:hidden
        opacity:0.02
        opacity:0%
        filter:opacity(0)
        font-size:0
        font-size:1px
        font-size:.1em
        font-size:calc(10px - 2 * 5px)
        font:0/0 a
        font:bold 1pt Arial
        max-height:0;overflow:hidden
        width:1px;height:1px;overflow:auto
        position:absolute;left:-9999px
        position:relative;right:200em
        margin:0 0 0 -2000px
        text-indent:-9999px
        position:absolute;clip:rect(0,0,0,0)
        clip-path:inset(50%)
        clip-path:circle(0)
        transform:scale(0)
        -webkit-transform:rotate(1deg) scaleY(0)
        transform:translateX(-100vw)
        color:white
        color:#fdfdfc
        color:hsl(0 0% 100%)
        color:oklch(1 0 0)
        color:transparent
        color:rgba(0,0,0,0.01)
        -webkit-text-fill-color:transparent
        color:#123456;background:rgb(18,52,88)
        background-color:currentColor
        color:#fff;background:linear-gradient(#fff,#fff)
        color:transparent;background:url(a.png)";
    assert_all(styled(styles), true);
}

#[test]
fn styles_that_do_not_hide() {
    let styles = "display:none;display:block
        opacity:.5
        font-size:8px
        font:400 14px/0 Arial
        line-height:0
        height:0
        overflow:hidden
        height:0;padding-bottom:56%;overflow:hidden
        height:0;min-height:40px;overflow:hidden
        left:-9999px
        margin-left:-20px;text-indent:-18pt
        clip:rect(0,0,0,0)
        transform:scale(.9)
        color:#ccc
        color:yellow
        color:#fff;background:#06c
        color:#fff;background:url('a.png') #fff
        color:#fff;background:rgba(0,0,0,.6)
        color:#fff;background-image:linear-gradient(red,blue)
        color:transparent;background:linear-gradient(red,blue);-webkit-background-clip:text
        color:windowtext;mso-hide:all";
    assert_all(styled(styles), false);
}

#[test]
fn markup_that_hides() {
    let cases = "<div hidden>X</div>
        <template><p>X</p></template>
        <noscript>X</noscript>
        <!-- do X -->
        <title>X</title>
        <svg><text>X</text></svg>
        <font color=ffffff>X</font>
        <table bgcolor=navy><tr><td><font color='#000080'>X</font></table>
        <div style='color:#fff'><div><span>X</span></div></div>
        <div bgcolor=black style='color:#fff'>X</div>
        <div style='font-size:0'><span style='font-size:2em'>X</span></div>
        <div style='opacity:.2'><div style='opacity:.2'>X</div></div>
        <div style='display:none'><div style='display:block'>X</div></div>
        <img src=a alt=X width=1 height=1>
        <img src=a alt=X style='display:none'>
        <a href='https://example.org/X' style='color:#fff'>X</a>";
    assert_all(lines(cases), true);
}

#[test]
fn children_can_show_again() {
    let cases =
        "<div style='font-size:0'> <div style='display:inline-block;font-size:14px'>X</div> </div>
        <div style='font-size:0'><font size=2>X</font></div>
        <div style='font-size:0'><img src=a alt=X width=80></div>
        <div style='visibility:hidden'><span style='visibility:visible'>X</span></div>
        <div style='color:#fff'><a href='https://example.org'>X</a></div>
        <div style='text-indent:-999em'><p style='text-indent:0'>X</p></div>
        <table background=a.png><tr><td style='color:#fff'>X</table>
        <table><tr><td bgcolor=0066cc><a href=# style='color:#fff'>X</a></table>
        <table><tr><td style='height:0;overflow:hidden'>X<td style='font-size:0'>&nbsp;</table>
        <span style='width:0;overflow:hidden'>X</span>
        <div hidden style='display:block'>X</div>
        <!--[if !mso]><!-->X<!--<![endif]--><!--[if mso]>for Outlook<![endif]-->";
    assert_all(lines(cases), false);
}

fn with_sheets(sheets: &str) -> impl Iterator<Item = String> {
    let body =
        "<div class='outer'><i></i><a href=# id=one class='a b' style='font-size:14px'>X</a></div>";
    lines(sheets).map(move |sheet| format!("{body}<style>{sheet}</style>"))
}

#[test]
fn rules_that_hide() {
    let sheets = ".a{display:none}
        <!-- .outer > i + A.b{display:none} -->
        a:hover, [class~=b]:not(.c){display:none}
        a:link{color:white}
        a:nth-child(2){display:none}
        #one{display:none} .a.b{display:inline}
        .a{display:none!important} #one{display:inline}
        .a{font-size:0!important}
        @import 'x'; @font-face{font-family:x} .a{display:none}
        @media screen and (min-width:600px){.a{display:none}}
        @media not print{@media (width >= 40em){.a{display:none}}}
        @supports (color:red){.a{display:none}}
        .a{display:none} @media (max-width:480px){.a{display:block!important}}";
    assert_all(with_sheets(sheets), true);
}

#[test]
fn rules_that_do_not_hide() {
    let sheets = ".c, p .a, .outer > .outer{display:none}
        .a{display:none} .b{display:inline}
        .a{font-size:0}
        .a:hover, .a::before{display:none}
        @media only screen and (max-width:600px){.a{display:none}}
        @media print{.a{display:none}}
        @media (prefers-color-scheme:dark){.a{color:#fff}}
        </style><style media=print>.a{display:none}";
    assert_all(with_sheets(sheets), false);
}

#[test]
fn generated_content_is_never_added() {
    assert_eq!(
        html_to_text("<style>p::after{content:'added'}</style><p>shown</p>").text,
        "shown"
    );
}

#[test]
fn rules_that_cannot_be_applied_are_owned_up_to() {
    for sheet in [
        "p:has(b){display:none}",
        "p{display:var(--x)}",
        "p{b{display:none}}",
        "p:not(:hover){opacity:0}",
    ] {
        let message = read_one(
            "",
            "text/html",
            &format!("<style>{sheet}</style><p><b>text</b></p>"),
        );
        assert_problem(&message, "hidden text may remain");
    }
}

#[test]
fn invisible_characters_are_dropped() {
    for (text, expected) in [
        ("pa\u{200b}y\u{2060}\u{feff}", "pay"),
        ("a\u{200d}b\u{200c}c", "abc"),
        ("\u{202e}fdp.exe\u{202c}\u{2066}", "fdp.exe"),
        ("hi\u{e0064}\u{e006f}", "hi"),
        ("🏴\u{e0064}\u{e006f}\u{e007f}", "🏴"),
        ("😀\u{e0151}\u{e0152}\u{fe03}", "😀"),
        ("❤\u{fe0f}\u{fe0f}\u{fe0e}1\u{fe0f}", "❤\u{fe0f}1"),
        ("می\u{200c}\u{200d}\u{200c}روم", "می\u{200c}روم"),
        ("a\0\u{1b}\u{3164}b", "ab"),
    ] {
        let seen = visible(text);
        assert_eq!((&*seen.text, seen.hidden_dropped), (expected, true));
    }
    let seen = html_to_text("a&#x200b;b&#xe0041;");
    assert_eq!((&*seen.text, seen.hidden_dropped), ("ab", true));
}

#[test]
fn joiners_and_selectors_that_are_drawn_stay() {
    let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    let text = format!(
        "👩🏽\u{200d}💻 🏳\u{fe0f}\u{200d}🌈 1\u{fe0f}\u{20e3} می\u{200c}خواهم क्\u{200d}ष 葛\u{e0100} \
         {scotland}"
    );
    for seen in [visible(&text), html_to_text(&text)] {
        assert_eq!((&seen.text, seen.hidden_dropped), (&text, false));
    }
}
