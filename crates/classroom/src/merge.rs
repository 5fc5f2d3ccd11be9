//! Refuses to put marks side by side that were not earned alike, or to lose good ones.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use gpu_common::text;

use crate::basis::Basis;
use crate::marker::Marker;
use crate::results::{Record, Results};

impl Results {
    /// Fails unless `records`, which are for this `seed`, may be written to `gradebook`.
    pub fn allow_merge(&self, records: &[Record], seed: u32, gradebook: &Path) -> Result<()> {
        let mut groups: BTreeMap<Basis, Vec<&str>> = BTreeMap::new();
        for record in records {
            // A mark from another seed is not among the records, and would pass for none at all.
            let stored = || self.stored(&record.student)?.basis();
            let basis = record
                .basis()
                .or_else(|| stored().filter(|it| it.seed != seed));
            if let Some(basis) = basis {
                groups.entry(basis).or_default().push(&record.student);
            }
        }
        if groups.len() > 1 {
            let line = |(basis, students): (&Basis, &Vec<&str>)| {
                format!("  {basis}: {}, such as {}\n", students.len(), students[0])
            };
            bail!(
                "these marks were not earned alike, so nothing is merged:\n{}\
                 Run the batch again as the whole class is to be graded. It keeps the marks that agree.",
                text::printable(&String::from_iter(groups.iter().map(line)))
            );
        }
        if let Some(Basis { seed: theirs, .. }) = groups.keys().find(|it| it.seed != seed) {
            bail!(
                "the class was graded with seed {theirs}, not {seed}; merge with --seed {theirs}"
            );
        }
        ensure!(
            !groups.is_empty() || !gradebook.exists(),
            "nobody has a mark for these files and settings, so {} is left as it is; \
             give --merge the folder and --course that the shards had, or run the batch again",
            gradebook.display()
        );
        Ok(())
    }

    /// Fails if `marker` has no card while these results have marks from one. A driver that has
    /// gone wrong often reports no card, and its machine would then replace timed marks.
    pub fn allow_fallback(&self, marker: &Marker) -> Result<()> {
        if marker.examiner.has_card() {
            return Ok(());
        }
        let mut bases = self.all().filter_map(|record| record.basis());
        match bases.find(|it| it.device != marker.examiner.device_name()) {
            None => Ok(()),
            Some(Basis { device, .. }) => bail!(
                "this class has marks from a card ({}), and none can be used here; check \
                 `nvidia-smi`, or give --device sim to have everybody graded again without one",
                text::printable(&device)
            ),
        }
    }
}
