use super::*;
use vestibule_sandbox::files::{pdf, pdf_table, pdf_text};

const PICTURE: &str = "q 595 0 0 842 0 0 cm /Picture Do Q\n";

#[test]
fn only_what_shows_is_given() {
    let lines = [
        ("", "ShownPlain", ""),
        ("1 g", "HiddenWhite", ""),
        ("0 0 0.3 rg 0 Y 595 20 re f 1 g", "ShownOnDark", ""),
        ("0 0 0.3 rg 0 Y 595 20 re f", "HiddenOnItsOwnColour", ""),
        ("3 Tr", "HiddenUnpainted", ""),
        ("/Clear gs", "HiddenClear", ""),
        ("0.1 0 0 0.1 0 0 cm", "HiddenTiny", ""),
        ("1 0 0 1 900 0 cm", "HiddenOffPage", ""),
        ("0 0 9 9 re W n", "HiddenClipped", ""),
        ("", "HiddenCovered", "0 Y 595 20 re f"),
        ("", "ShownFramed", "0 Y 595 20 re S"),
    ];
    let draw = |((before, word, after), line): (&(&str, &str, &str), u32)| {
        let y = 780 - 40 * line;
        format!("q {before} {} {after} Q\n", pdf_text(60, y + 5, word))
            .replace(" Y ", &format!(" {y} "))
    };
    let page: String = lines.iter().zip(0..).map(draw).collect();
    assert_only_shown(&page, &read(pdf(&[&page])).unwrap());
}

#[test]
fn a_scans_recognised_text_is_kept_and_a_page_without_any_is_named() {
    let recognised = format!("{PICTURE}3 Tr {}", pdf_text(60, 700, "Recognised words"));
    let document = read(pdf(&[&recognised, PICTURE])).unwrap();
    assert_eq!(
        document.text,
        "## Page 1\n\nRecognised words\n\n## Page 2\n\n[This page is a picture or a scan, with no \
         text.]"
    );
    assert!(document.problems[0].contains("recognised"));
    assert_eq!(read(pdf(&[PICTURE])), Err(Unreadable::OnlyPictures));

    let letterhead = format!(
        "{PICTURE}{}3 Tr {}",
        pdf_text(60, 700, "ShownOnLetterhead"),
        pdf_text(60, 600, "Hidden")
    );
    assert_only_shown(&letterhead, &read(pdf(&[&letterhead])).unwrap());
}

#[test]
fn columns_are_read_one_after_the_other() {
    let column = |x, name: &'static str| {
        (0..5).map(move |line| {
            pdf_text(
                x,
                700 - 14 * line,
                &format!("{name} {line} of some running text here"),
            )
        })
    };
    let page: String = column(320, "Right").chain(column(60, "Left")).collect();
    let text = read(pdf(&[pdf_text(
        200,
        760,
        "A title that spans both of the columns",
    ) + &page]))
    .unwrap()
    .text;
    let firsts: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .skip(1)
        .collect();
    assert_eq!(firsts, [&["A"][..], &["Left"; 5], &["Right"; 5]].concat());
}

#[test]
fn a_tables_cells_stay_in_their_rows_and_columns_in_whatever_order_they_are_drawn() {
    let statement = pdf_table(&[
        &["Day", "Out", "In"],
        &["Monday", "", "20.00"],
        &["Friday", "5.00", ""],
    ]);
    assert!(
        read(statement)
            .unwrap()
            .text
            .ends_with("| Monday |  | 20.00 |\n| Friday | 5.00 |  |")
    );
    let labels_first = [
        (60, 700, "Net"),
        (60, 680, "Total"),
        (400, 700, "10.00"),
        (400, 680, "12.00"),
    ];
    let page: String = labels_first
        .iter()
        .map(|(x, y, text)| pdf_text(*x, *y, text))
        .collect();
    assert!(
        read(pdf(&[page]))
            .unwrap()
            .text
            .ends_with("| Total | 12.00 |")
    );
}

#[test]
fn a_filled_form_gives_what_a_viewer_would_draw_in_its_fields() {
    let field = |entries| format!("<< /Subtype /Widget /Rect [0 0 9 9] /AP << >> {entries} >>");
    let fields = [
        "/T (Name) /V (Studio)",
        "/T (Paid) /AS /Yes",
        "/T (Late) /AS /Off",
    ]
    .map(field);
    // The reader mends the table of places, which this makes wrong.
    let form = |catalog: &str| {
        String::from_utf8(pdf(&[pdf_text(60, 700, "Order")]))
            .unwrap()
            .replace("/Type /Catalog", &format!("/Type /Catalog {catalog}"))
            .replace(
                "/Contents",
                &format!("/Annots [{}] /Contents", fields.join(" ")),
            )
    };
    let text = |catalog| read(form(catalog).into_bytes()).unwrap().text;
    assert_eq!(
        text("/AcroForm << /NeedAppearances true >>"),
        "## Page 1\n\nOrder\n\n[Field Name: Studio]\n[Field Paid: ticked (Yes)]"
    );
    assert!(!text("").contains("Studio"));
}

#[test]
fn a_statements_columns_outlast_details_that_wrap() {
    let statement = pdf_table(&[
        &["Details", "Out", "In", "Balance"],
        &["Card", "40", "", "960"],
        &["Print Shop"],
        &["Transfer", "", "500", "1460"],
    ]);
    let text = read(statement).unwrap().text;
    assert!(
        text.ends_with("| Print Shop |  |  |  |\n| Transfer |  | 500 | 1460 |"),
        "{text}"
    );
}

#[test]
fn a_word_loses_the_hyphen_at_which_it_is_broken_and_an_address_keeps_it() {
    let lines = ["Please re-", "ply to front-", "desk@example.com"]
        .iter()
        .zip(0..);
    let page: String = lines
        .map(|(words, line)| pdf_text(60, 700 - 14 * line, words))
        .collect();
    assert_eq!(
        read(pdf(&[page])).unwrap().text,
        "## Page 1\n\nPlease reply to front-desk@example.com"
    );
}

#[test]
fn a_stamp_does_not_pass_for_a_scans_text_and_a_thick_line_is_a_background() {
    let stamped = format!("{PICTURE}{}", pdf_text(60, 20, "Scanned with an app"));
    assert!(read(pdf(&[stamped])).unwrap().problems[0].contains("scans"));
    let band = format!(
        "24 w 0 704 m 595 704 l S 1 g {}",
        pdf_text(60, 700, "Total due")
    );
    assert!(read(pdf(&[band])).unwrap().text.ends_with("Total due"));
}
