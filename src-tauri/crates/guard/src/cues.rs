//! Where the cue words stand in a text.

use crate::words;
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::ops::Range;
use std::sync::LazyLock;

/// Each is one list in [`words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Code,
    OneTimeCode,
    Password,
    SignIn,
    Verify,
    Confirm,
    Invite,
    Fleeting,
    Commerce,
    OtherCode,
    NumberLabel,
    Meeting,
    Footer,
    Key,
}

const LISTS: [(Cue, &str); 14] = [
    (Cue::Code, words::CODE),
    (Cue::OneTimeCode, words::ONE_TIME_CODE),
    (Cue::Password, words::PASSWORD),
    (Cue::SignIn, words::SIGN_IN),
    (Cue::Verify, words::VERIFY),
    (Cue::Confirm, words::CONFIRM),
    (Cue::Invite, words::INVITE),
    (Cue::Fleeting, words::FLEETING),
    (Cue::Commerce, words::COMMERCE),
    (Cue::OtherCode, words::OTHER_CODE),
    (Cue::NumberLabel, words::NUMBER_LABEL),
    (Cue::Meeting, words::MEETING),
    (Cue::Footer, words::FOOTER),
    (Cue::Key, words::KEY),
];

struct Lexicon {
    automaton: Option<AhoCorasick>,
    /// Each with its `<` and `>`.
    entries: Vec<(Cue, &'static str)>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let entries: Vec<_> = LISTS
        .iter()
        .flat_map(|(cue, list)| list.split('|').map(|word| (*cue, word)))
        .collect();
    let bare = entries
        .iter()
        .map(|(_, word)| word.trim_matches(['<', '>']));
    let automaton = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .dense_depth(4)
        .build(bare)
        .ok();
    Lexicon { automaton, entries }
});

/// For each kind of cue, its places in the order of their ends.
#[derive(Default)]
pub struct Cues([Vec<Range<usize>>; LISTS.len()]);

impl Cues {
    /// `lower` is in lower case. Cues that end in a place which is `skipped` do not count.
    pub fn find(lower: &str, skipped: impl Fn(usize) -> bool) -> Self {
        let mut cues = Self::default();
        for found in LEXICON
            .automaton
            .iter()
            .flat_map(|automaton| automaton.find_overlapping_iter(lower))
        {
            let (cue, word) = LEXICON.entries[found.pattern().as_usize()];
            let is_inside_word = (word.starts_with('<')
                && lower[..found.start()].ends_with(is_word_letter))
                || (word.ends_with('>') && lower[found.end()..].starts_with(is_word_letter));
            if !is_inside_word && !skipped(found.end() - 1) {
                cues.0[cue as usize].push(found.range());
            }
        }
        cues
    }

    /// Those that end within `stretch`.
    pub fn within(&self, cue: Cue, stretch: Range<usize>) -> &[Range<usize>] {
        let all = &self.0[cue as usize];
        let first = all.partition_point(|place| place.end <= stretch.start);
        &all[first..first.max(all.partition_point(|place| place.end <= stretch.end))]
    }

    pub fn any(&self, cues: &[Cue], stretch: Range<usize>) -> bool {
        cues.iter()
            .any(|cue| !self.within(*cue, stretch.clone()).is_empty())
    }
}

/// Scripts that are written without spaces have no edges of words.
fn is_word_letter(c: char) -> bool {
    c == '_' || c.is_alphabetic() && c < '\u{900}' || ('\u{1e00}'..'\u{1f00}').contains(&c)
}
