//! Submits a batch to Slurm: a job array of shards, and a job that merges them when all have ended.

use std::env;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

/// Submits `gpulab WORDS --shard I/N` for each shard, and gives the number of the merging job.
/// `extra` goes to `sbatch` for both jobs. Their logs go in `logs`.
pub fn submit(words: &[String], shards: u32, extra: &[String], logs: &Path) -> Result<String> {
    let program = env::current_exe()?.display().to_string();
    let command = shlex::try_join([&program].into_iter().chain(words).map(String::as_str))?;
    std::fs::create_dir_all(logs).with_context(|| format!("cannot make {}", logs.display()))?;
    // Slurm reads % in a log's path as the start of a pattern.
    let logs = path::absolute(logs)?
        .display()
        .to_string()
        .replace('%', "%%");

    let mut array = vec![
        format!("--array=1-{shards}"),
        format!("--output={logs}/shard-%a.log"),
    ];
    array.extend_from_slice(extra);
    let array = sbatch(
        &array,
        &format!("{command} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\""),
    )?;

    let mut merge = vec![
        format!("--dependency=afterany:{array}"),
        format!("--output={logs}/merge.log"),
    ];
    merge.extend_from_slice(extra);
    sbatch(&merge, &format!("{command} --merge"))
}

/// Whether these options of `sbatch` have each job given a card.
pub fn asks_for_a_card(options: &[String]) -> bool {
    let asks = |option: &str| match option.strip_prefix("--gres=") {
        Some(list) => list
            .split(',')
            .any(|it| it.split(':').next() == Some("gpu")),
        None => option.starts_with("--gpus") || option.starts_with("-G"),
    };
    options
        .iter()
        .any(|it| asks(it) && !it.ends_with(":0") && !it.ends_with("=0"))
}

/// Gives the job's number.
fn sbatch(options: &[String], script: &str) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch
        .args(["--parsable", "--job-name=gpulab"])
        .args(options)
        .arg(format!("--wrap={script}"));
    let output = sbatch.output().map_err(|error| {
        anyhow!("cannot run sbatch ({error}); use --slurm on a cluster's login node")
    })?;
    ensure!(
        output.status.success(),
        "sbatch refused the job: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    let answer = String::from_utf8_lossy(&output.stdout);
    Ok(answer
        .trim()
        .split(';')
        .next()
        .unwrap_or_default()
        .to_owned())
}
