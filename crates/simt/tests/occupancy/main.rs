//! Holds the occupancy calculation to the driver's own, as `record.cu` recorded it on an H100.

use proptest::prelude::*;
use simt::occupancy::{Block, CARDS, NamedCard, Resource, Sm};

const H100: &str = include_str!("h100.txt");

fn sm(card: &str) -> Sm {
    NamedCard::named(card).unwrap().sm
}

/// Every question that one line of the record answers, with its answer.
fn answers(line: &str) -> Vec<(Block, u32)> {
    let words: Vec<&str> = line.split(' ').collect();
    let (question, runs) = words.split_at(3);
    let mut first = u32::from(question[0] == "*");
    let mut answers = Vec::new();
    for run in runs {
        let (last, blocks) = run.split_once(':').unwrap();
        let (last, blocks) = (last.parse().unwrap(), blocks.parse().unwrap());
        for swept in first..=last {
            let [threads, registers, shared_bytes] =
                [0, 1, 2].map(|i| question[i].parse().unwrap_or(swept));
            answers.push((
                Block {
                    threads,
                    registers,
                    shared_bytes,
                },
                blocks,
            ));
        }
        first = last + 1;
    }
    answers
}

#[test]
fn agrees_with_the_driver_on_an_h100() {
    let (sm, mut compared) = (sm("H100"), 0);
    for (block, blocks) in H100
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(answers)
    {
        assert_eq!(sm.occupancy(block).blocks(), blocks, "{block:?}");
        compared += 1;
    }
    assert_eq!(compared, 807_939);
}

#[test]
fn three_blocks_of_256_are_24_warps() {
    let fit = sm("RTX 3060").occupancy(Block {
        shared_bytes: 32 << 10,
        ..Block::of_threads(256)
    });
    assert_eq!((fit.blocks(), fit.warps(), fit.fraction()), (3, 24, 0.5));
    assert_eq!(fit.limits().collect::<Vec<_>>(), [Resource::SharedMemory]);
}

#[test]
fn each_card_has_the_limits_of_its_tuning_guide() {
    for (card, blocks, warps, block_kib) in [
        ("t4", 16, 32, 64),
        ("1660-super", 16, 32, 64),
        ("A100", 32, 64, 163),
        ("rtx3060", 16, 48, 99),
        ("4090", 24, 48, 99),
        ("h100", 32, 64, 227),
    ] {
        let fit = |threads, shared_bytes| {
            sm(card).occupancy(Block {
                threads,
                registers: 32,
                shared_bytes,
            })
        };
        assert_eq!(
            (fit(32, 0).blocks(), fit(256, 0).warps()),
            (blocks, warps),
            "{card}"
        );
        let most = block_kib << 10;
        assert_eq!(
            (fit(32, most).blocks(), fit(32, most + 1).blocks()),
            (1, 0),
            "{card}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_resident_never_takes_more_than_there_is(
        card in prop::sample::select(&CARDS[..]),
        threads in prop_oneof![0..1100_u32, any::<u32>()],
        registers in prop_oneof![0..300_u32, any::<u32>()],
        shared_bytes in prop_oneof![0..240_000_u32, any::<u32>()],
    ) {
        let fit = card.sm.occupancy(Block { threads, registers, shared_bytes });
        prop_assert!(fit.fraction() <= 1.0 && fit.limits().next().is_some());
        for share in fit.shares() {
            prop_assert!(u64::from(fit.blocks()) * share.needed <= share.available.into());
        }
    }
}
