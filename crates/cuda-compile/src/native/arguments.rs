//! Reads a command line of nvcc's into its options and its input files.

use std::fs;

use diagnostic::{Error, Result};

/// The options that take a value, by their short and long names.
const WITH_VALUE: &str = "o output-file, include pre-include, l library, D define-macro, \
    U undefine-macro, I include-path, isystem system-include, L library-path, \
    odir output-directory, ccbin compiler-bindir, arbin archiver-binary, cudart cudart, \
    cudadevrt cudadevrt, ldir libdevice-directory, target-dir target-directory, \
    opt-info optimization-info, O optimize, Ofc Ofast-compile, dopt dopt, x x, std std, m machine, \
    ftemplate-backtrace-limit ftemplate-backtrace-limit, ftemplate-depth ftemplate-depth, \
    Xcompiler compiler-options, Xlinker linker-options, Xarchive archive-options, \
    Xptxas ptxas-options, Xnvlink nvlink-options, Xcudafe cudafe-options, Xcicc cicc-options, \
    Xfatbin fatbin-options, Xopencc opencc-options, t threads, split-compile split-compile, \
    split-compile-extended split-compile-extended, keep-dir keep-dir, time time, run-args run-args, \
    MF dependency-output, MT dependency-target-name, arch gpu-architecture, code gpu-code, \
    gencode generate-code, rdc relocatable-device-code, e entries, maxrregcount maxrregcount, \
    ftz ftz, prec-div prec-div, prec-sqrt prec-sqrt, fmad fmad, default-stream default-stream, \
    Werror Werror, diag-error diag-error, diag-suppress diag-suppress, diag-warn diag-warn, \
    hls host-linker-script, brief-diag brief-diagnostics, jtd jump-table-density, \
    compress-mode compress-mode, frandom-seed frandom-seed, optf options-file, \
    static-global-template-stub static-global-template-stub, \
    device-entity-has-hidden-visibility device-entity-has-hidden-visibility, \
    device-stack-protector device-stack-protector, fdevice-time-trace fdevice-time-trace";

/// The other options that we look at.
const WITHOUT_VALUE: &str = "c compile, dc device-c, dw device-w, dlink device-link, lib lib, \
    link link, run run, shared shared, cuda cuda, cubin cubin, fatbin fatbin, ptx ptx, \
    ltoir ltoir, optix-ir optix-ir, E preprocess, M generate-dependencies, \
    MM generate-nonsystem-dependencies, MD generate-dependencies-with-compile, \
    MMD generate-nonsystem-dependencies-with-compile, MP generate-dependency-targets, \
    G device-debug, lineinfo generate-line-info, dlto dlink-time-opt, lto lto, \
    gen-opt-lto gen-opt-lto, v verbose, dryrun dryrun, keep keep, save-temps save-temps, \
    res-usage resource-usage, nodlink no-device-link";

const MAX_NESTED_FILES: usize = 16;

/// What nvcc is asked to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Arguments {
    /// Each under its short name, with its dash. One that we do not know is as it was typed.
    options: Vec<(String, Option<String>)>,
    pub(super) inputs: Vec<String>,
}

impl Arguments {
    pub(super) fn parse(words: &[String]) -> Result<Self> {
        let mut arguments = Self::default();
        arguments.read(words, 0).map_err(Error::Setup)?;
        Ok(arguments)
    }

    fn read(&mut self, words: &[String], depth: usize) -> Result<(), String> {
        let mut words = words.iter().filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                self.inputs.push(word.clone());
                continue;
            }
            let (name, joined) = word
                .split_once('=')
                .map_or((&**word, None), |(name, value)| (name, Some(value)));
            if let Some(name) = short_name(WITH_VALUE, name) {
                let value = joined.or_else(|| words.next().map(String::as_str));
                let value = value.ok_or_else(|| format!("nvcc's option {word} needs a value"))?;
                if name == "-optf" {
                    value
                        .split(',')
                        .try_for_each(|file| self.read_file(file, depth))?;
                } else {
                    self.set(&name, value);
                }
            } else if let Some(name) = short_name(WITHOUT_VALUE, word) {
                self.flag(&name);
            } else if let Some((name @ ("-I" | "-L" | "-l"), value)) = word.split_at_checked(2) {
                self.set(name, value);
            } else {
                self.flag(word);
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: &str, depth: usize) -> Result<(), String> {
        let unreadable = |reason: &str| format!("cannot read the options file {file}: {reason}");
        if depth == MAX_NESTED_FILES {
            return Err(unreadable("it includes itself"));
        }
        let text = fs::read_to_string(file).map_err(|error| unreadable(&error.to_string()))?;
        let words = shlex::split(&text.replace('\r', ""));
        self.read(
            &words.ok_or_else(|| unreadable("a quote is not closed"))?,
            depth + 1,
        )
    }

    /// Adds an option that has no value.
    pub(super) fn flag(&mut self, name: &str) {
        self.options.push((name.to_owned(), None));
    }

    /// Adds an option with its value.
    pub(super) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.options.push((name.to_owned(), Some(value.into())));
    }

    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        self.options
            .iter()
            .any(|(name, _)| names.contains(&&**name))
    }

    /// The last value that was given.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        let mut options = self.options.iter();
        options.rfind(|option| option.0 == name)?.1.as_deref()
    }

    /// Takes these options out, and gives their values.
    pub(super) fn remove(&mut self, names: &[&str]) -> Vec<String> {
        let removed = self
            .options
            .extract_if(.., |(name, _)| names.contains(&&**name));
        removed.filter_map(|(_, value)| value).collect()
    }

    /// The command line again.
    pub(super) fn words(&self) -> impl Iterator<Item = &String> {
        let options = self.options.iter();
        let words = options.flat_map(|(name, value)| [name].into_iter().chain(value));
        words.chain(&self.inputs)
    }
}

fn short_name(table: &str, typed: &str) -> Option<String> {
    let typed = typed.trim_start_matches('-');
    let mut names = table.split(", ").filter_map(|pair| pair.split_once(' '));
    let (short, _) = names.find(|&(short, long)| typed == short || typed == long)?;
    Some(format!("-{short}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(&shlex::split(line).unwrap())
    }

    #[test]
    fn every_spelling_reads_the_same() {
        let short =
            parse("-arch sm_35 -I a -l m -Xptxas -v -c -lineinfo -DN=1 a.cu -o a.o").unwrap();
        let long = "--gpu-architecture=sm_35 -Ia -lm a.cu --ptxas-options=-v --compile \
                    --generate-line-info -DN=1 --output-file a.o";
        assert_eq!(parse(long).unwrap(), short);
        assert_eq!(short.inputs, ["a.cu"]);
        assert_eq!(short.value("-l"), Some("m"));
    }

    #[test]
    fn an_options_file_is_read_in_place_and_cannot_loop() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("options");
        let line = format!("--options-file {} a.cu", file.display());
        fs::write(&file, "-I\"my headers\"\r\n-c").unwrap();
        assert_eq!(
            parse(&line).unwrap(),
            parse("-I 'my headers' -c a.cu").unwrap()
        );
        fs::write(&file, &line).unwrap();
        assert!(
            parse(&line)
                .unwrap_err()
                .to_string()
                .contains("includes itself")
        );
    }
}
