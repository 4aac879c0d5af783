//! Small but real documents, for the fakes' samples and for tests.

use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const FORMATS: &str = "http://schemas.openxmlformats.org";

/// Draws a line of 11-point text at a place, in points from the bottom left of the page.
pub fn pdf_text(x: u32, y: u32, text: &str) -> String {
    format!("BT /F 11 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// A PDF whose A4 pages draw these content streams. `/F` is Helvetica, `/Clear` paints nothing, and
/// `/Picture` is a grey image.
pub fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    let stream = |entries: &str, content: &str| {
        format!(
            "<< {entries} /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        )
    };
    let kids: Vec<_> = (0..pages.len())
        .map(|page| format!("{} 0 R", 4 + 2 * page))
        .collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Count {} /Kids [{}] /MediaBox [0 0 595 842] /Resources << /Font << \
             /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> \
             >> /ExtGState << /Clear << /ca 0 >> >> /XObject << /Picture 3 0 R >> >> >>",
            pages.len(),
            kids.join(" ")
        ),
        stream(
            "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8",
            "z",
        ),
    ];
    for page in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(stream("", page.as_ref()));
    }
    let (mut file, mut places) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<< /Size {size} /Root 1 \
        0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
    .into()
}

/// One page with these rows, in columns 150 points apart.
pub fn pdf_table(rows: &[&[&str]]) -> Vec<u8> {
    let cells = rows.iter().zip(0..).flat_map(|(row, line)| {
        row.iter()
            .zip(0..)
            .map(move |(cell, column)| pdf_text(60 + 150 * column, 780 - 18 * line, cell))
    });
    pdf(&[cells.collect::<String>()])
}

pub fn zip(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in parts {
        archive
            .start_file(path.as_ref(), SimpleFileOptions::default())
            .expect("a new name");
        archive
            .write_all(content.as_ref())
            .expect("writing to memory");
    }
    archive.finish().expect("writing to memory").into_inner()
}

/// An Office file. The main part is given as the name of its root element and that one's content;
/// each other part as its relationship's kind, and the same two. Their ids are `p0`, `p1` and so
/// on.
pub fn office((root, content): (&str, &str), others: &[(&str, &str, &str)]) -> Vec<u8> {
    let (folder, language, kind) = match root {
        "document" => ("word", "wordprocessingml", "document"),
        "workbook" => ("xl", "spreadsheetml", "sheet"),
        _ => ("ppt", "presentationml", "presentation"),
    };
    let xml = |root: &str, content: &str| {
        let main = format!("{FORMATS}/{language}/2006/main");
        format!(
            "<{root} xmlns='{main}' xmlns:w='{main}' xmlns:a='{FORMATS}/drawingml/2006/main' \
             xmlns:r='{RELATIONSHIPS}'>{content}</{}>",
            root.split(' ').next().unwrap_or_default()
        )
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id='{id}' Type='{RELATIONSHIPS}/{kind}' Target='{target}'/>")
    };
    let links = |links: String| {
        format!(
            "<Relationships xmlns='{FORMATS}/package/2006/relationships'>{links}</Relationships>"
        )
    };
    let typed = |path: &str, kind: &str| {
        format!(
            "<Override PartName='/{path}' \
             ContentType='application/vnd.openxmlformats-officedocument.{language}.{kind}+xml'/>"
        )
    };

    let main = format!("{folder}/{root}.xml");
    let (mut types, mut listed) = (typed(&main, &format!("{kind}.main")), String::new());
    let mut parts = vec![
        (
            "_rels/.rels".to_owned(),
            links(link("main", "officeDocument", &main)),
        ),
        (main, xml(root, content)),
    ];
    for (index, (kind, root, content)) in others.iter().enumerate() {
        let name = format!("{kind}{index}.xml");
        types += &typed(&format!("{folder}/{name}"), kind);
        listed += &link(&format!("p{index}"), kind, &name);
        parts.push((format!("{folder}/{name}"), xml(root, content)));
    }
    parts.push((format!("{folder}/_rels/{root}.xml.rels"), links(listed)));
    let usual = "<Default Extension='rels' \
        ContentType='application/vnd.openxmlformats-package.relationships+xml'/>";
    parts.push((
        "[Content_Types].xml".to_owned(),
        format!("<Types xmlns='{FORMATS}/package/2006/content-types'>{usual}{types}</Types>"),
    ));
    zip(&parts)
}

/// Each line is a paragraph.
pub fn docx(text: &str) -> Vec<u8> {
    let paragraphs = text
        .lines()
        .map(|line| format!("<p><r><t>{}</t></r></p>", html_escape::encode_text(line)));
    office(
        (
            "document",
            &format!("<body>{}</body>", paragraphs.collect::<String>()),
        ),
        &[],
    )
}

/// Each sheet's name, and its rows as lines with commas between the cells.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => format!("<c><v>{cell}</v></c>"),
        Err(_) => format!(
            "<c t='inlineStr'><is><t>{}</t></is></c>",
            html_escape::encode_text(cell)
        ),
    };
    let row = |row: &str| {
        format!(
            "<row>{}</row>",
            row.split(',').map(cell).collect::<String>()
        )
    };
    let data: Vec<_> = sheets
        .iter()
        .map(|(_, rows)| {
            format!(
                "<sheetData>{}</sheetData>",
                rows.lines().map(row).collect::<String>()
            )
        })
        .collect();
    let names = sheets.iter().enumerate().map(|(index, (name, _))| {
        format!(
            "<sheet name='{name}' sheetId='{}' r:id='p{index}'/>",
            index + 1
        )
    });
    office(
        (
            "workbook",
            &format!("<sheets>{}</sheets>", names.collect::<String>()),
        ),
        &data
            .iter()
            .map(|data| ("worksheet", "worksheet", data.as_str()))
            .collect::<Vec<_>>(),
    )
}

/// Each line is a slide.
pub fn pptx(text: &str) -> Vec<u8> {
    let slide = |line| {
        format!(
            "<cSld><spTree><sp><txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp></spTree></cSld>",
            html_escape::encode_text(line)
        )
    };
    let slides: Vec<_> = text.lines().map(slide).collect();
    let ids =
        (0..slides.len()).map(|index| format!("<sldId id='{}' r:id='p{index}'/>", 256 + index));
    office(
        (
            "presentation",
            &format!("<sldIdLst>{}</sldIdLst>", ids.collect::<String>()),
        ),
        &slides
            .iter()
            .map(|slide| ("slide", "sld", slide.as_str()))
            .collect::<Vec<_>>(),
    )
}
