use super::*;
use vestibule_sandbox::files::zip;

fn file(styles: &str, body: &str) -> Vec<u8> {
    zip(&[(
        "content.xml",
        format!(
            "<document-content><automatic-styles>{styles}</automatic-styles><body>{body}</body></document-content>"
        ),
    )])
}

#[test]
fn a_text_drops_what_is_hidden_or_deleted() {
    let styles = "<style name='Off'><text-properties display='none'/></style><style \
        name='White'><text-properties color='#ffffff'/></style>
        <style name='Dark'><paragraph-properties background-color='#000044'/></style>";
    let body = "<text><tracked-changes><deletion><p>HiddenDeleted</p></deletion></tracked-changes>
        <h outline-level='2'>ShownHeading</h><p>ShownPlain <span \
        style-name='Off'>HiddenOff</span><span style-name='White'>HiddenWhite</span></p>
        <p style-name='Dark'><span style-name='White'>ShownOnDark</span></p><section \
        display='none'><p>HiddenSection</p></section></text>";
    assert_only_shown(body, &read(file(styles, body)).unwrap());
}

#[test]
fn a_sheet_repeats_its_cells_but_not_its_empty_rest() {
    let body = "<spreadsheet><table name='Days'><table-column \
        number-columns-repeated='3'/><table-column visibility='collapse'/>
        <table-row><table-cell date-value='2027-03-04'><p>4/3/27</p></table-cell><table-cell \
        number-columns-repeated='2'><p>x</p></table-cell><table-cell><p>Hidden</p></table-cell></table-row>
        <table-row visibility='filter'><table-cell><p>Hidden</p></table-cell></table-row>
        <table-row number-rows-repeated='1048000'><table-cell \
        number-columns-repeated='16384'/></table-row></table></spreadsheet>";
    assert_eq!(
        read(file("", body)).unwrap().text,
        "## Sheet: Days\n\n| 2027-03-04 | x | x |\n| --- | --- | --- |"
    );
}

#[test]
fn a_locked_file_says_so() {
    let manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>";
    assert_eq!(
        read(zip(&[
            ("content.xml", "sealed"),
            ("META-INF/manifest.xml", manifest)
        ])),
        Err(Unreadable::Locked)
    );
}
