use super::*;
use vestibule_sandbox::files::office;

fn word(body: &str, others: &[(&str, &str, &str)]) -> Document {
    read(office(
        ("document", &format!("<body>{body}</body>")),
        others,
    ))
    .unwrap()
}

#[test]
fn word_drops_hidden_runs_and_deleted_revisions() {
    let styles = "<style styleId='Base'><rPr><vanish/></rPr></style><style \
        styleId='Aside'><basedOn val='Base'/></style>";
    let body = "<p><r><rPr><rStyle val='Aside'/></rPr><t>HiddenByStyle</t></r>
        <r><rPr><rStyle val='Aside'/><vanish val='0'/></rPr><t>ShownAgain</t></r>
        <r><rPr><color val='FAFAFA'/></rPr><t>HiddenWhite</t></r><r><rPr><sz \
        val='2'/></rPr><t>HiddenTiny</t></r>
        <del><r><delText>HiddenDeleted</delText></r></del><moveFrom><r><t>HiddenMoved</t></r></moveFrom>
        <ins><r><t> ShownInserted</t></r></ins><r><instrText>HiddenField</instrText></r></p>
        <tbl><tr><tc><tcPr><shd fill='000044'/></tcPr><p><r><rPr><color \
        val='FFFFFF'/></rPr><t>ShownOnDark</t></r></p></tc></tr></tbl>";
    let document = word(body, &[("styles", "styles", styles)]);
    assert_only_shown(body, &document);
    assert_eq!(document.hidden, ["deleted revisions", "hidden text"]);
}

#[test]
fn word_keeps_headings_numbers_tables_and_notes() {
    let item = |level, words| {
        format!(
            "<p><pPr><numPr><ilvl val='{level}'/><numId \
             val='1'/></numPr></pPr><r><t>{words}</t></r></p>"
        )
    };
    let cell = |span, words| {
        format!("<tc><tcPr><gridSpan val='{span}'/></tcPr><p><r><t>{words}</t></r></p></tc>")
    };
    let body = [
        "<p><pPr><outlineLvl val='1'/></pPr><r><t>Terms &amp; fees</t><footnoteReference \
         id='7'/></r></p>"
            .to_owned(),
        item(0, "Rent"),
        item(1, "Monthly"),
        item(0, "Notice"),
        format!(
            "<tbl><tr>{}{}{}</tr><tr>{}{}</tr></tbl>",
            cell(1, "a"),
            cell(1, "b|c"),
            cell(1, "d"),
            cell(2, "Total"),
            cell(1, "9")
        ),
    ];
    let numbering = "<abstractNum abstractNumId='0'><lvl ilvl='0'><lvlText val='%1.'/></lvl>
        <lvl ilvl='1'><numFmt val='lowerRoman'/><lvlText val='%1(%2)'/></lvl></abstractNum><num \
        numId='1'><abstractNumId val='0'/></num>";
    let notes = "<footnote id='6'><p><r><t>Unused</t></r></p></footnote><footnote \
        id='7'><p><r><t>A note</t></r></p></footnote>";
    assert_eq!(
        word(
            &body.concat(),
            &[
                ("numbering", "numbering", numbering),
                ("footnotes", "footnotes", notes)
            ]
        )
        .text,
        "## Terms & fees[^1]\n\n1. Rent\n  1(i) Monthly\n2. Notice\n\n| a | b\\|c | d |\n| --- | \
         --- | --- |\n| Total |  | 9 |\n\n[^1]: A note"
    );
}

#[test]
fn excel_gives_cells_as_they_show_and_dates_in_one_form() {
    let styles = "<numFmts><numFmt numFmtId='170' \
        formatCode=';;;'/></numFmts><fonts><font/><font><color rgb='FFFFFFFF'/></font></fonts>
        <cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='10'/><xf numFmtId='170'/><xf \
        fontId='1'/><xf numFmtId='22'/></cellXfs>";
    let sheet = "<cols><col min='5' max='5' hidden='1'/></cols><sheetData>
        <row><c s='1'><v>46023</v></c><c s='2'><v>0.155</v></c><c s='5'><v>46023.5</v></c><c \
        r='E1' t='str'><v>HiddenColumn</v></c></row>
        <row hidden='1'><c t='str'><v>HiddenRow</v></c></row>
        <row><c s='3' t='str'><v>HiddenFormat</v></c><c s='4' t='str'><v>HiddenWhite</v></c><c \
        t='s'><v>0</v></c></row></sheetData>";
    let sheets = "<sheets><sheet name='ShownSheet' r:id='p0'/><sheet name='HiddenSheet' \
        state='veryHidden' r:id='p0'/></sheets>";
    let parts = [
        ("worksheet", "worksheet", sheet),
        ("styles", "styleSheet", styles),
        ("sharedStrings", "sst", "<si><r><t>ShownShared</t></r></si>"),
    ];
    let document = read(office(("workbook", sheets), &parts)).unwrap();
    assert_only_shown(sheets, &document);
    assert!(
        document.text.ends_with(
            "| 2026-01-01 | 15.50% | 2026-01-01 12:00 |\n| --- | --- | --- |\n|  |  | ShownShared |"
        ),
        "{}",
        document.text
    );
}

#[test]
fn powerpoint_drops_hidden_slides_and_shapes() {
    const WHITE: &str = "<rPr><solidFill><srgbClr val='FFFFFF'/></solidFill></rPr>";
    let shape = |hidden: u8, x: u32, fill: &str, settings: &str, words: &str| {
        format!(
            "<sp><nvSpPr><cNvPr hidden='{hidden}'/></nvSpPr><spPr><xfrm><off x='{x}' y='0'/><ext \
             cx='9' cy='9'/></xfrm>{fill}</spPr><txBody><p><r>{settings}<t>{words}</t></r></p></txBody></sp>"
        )
    };
    let slide = |shapes: &[String]| format!("<cSld><spTree>{}</spTree></cSld>", shapes.concat());
    let first = slide(&[
        shape(0, 0, "", "", "ShownPlain"),
        shape(1, 0, "", "", "HiddenShape"),
        shape(0, 500, "", "", "HiddenOffSlide"),
        shape(0, 20, "", WHITE, "HiddenWhite"),
        shape(0, 20, "", "<rPr sz='100'/>", "HiddenTiny"),
        shape(
            0,
            40,
            "<solidFill><srgbClr val='000044'/></solidFill>",
            "",
            "",
        ),
        shape(0, 40, "", WHITE, "ShownOverDark"),
    ]);
    let second = slide(&[shape(0, 0, "", "", "HiddenSlide")]);
    let main = "<sldIdLst><sldId id='1' r:id='p0'/><sldId id='2' r:id='p1'/></sldIdLst><sldSz \
        cx='100' cy='100'/>";
    assert_only_shown(
        &first,
        &read(office(
            ("presentation", main),
            &[("slide", "sld", &first), ("slide", "sld show='0'", &second)],
        ))
        .unwrap(),
    );
}

#[test]
fn a_part_that_is_nested_too_deeply_gives_its_beginning_and_says_so() {
    let document = word(
        &format!(
            "<p><r><t>The beginning</t></r></p>{}",
            "<sdt>".repeat(100_000)
        ),
        &[],
    );
    assert!(document.text == "The beginning" && document.problems[0].contains("not all of it"));
}

#[test]
fn word_keeps_symbols_ticks_and_powers() {
    let body = "<p><r><fldChar><ffData><checkBox><checked/></checkBox></ffData></fldChar>\
        <t>5</t><sym font='Symbol' char='F06D'/><t>g, 10</t></r>\
        <r><rPr><vertAlign val='superscript'/></rPr><t>6</t></r><r><t>;</t></r>\
        <oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath></p>";
    assert_eq!(word(body, &[]).text, "☒5μg, 10^6;(1)/(2)");
}

#[test]
fn excel_keeps_long_ids_and_east_asian_dates_and_drops_text_that_its_format_hides() {
    let styles = "<numFmts><numFmt numFmtId='170' formatCode='0;0;0;'/></numFmts>\
        <cellXfs><xf/><xf numFmtId='31'/><xf numFmtId='170'/></cellXfs>";
    let sheet = "<sheetData><row><c><v>202603010017</v></c><c s='1'><v>46023</v></c>\
        <c s='2'><v>7</v></c><c s='2' t='str'><v>Hidden</v></c></row></sheetData>";
    let sheets = "<sheets><sheet name='Ids' r:id='p0'/></sheets>";
    let parts = [
        ("worksheet", "worksheet", sheet),
        ("styles", "styleSheet", styles),
    ];
    let text = read(office(("workbook", sheets), &parts)).unwrap().text;
    assert!(
        text.contains("| 202603010017 | 2026-01-01 | 7 |\n"),
        "{text}"
    );
}

#[test]
fn a_slide_is_read_from_the_top_whatever_the_order_of_stacking() {
    let shape = |(y, words)| {
        format!(
            "<sp><spPr><xfrm><off x='0' y='{y}'/><ext cx='9' cy='9'/></xfrm></spPr>\
             <txBody><p><r><t>{words}</t></r></p></txBody></sp>"
        )
    };
    let shapes = [(40, "Third"), (0, "First"), (20, "Second")]
        .map(shape)
        .concat();
    let slide = format!("<cSld><spTree>{shapes}</spTree></cSld>");
    let main = "<sldIdLst><sldId id='1' r:id='p0'/></sldIdLst>";
    let deck = office(("presentation", main), &[("slide", "sld", &slide)]);
    assert_eq!(
        read(deck).unwrap().text,
        "## Slide 1\n\nFirst\n\nSecond\n\nThird"
    );
}
