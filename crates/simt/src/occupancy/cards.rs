//! The cards that the calculator knows by name.

use crate::card::Sm;

/// A card that can be named without being present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedCard {
    /// Such as `RTX 3060`.
    pub name: &'static str,
    /// Its compute capability: 86 for 8.6.
    pub capability: u32,
    /// What each of them is like.
    pub sm: Sm,
}

/// The named cards, oldest first.
pub const CARDS: [NamedCard; 6] = [
    NamedCard::new("T4", 75),
    NamedCard::new("GTX 1660 Super", 75),
    NamedCard::new("A100", 80),
    NamedCard::new("RTX 3060", 86),
    NamedCard::new("RTX 4090", 89),
    NamedCard::new("H100", 90),
];

impl NamedCard {
    const fn new(name: &'static str, capability: u32) -> Self {
        let sm = Sm::of_capability(capability).expect("a named card has a known capability");
        Self {
            name,
            capability,
            sm,
        }
    }

    /// Finds a card by its name, whatever the case, spaces and dashes: `rtx-3060`, or just `3060`.
    pub fn named(name: &str) -> Option<Self> {
        let fold = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
        CARDS.into_iter().find(|card| {
            let short = card
                .name
                .trim_start_matches("RTX")
                .trim_start_matches("GTX");
            [fold(card.name), fold(short)].contains(&fold(name))
        })
    }
}
