//! Style sheets and `style` attributes, cut down to the declarations that bear on what shows.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, BasicParseErrorKind, CowRcStr, DeclarationParser, ParseError, ParseErrorKind,
    Parser, ParserState, QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
    Token,
};

use super::media;
use super::style::bears_on_text;
use super::value::{Value, values};
use crate::limits::{MAX_CSS_DEPTH, MAX_SELECTORS};
use crate::notes::{Notes, Problem};

type Parsed<T> = Result<T, ParseError<()>>;

pub(super) struct Declaration {
    pub name: String,
    pub values: Vec<Value>,
    pub important: bool,
    /// Its length in the source, which is what applying it costs.
    pub bytes: usize,
}

/// One selector of a rule.
pub(super) struct Rule<'i> {
    pub selector: &'i str,
    pub declarations: Rc<[Declaration]>,
}

pub(super) fn declarations(style: &str, notes: &mut Notes) -> Vec<Declaration> {
    block(&mut parser(style), notes)
}

/// Adds the rules of a `style` element that are in force on a desktop screen.
pub(super) fn add_rules<'i>(
    sheet: &'i str,
    media: &str,
    rules: &mut Vec<Rule<'i>>,
    notes: &mut Notes,
) {
    let mut reader = Sheet { rules, notes };
    if reader.media_matches(&mut parser(media)) {
        reader.read(&mut parser(sheet));
    }
}

fn parser(source: &str) -> Parser<'_> {
    let mut parser = Parser::new(source);
    parser.set_nested_block_limit(MAX_CSS_DEPTH);
    parser
}

fn block(input: &mut Parser, notes: &mut Notes) -> Vec<Declaration> {
    let mut reader = Block { incomplete: false };
    let mut declarations = Vec::new();
    for item in RuleBodyParser::new(input, &mut reader) {
        match item {
            Ok(declaration) => declarations.extend(declaration),
            Err((_, nested_rule, _)) if nested_rule.contains('{') => {
                notes.report(Problem::StylesNotApplied)
            }
            Err(_) => {}
        }
    }
    if reader.incomplete {
        notes.report(Problem::StylesNotApplied);
    }
    declarations
}

struct Block {
    incomplete: bool,
}

impl<'i> DeclarationParser<'i> for Block {
    type Declaration = Option<Declaration>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        start: &ParserState,
    ) -> Parsed<Option<Declaration>> {
        let name = name.to_ascii_lowercase();
        let name = name.trim_start_matches("-webkit-");
        if !bears_on_text(name) {
            return Err(ParseError::unexpected_token());
        }
        let mut values = values(input).inspect_err(|_| self.incomplete = true)?;
        let important = matches!(&values[..], [.., Value::Sign('!'), last] if last.is("important"));
        values.truncate(values.len() - if important { 2 } else { 0 });
        if values
            .iter()
            .any(|value| value.calls(&["var", "env", "attr", "if", "color-mix", "light-dark"]))
        {
            self.incomplete = true;
            // A background that cannot be worked out is like an image: any text may show on it.
            if !name.starts_with("background") {
                return Ok(None);
            }
            values = vec![Value::Function("url".into(), vec![Value::Other])];
        }
        Ok(Some(Declaration {
            name: name.into(),
            values,
            important,
            bytes: input.slice_from(start.position()).len(),
        }))
    }
}

impl AtRuleParser<'_> for Block {
    type Prelude = ();
    type AtRule = Option<Declaration>;
    type Error = ();
}

impl QualifiedRuleParser<'_> for Block {
    type Prelude = ();
    type QualifiedRule = Option<Declaration>;
    type Error = ();
}

impl RuleBodyItemParser<'_, Option<Declaration>, ()> for Block {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}

struct Sheet<'a, 'i> {
    rules: &'a mut Vec<Rule<'i>>,
    notes: &'a mut Notes,
}

impl<'i> Sheet<'_, 'i> {
    fn read(&mut self, input: &mut Parser<'i>) {
        let too_deep = ParseErrorKind::Basic(BasicParseErrorKind::TooManyNestedBlocks);
        let errors = StyleSheetParser::new(input, self).filter_map(Result::err);
        if errors.filter(|error| error.0.kind == too_deep).count() > 0 {
            self.notes.report(Problem::StylesNotApplied);
        }
    }

    fn media_matches(&mut self, input: &mut Parser) -> bool {
        let queries = values(input).inspect_err(|_| self.notes.report(Problem::StylesNotApplied));
        queries.is_ok_and(|queries| media::matches(&queries))
    }
}

impl<'i> QualifiedRuleParser<'i> for Sheet<'_, 'i> {
    type Prelude = Vec<&'i str>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Vec<&'i str>> {
        input.parse_comma_separated(|input| {
            let start = input.position();
            while input.next().is_ok() {}
            Ok(input.slice_from(start).trim())
        })
    }

    fn parse_block(
        &mut self,
        selectors: Vec<&'i str>,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<()> {
        let declarations: Rc<[Declaration]> = block(input, self.notes).into();
        if self.rules.len() + selectors.len() > MAX_SELECTORS {
            self.notes.report(Problem::StylesNotApplied);
        } else if !declarations.is_empty() {
            self.rules
                .extend(selectors.into_iter().map(|selector| Rule {
                    selector,
                    declarations: declarations.clone(),
                }));
        }
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Sheet<'_, 'i> {
    type Prelude = ();
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<()> {
        let in_force = match &*name.to_ascii_lowercase() {
            "media" => self.media_matches(input),
            "supports" => !input
                .next()
                .is_ok_and(|token| matches!(token, Token::Ident(w) if &**w == "not")),
            "layer" => true,
            "container" | "scope" => {
                self.notes.report(Problem::StylesNotApplied);
                false
            }
            _ => false,
        };
        while input.next().is_ok() {}
        if in_force {
            Ok(())
        } else {
            Err(ParseError::unexpected_token())
        }
    }

    fn parse_block(&mut self, (): (), _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        self.read(input);
        Ok(())
    }
}
