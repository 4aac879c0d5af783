//! An element's computed style, and whether text shows in it.

use scraper::node::Element;

use super::boxes::{Geometry, is_far};
use super::color::Rgba;
use super::css::Declaration;
use super::display::{Display, default_display, display, is_never_drawn};
use super::lists::Numbering;
use super::value::{DEFAULT_FONT_SIZE, SCREEN_WIDTH, Value};

/// Pixels below which neither a letter nor a box can be read.
pub(super) const MIN_SIZE: f32 = 4.0;
const MIN_OPACITY: f32 = 0.1;
/// Of 1, in the channel that differs most: `#eee` on white is hidden, `#e0e0e0` is not.
const MIN_CONTRAST: f32 = 0.075;

const PROPERTIES: &str = "display visibility opacity filter font font-size color text-fill-color \
    background background-color background-image background-clip text-indent white-space \
    text-decoration text-decoration-line list-style list-style-type";

pub(super) fn bears_on_text(property: &str) -> bool {
    PROPERTIES
        .split(' ')
        .chain(Geometry::PROPERTIES.split(' '))
        .any(|known| known == property)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spaces {
    Collapsed,
    LinesKept,
    Kept,
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub display: Display,
    pub spaces: Spaces,
    pub numbering: Numbering,
    pub is_struck: bool,
    pub has_no_gap_below: bool,
    pub has_width: bool,
    /// This box or one around it is hidden. Nothing inside can undo that.
    is_gone: bool,
    is_tiny: bool,
    is_visible: bool,
    is_indented_away: bool,
    opacity: f32,
    font_size: f32,
    color: Rgba,
    fill: Option<Rgba>,
    /// `None` when an image is behind the text.
    backdrop: Option<Rgba>,
    /// The background is painted into the letters.
    is_stencil: bool,
}

/// What is not inherited.
struct Own {
    geometry: Geometry,
    opacity: f32,
    filter_opacity: f32,
    /// `None` for `currentcolor`.
    background: Option<Rgba>,
    image: Image,
    clips_to_text: bool,
}

enum Image {
    None,
    /// A gradient of one colour.
    Flat(Rgba),
    Picture,
}

impl Style {
    pub const PAGE: Self = Self {
        display: Display::Block,
        spaces: Spaces::Collapsed,
        numbering: Numbering::Bullet,
        is_struck: false,
        has_no_gap_below: false,
        has_width: false,
        is_gone: false,
        is_tiny: false,
        is_visible: true,
        is_indented_away: false,
        opacity: 1.0,
        font_size: DEFAULT_FONT_SIZE,
        color: Rgba::BLACK,
        fill: None,
        backdrop: Some(Rgba::WHITE),
        is_stencil: false,
    };

    pub fn shows_image(&self) -> bool {
        self.shows_box() && !self.is_tiny
    }

    pub fn shows_box(&self) -> bool {
        !self.is_gone && self.is_visible && self.opacity >= MIN_OPACITY
    }

    pub fn takes_room(&self) -> bool {
        !self.is_gone
    }

    pub fn shows_text(&self) -> bool {
        let ink = self.fill.unwrap_or(self.color);
        let ink = Rgba {
            alpha: ink.alpha * self.opacity,
            ..ink
        };
        let stands_out = ink.alpha >= MIN_OPACITY
            && self
                .backdrop
                .is_none_or(|backdrop| ink.over(backdrop).distance(backdrop) >= MIN_CONTRAST);
        self.shows_box()
            && self.font_size >= MIN_SIZE
            && !self.is_indented_away
            && (stands_out || self.is_stencil)
    }

    /// `declarations` come weakest first.
    pub fn of(element: &Element, parent: &Self, declarations: &[&Declaration]) -> Self {
        let (mut style, mut own) = parent.defaults_for(element);
        // Other lengths depend on the font size.
        for declaration in declarations
            .iter()
            .filter(|declaration| declaration.name.starts_with("font"))
        {
            let size = font_size(&declaration.name, &declaration.values, parent.font_size);
            style.font_size = size.unwrap_or(style.font_size);
        }
        for declaration in declarations
            .iter()
            .filter(|declaration| !declaration.name.starts_with("font"))
        {
            style.apply(&mut own, parent, &declaration.name, &declaration.values);
        }
        if style.display == Display::Inline {
            if own.geometry.leaves_the_line() {
                style.display = Display::Block;
            } else {
                style.is_indented_away = parent.is_indented_away;
            }
        }
        style.is_gone |= style.display == Display::None
            || is_never_drawn(element)
            || own.geometry.hides(style.display);
        style.is_tiny = own.geometry.is_tiny(0) || own.geometry.is_tiny(1);
        style.has_width = own.geometry.size[0].is_some() || element.attr("width").is_some();
        style.has_no_gap_below = own.geometry.has_no_gap_below();
        style.opacity *= own.opacity.clamp(0.0, 1.0) * own.filter_opacity.clamp(0.0, 1.0);
        let paint = |color: Rgba, behind: Option<Rgba>| {
            if color.alpha >= 1.0 {
                Some(color)
            } else {
                behind.map(|behind| color.over(behind))
            }
        };
        let painted = paint(own.background.unwrap_or(style.color), parent.backdrop);
        let painted = match own.image {
            Image::None => painted,
            Image::Flat(color) => paint(color, painted),
            Image::Picture => None,
        };
        if own.clips_to_text {
            style.is_stencil = painted.is_none() || painted != parent.backdrop;
        } else {
            style.backdrop = painted;
        }
        style
    }

    /// What a child has from this style, its tag and its attributes.
    fn defaults_for(&self, element: &Element) -> (Self, Own) {
        let tag = element.name();
        let numbering = Numbering::of(element).unwrap_or(self.numbering);
        let mut style = Self {
            display: default_display(element),
            numbering,
            ..*self
        };
        let color = |name| element.attr(name).and_then(Rgba::from_attribute);
        match tag {
            "a" if element.attr("href").is_some() => style.color = Rgba::LINK,
            "body" => style.color = color("text").unwrap_or(style.color),
            "font" => {
                style.color = color("color").unwrap_or(style.color);
                if element
                    .attr("size")
                    .is_some_and(|size| size.trim().parse::<i32>().is_ok())
                {
                    style.font_size = DEFAULT_FONT_SIZE;
                }
            }
            "pre" | "xmp" | "listing" | "plaintext" | "textarea" => style.spaces = Spaces::Kept,
            "s" | "strike" | "del" => style.is_struck = true,
            "small" | "sub" | "sup" => style.font_size /= 1.2,
            _ => {}
        }
        let takes_background = matches!(
            tag,
            "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th"
        );
        let has_picture = takes_background
            && element
                .attr("background")
                .is_some_and(|url| !url.is_empty());
        let mut own = Own {
            geometry: Geometry::default(),
            opacity: 1.0,
            filter_opacity: 1.0,
            background: color("bgcolor")
                .filter(|_| takes_background)
                .or(Some(Rgba::TRANSPARENT)),
            image: if has_picture {
                Image::Picture
            } else {
                Image::None
            },
            clips_to_text: false,
        };
        if tag == "img" {
            own.geometry.size = ["width", "height"].map(|name| {
                element
                    .attr(name)?
                    .trim()
                    .trim_end_matches("px")
                    .parse()
                    .ok()
            });
        }
        (style, own)
    }

    /// `None` when the value is not valid, and so changes nothing.
    fn apply(&mut self, own: &mut Own, parent: &Self, name: &str, values: &[Value]) -> Option<()> {
        let first = values.first()?;
        let only = Some(first).filter(|_| values.len() == 1);
        let inherits = first.is("inherit") || first.is("unset");
        match name {
            "display" if first.is("inherit") => self.display = parent.display,
            "display" => {
                self.display = values
                    .iter()
                    .map(display)
                    .reduce(|first, next| next.and(first))??
            }
            "visibility" => {
                self.is_visible = match only?.word()? {
                    "visible" | "initial" => true,
                    "hidden" | "collapse" => false,
                    _ => inherits.then_some(parent.is_visible)?,
                };
            }
            "opacity" => own.opacity = only?.amount()?,
            "filter" => {
                let amounts = values.iter().filter_map(|value| match value {
                    Value::Function(name, amount) if name == "opacity" => amount.first()?.amount(),
                    _ => None,
                });
                own.filter_opacity = amounts.product();
            }
            "color" if inherits || first.is("currentcolor") => self.color = parent.color,
            "color" if first.is("initial") => self.color = Rgba::BLACK,
            "color" => self.color = color(only?)?,
            "text-fill-color" => self.fill = color(first),
            "background" | "background-color" | "background-image" => {
                own.set_background(name, values)?
            }
            "background-clip" => own.clips_to_text = first.is("text"),
            "text-indent" => {
                let is_whole_width = matches!(first, Value::Fraction(part) if *part >= 1.0);
                self.is_indented_away =
                    is_whole_width || is_far(first.pixels(self.font_size, SCREEN_WIDTH)?);
            }
            "white-space" => {
                self.spaces = match first.word()? {
                    "pre" | "pre-wrap" | "break-spaces" => Spaces::Kept,
                    "pre-line" => Spaces::LinesKept,
                    "normal" | "nowrap" => Spaces::Collapsed,
                    _ => return None,
                };
            }
            "text-decoration" | "text-decoration-line" => {
                self.is_struck =
                    parent.is_struck || values.iter().any(|value| value.is("line-through"));
            }
            "list-style" | "list-style-type" => {
                self.numbering = values
                    .iter()
                    .find_map(|value| Numbering::from_css(value.word()?))?;
            }
            _ => own.geometry.apply(name, values, self.font_size)?,
        }
        Some(())
    }
}

impl Own {
    fn set_background(&mut self, name: &str, values: &[Value]) -> Option<()> {
        let image = values.iter().find_map(|value| match value {
            Value::Function(name, stops) if name.ends_with("gradient") => {
                let mut colors = stops.iter().filter_map(color);
                let flat = colors
                    .next()
                    .filter(|first| colors.all(|other| other == *first));
                Some(flat.map_or(Image::Picture, Image::Flat))
            }
            Value::Function(name, _) if name == "url" || name.ends_with("image-set") => {
                Some(Image::Picture)
            }
            _ => None,
        });
        let is_current = values.iter().any(|value| value.is("currentcolor"));
        let given = values.iter().find_map(color);
        let resets = values
            .iter()
            .any(|value| matches!(value.word(), Some("none" | "initial" | "inherit" | "unset")));
        if image.is_none() && given.is_none() && !is_current && !resets {
            return None;
        }
        if name != "background-image" {
            self.background = (!is_current).then(|| given.unwrap_or(Rgba::TRANSPARENT));
        }
        if name != "background-color" || image.is_some() {
            self.image = image.unwrap_or(Image::None);
        }
        Some(())
    }
}

fn color(value: &Value) -> Option<Rgba> {
    if let Value::Color(color) = value {
        Some(*color)
    } else {
        None
    }
}

fn font_size(property: &str, values: &[Value], inherited: f32) -> Option<f32> {
    let size = |value: &Value| match value.word() {
        Some("inherit" | "unset") => Some(inherited),
        Some("smaller") => Some(inherited / 1.2),
        Some("larger") => Some(inherited * 1.2),
        Some(word) => ["small", "medium", "large", "initial"]
            .iter()
            .any(|end| word.ends_with(end))
            .then_some(DEFAULT_FONT_SIZE),
        None => value
            .pixels(inherited, inherited)
            .filter(|size| *size >= 0.0),
    };
    match (property, values) {
        ("font-size", [only]) => size(only),
        ("font", [only]) if only.word().is_some() => size(only),
        // In the shorthand a bare number is the weight, and a family must follow the size.
        ("font", [before_family @ .., _]) => before_family
            .iter()
            .filter(|value| !matches!(value, Value::Number(weight) if *weight > 0.0))
            .find_map(size),
        _ => None,
    }
}
