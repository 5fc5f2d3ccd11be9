//! The cards that the calculator knows by name.

use super::Sm;

/// A card that can be named without being present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    /// Such as `RTX 3060`.
    pub name: &'static str,
    /// Its compute capability: 86 for 8.6.
    pub capability: u32,
    /// What each of them is like.
    pub sm: Sm,
}

/// The named cards, oldest first.
pub const CARDS: [Card; 6] = [
    Card::new("T4", 75),
    Card::new("GTX 1660 Super", 75),
    Card::new("A100", 80),
    Card::new("RTX 3060", 86),
    Card::new("RTX 4090", 89),
    Card::new("H100", 90),
];

impl Card {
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
