use vestibule_mail::html_to_text;

#[track_caller]
fn assert_text(html: &str, expected: &str) {
    assert_eq!(html_to_text(html).text, expected);
}

#[test]
fn lines_and_paragraphs() {
    assert_text(
        "<div>a<br></div><div>b</div><div><br></div><div>c &lt;b&gt; &amp;amp;</div>",
        "a\nb\n\nc <b> &amp;",
    );
    assert_text(
        "<h1>a</h1><br><br><br><p>b\n  <b>c</b>d</p><p></p><p>e</p>",
        "a\n\nb cd\n\ne",
    );
    assert_text(
        "<style>p{margin:0}</style><p>a<p>b<p>&nbsp;<p>c",
        "a\nb\n\nc",
    );
    assert_text("<pre>if a:\n    b  # c</pre>", "if a:\n    b  # c");
    assert_text(
        "<s>10 EUR</s> 8 EUR for 10<sup>2</sup>",
        "~~10 EUR~~ 8 EUR for 10^2",
    );
}

#[test]
fn lists_and_quotes() {
    assert_text(
        "<ol start=3><li>a<ul><li>b</ul><li><p>c</ol>",
        "3. a\n   * b\n4. c",
    );
    assert_text(
        "<ol>before<li>a</li>between<li>b</li></ol>",
        "before\n1. a\n   between\n2. b",
    );
    assert_text("<blockquote>a<br>b</blockquote>c", "> a\n> b\n\nc");
    assert_text(
        "<blockquote style='margin:0 0 0 40px;border:none'>mine</blockquote>",
        "mine",
    );
}

#[test]
fn links_are_whole_and_shown_once() {
    let long = format!("https://example.org/{}?a=1&b=2", "x".repeat(5000));
    assert_text(
        &format!("See <a href='{long}'>the <b>bill</b></a>."),
        &format!("See the bill <{long}>."),
    );
    assert_text(
        "<a href='https://example.org/'>example.org</a>",
        "example.org",
    );
    assert_text(
        "<a href='mailto:billing@example.org'>billing@example.org</a>",
        "billing@example.org",
    );
    assert_text(
        "<a href='https://example.net'>https://example.org</a>",
        "https://example.org <https://example.net>",
    );
    assert_text(
        "<a href='javascript:go()'>a</a> <a href=#top>b</a><a href='https://example.org'></a>",
        "a b",
    );
    assert_text(
        "<a href='https://example.org'><img alt=Shoes></a><br><a \
         href='https://example.org'>Buy</a>",
        "[image: Shoes] <https://example.org>\nBuy",
    );
}

#[test]
fn layout_tables_read_in_order() {
    let html = "<table><tr><td \
        width=20>&nbsp;<td><table><tr><td><h2>News</h2>One<td><h2>Sport</h2>Two</table><td \
        width=20><tr><td><img src=a><td>Footer</table>";
    assert_text(html, "News\n\nOne\n\nSport\n\nTwo\nFooter");
}

#[test]
fn data_tables_keep_their_columns() {
    let html = "Order<table><tr><th>Item<th>Count<th>Price<tr><td \
        rowspan=2><p>Pen<p>blue<td>2<td>3.00<tr><td>1<td>1.50<tr><td>Post<td><td>4.00<tr><td \
        colspan=2>Total<td>8.50</table>Thanks";
    assert_text(
        html,
        "Order\nItem | Count | Price\nPen blue | 2 | 3.00\n| 1 | 1.50\nPost | | 4.00\nTotal | | \
         8.50\nThanks",
    );
    assert_text(
        "<table><tr><td>Seat<td width=9><td>14C<tr><td>Gate<td width=9><td>B2</table>",
        "Seat | 14C\nGate | B2",
    );
}

#[test]
fn numbers_and_link_targets_are_a_browsers() {
    for (html, text) in [
        ("<ol><li value=7>a<li>b</ol>", "7. a\n8. b"),
        ("<ol start=' -1st'><li>a<li></li><li>b</ol>", "-1. a\n1. b"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol type=A start=27><li>a</ol>", "AA. a"),
        (
            "<ol style='list-style-type:lower-roman' start=4><li>a</ol>",
            "iv. a",
        ),
        ("<ol><li hidden>a<li>b</ol>", "1. b"),
        (
            "<base href='https://example.org/a/'><a href='../b c'>Go</a>",
            "Go <https://example.org/b%20c>",
        ),
        (
            "<a href=' HTTPS://exa\nmple.org\\b?c=1&amp;d'>Go</a>",
            "Go <https://example.org/b?c=1&d>",
        ),
        (
            "<a href='//example.org/b'>Go</a>",
            "Go <https://example.org/b>",
        ),
        ("<a href='java\tscript:run()'>Go</a>", "Go"),
    ] {
        assert_eq!(crate::read_one("", "text/html", html).text, text, "{html}");
    }
}
