//! Takes down what a page draws, to tell which of its letters show.

use crate::sight::{Backdrop, Color, Ink, LEAST_OPACITY};
use crate::text::Text;
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::kurbo::{BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};

/// Glyphs are drawn in thousandths of their size.
const EM: f64 = 1000.0;
/// The page is cut into this many squares each way, so that a letter meets only the paint near it.
const GRID: usize = 32;
/// A page that a picture fills has at most this many letters of a stamp or a page number.
const STAMP_LETTERS: usize = 80;
/// In points. A line this thick is a band that text can stand on.
const BAND: f64 = 6.0;

/// In points, from the top left of the page as it is shown.
pub struct Letter {
    pub text: BfString,
    pub origin: Point,
    /// Along the line, with the length of the font's size.
    pub direction: Vec2,
    pub width: f64,
}

impl Letter {
    pub fn is_unknown(&self) -> bool {
        matches!(self.text, BfString::Char(char::REPLACEMENT_CHARACTER))
    }

    pub fn is_space(&self) -> bool {
        matches!(self.text, BfString::Char(letter) if letter.is_whitespace())
    }
}

struct Drawn {
    letter: Letter,
    middle: Point,
    ink: Ink,
    /// It only marks where words are, as a scan's recognised text does.
    is_unpainted: bool,
    paints_before: usize,
}

struct Painted {
    area: Rect,
    color: Backdrop,
    /// Nothing shows through it, anywhere in its area.
    is_solid: bool,
    is_picture: bool,
}

pub struct Canvas {
    page: Rect,
    /// Each within the one before, with whether it is just that rectangle.
    clips: Vec<(Rect, bool)>,
    /// Each group's opacity, with that of the groups around it, and whether it paints plainly.
    groups: Vec<(f64, bool)>,
    letters: Vec<Drawn>,
    paints: Vec<Painted>,
    grid: Vec<Vec<usize>>,
}

impl Canvas {
    pub fn new(page: Rect) -> Self {
        Self {
            page,
            clips: Vec::new(),
            groups: Vec::new(),
            letters: Vec::new(),
            paints: Vec::new(),
            grid: vec![Vec::new(); GRID * GRID],
        }
    }

    pub fn into_visible(mut self, text: &mut Text) -> Vec<Letter> {
        let letters = std::mem::take(&mut self.letters);
        // A page with text of its own is no scan, whatever pictures it has.
        let is_scan = letters.iter().filter(|drawn| drawn.is_unpainted).count() * 2 > letters.len();
        let has_pictures = self.paints.iter().any(|paint| paint.is_picture);
        text.has_pictures |= has_pictures;
        let (mut visible, mut is_recognised) = (Vec::new(), false);
        for drawn in letters {
            let (column, row) = self.square(drawn.middle);
            let here = self.grid[row * GRID + column]
                .iter()
                .map(|index| (*index, &self.paints[*index]));
            let mut here = here.filter(|(_, paint)| paint.area.contains(drawn.middle));
            let is_hidden = if drawn.is_unpainted {
                !(is_scan && here.any(|(_, paint)| paint.is_picture))
            } else {
                let behind = here
                    .clone()
                    .rfind(|(index, _)| *index < drawn.paints_before);
                let is_covered =
                    here.any(|(index, paint)| index >= drawn.paints_before && paint.is_solid);
                is_covered
                    || drawn
                        .ink
                        .is_hidden_on(behind.map_or(Some(Color::WHITE), |(_, paint)| paint.color))
            };
            if !text.hide_if(is_hidden && !drawn.letter.is_space(), "hidden text") {
                is_recognised |= drawn.is_unpainted && !is_hidden;
                visible.push(drawn.letter);
            }
        }
        text.report_unless(
            !is_recognised,
            "The text of scanned pages is what a program \
            recognised. It may differ from what the pages show.",
        );
        if has_pictures && visible.iter().all(Letter::is_space) {
            text.signpost("[This page is a picture or a scan, with no text.]");
        } else if !is_recognised && visible.len() <= STAMP_LETTERS && self.is_filled_by_picture() {
            text.signpost("[This page is mostly a picture or a scan, whose words cannot be read.]");
            text.report("Some pages are pictures or scans. Only what is stamped on them was read.");
        }
        visible
    }

    fn is_filled_by_picture(&self) -> bool {
        self.paints
            .iter()
            .any(|it| it.is_picture && it.area.area() > 0.7 * self.page.area())
    }

    fn square(&self, point: Point) -> (usize, usize) {
        let along =
            |place: f64, length: f64| ((place / length * GRID as f64) as usize).min(GRID - 1);
        (
            along(point.x, self.page.width()),
            along(point.y, self.page.height()),
        )
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.page, true))
    }

    fn group(&self) -> (f64, bool) {
        self.groups.last().copied().unwrap_or((1.0, true))
    }

    /// The colour, and how opaque it is.
    fn color(&self, paint: &Paint) -> (Option<Color>, f64) {
        let Paint::Color(color) = paint else {
            return (None, self.group().0);
        };
        let [red, green, blue, opacity] = color.to_rgba().components().map(f64::from);
        (Some(Color([red, green, blue])), opacity * self.group().0)
    }

    fn paint(&mut self, mut painted: Painted) {
        painted.area = painted.area.intersect(self.clip().0);
        // A rule is behind no letter.
        if painted.area.size().min_side() < 2.0 {
            return;
        }
        let ((left, top), (right, bottom)) = (
            self.square(painted.area.origin()),
            self.square((painted.area.x1, painted.area.y1).into()),
        );
        for row in top..=bottom {
            (left..=right)
                .for_each(|column| self.grid[row * GRID + column].push(self.paints.len()));
        }
        self.paints.push(painted);
    }
}

fn is_rectangle(path: &BezPath, bounds: Rect) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= bounds.area() * 0.99
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let (color, opacity) = self.color(&props.paint);
        for glyph in run.glyphs() {
            let [along_x, along_y, up_x, up_y, x, y] =
                (props.transform * glyph.transform()).as_coeffs();
            let (mut along, up, origin) = (
                Vec2::new(along_x, along_y),
                Vec2::new(up_x, up_y),
                Point::new(x, y),
            );
            let (advance, is_own_drawing) = match &**glyph {
                Glyph::Outline(outline) => (outline.advance_width(), false),
                Glyph::Type3(drawing) => (drawing.advance_width(), true),
            };
            let mut width = along.length() * advance.map_or(EM / 2.0, f64::from);
            // A font of drawings need not fill its em, or keep within it.
            let size = if is_own_drawing && up.length() * EM < width / 2.0 {
                width * 2.0
            } else {
                up.length() * EM
            };
            let middle = origin + along.normalize() * width / 2.0 + up.normalize() * size * 0.3;
            if run.writing_mode() == WritingMode::Vertical {
                (along, width) = (-up, size);
            }
            let is_squeezed = along.length() < up.length() * 0.1;
            let is_outside = !self.clip().0.inflate(1.0, 1.0).contains(middle);
            let text = glyph
                .as_unicode()
                .unwrap_or(BfString::Char(char::REPLACEMENT_CHARACTER));
            self.letters.push(Drawn {
                letter: Letter {
                    text,
                    origin,
                    direction: along.normalize() * size,
                    width,
                },
                middle,
                ink: Ink {
                    color,
                    points: Some(size),
                    is_off: opacity < LEAST_OPACITY || is_outside || is_squeezed,
                },
                is_unpainted: !is_outside
                    && (matches!(mode, DrawMode::Invisible) || opacity == 0.0),
                paints_before: self.paints.len(),
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (color, opacity) = self.color(&props.paint);
        if let DrawMode::Stroke(stroke) = mode
            && path.elements().len() == 2
            && opacity >= LEAST_OPACITY
        {
            let width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
            if width >= BAND {
                let area = (props.transform * path)
                    .bounding_box()
                    .inflate(width / 2.0, width / 2.0);
                self.paint(Painted {
                    area,
                    color: None,
                    is_solid: false,
                    is_picture: false,
                });
            }
        }
        if matches!(mode, DrawMode::Stroke(_) | DrawMode::Invisible) || opacity < LEAST_OPACITY {
            return;
        }
        let path = props.transform * path;
        let area = path.bounding_box();
        let is_plain = props.soft_mask.is_none()
            && props.blend_mode == BlendMode::Normal
            && self.group().1
            && self.clip().1;
        let is_solid = color.is_some() && opacity >= 1.0 && is_plain && is_rectangle(&path, area);
        self.paint(Painted {
            area,
            color: color.filter(|_| is_solid),
            is_solid,
            is_picture: false,
        });
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let area = props.transform.transform_rect_bbox(Rect::new(
            0.0,
            0.0,
            image.width().into(),
            image.height().into(),
        ));
        self.paint(Painted {
            area,
            color: None,
            is_solid: false,
            is_picture: true,
        });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let ((outer, is_plain), bounds) = (self.clip(), clip.path.bounding_box());
        self.clips.push((
            outer.intersect(bounds),
            is_plain && is_rectangle(&clip.path, bounds),
        ));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        let (outer, is_plain) = self.group();
        self.groups.push((
            outer * f64::from(opacity),
            is_plain && mask.is_none() && blend == BlendMode::Normal,
        ));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
