//! Turns a [`Source`] into PTX, and into machine code for a card.

use diagnostic::{Error, Result};

use crate::output::Output;
use crate::prelude::{HOST_PASS_OPTION, PRELUDE_NAME, RUNTIME, STANDARD};
use crate::source::Library;
use crate::{
    Clang, Compiled, Compiler, CompilerChoice, Headers, Nvrtc, Source, Target, cache, clang,
    failure, nvrtc,
};

/// The capability whose own instructions, such as `wgmma`, need an architecture of their own.
const HOPPER: u32 = 90;

/// Words of PTX that not every older card has. Only the assembler holds inline PTX to a card.
const NEWER_WORDS: [&str; 11] = [
    "bf16", "tf32", "e4m3", "e5m2", "mma.", "stmatrix", "cp.async", "mbarrier", "redux", "elect.",
    "cluster",
];

/// Compiles `source`, or finds the result of having done so before.
pub fn compile(choice: CompilerChoice, source: &Source, target: Target) -> Result<Compiled> {
    if let Some(prebuilt) = &source.prebuilt {
        return prebuilt.compiled_for(target);
    }
    let compiler = choice.find()?;
    let (output, parse_log): (_, fn(&str, &Source) -> _) = match compiler {
        Compiler::Nvrtc(nvrtc) => (
            Job {
                compiler,
                nvrtc,
                source,
            }
            .compile(target)?,
            nvrtc::log::parse,
        ),
        Compiler::Clang(clang) => {
            let options = Clang::options(source, target)?;
            let build = |files: &[(&str, &str)]| clang.compile(files, &options);
            (
                cached(compiler, source, &Clang::prelude(), &options, build)?,
                clang::log::parse,
            )
        }
    };
    let diagnostics = parse_log(&output.log, source);
    if !output.succeeded() {
        if output.log.contains(PRELUDE_NAME) {
            require_prelude(choice, source, target)?;
        }
        let is_clang = matches!(compiler, Compiler::Clang(_));
        return Err(failure::explain(diagnostics, &output.log, source, is_clang));
    }
    let Output { ptx, cubin, log } = output;
    Ok(Compiled {
        ptx,
        cubin,
        warnings: diagnostics,
        log,
    })
}

/// An error within the prelude is the source's only if the compiler takes the prelude by itself.
fn require_prelude(choice: CompilerChoice, source: &Source, target: Target) -> Result<()> {
    let least = Source::from_text("least.cu", "__global__ void least() {}");
    if *source != least {
        return compile(choice, &least, target).map(drop);
    }
    Err(Error::Setup(format!(
        "{}, cannot compile gpulab's own declarations; `gpulab doctor --fetch` installs one that can",
        choice.find()?
    )))
}

/// What `build` makes of the source's files and the prelude, unless that is in the cache.
fn cached(
    compiler: &Compiler,
    source: &Source,
    prelude: &str,
    options: &[String],
    build: impl FnOnce(&[(&str, &str)]) -> Result<Output>,
) -> Result<Output> {
    let own = source
        .files
        .iter()
        .map(|file| (file.name.as_str(), file.code.as_str()));
    let files: Vec<_> = own.chain([(PRELUDE_NAME, prelude)]).collect();
    let entry = cache::Entry::new(&compiler.to_string(), options, &files);
    if let Some(output) = entry.load() {
        return Ok(output);
    }
    let output = build(&files)?;
    if output.succeeded() {
        entry.store(&output);
    }
    Ok(output)
}

/// One source, and NVRTC to compile it.
#[derive(Clone, Copy)]
struct Job<'a> {
    compiler: &'a Compiler,
    nvrtc: &'static Nvrtc,
    source: &'a Source,
}

impl Job<'_> {
    /// The simulator takes what its card would, and says so of what only a card can take.
    fn compile(self, target: Target) -> Result<Output> {
        let (capability, mode) = match target {
            Target::Debug(capability) => (capability, "-G"),
            Target::Optimized(capability) => (capability, "-lineinfo"),
            Target::Card(capability) => return self.for_card(capability),
        };
        let specific = format!("-arch=compute_{capability} {mode}");
        let output = match self.with_witnesses(target, &specific)? {
            Some(output) => output,
            None => self.with_headers(&specific)?,
        };
        if capability < HOPPER
            && NEWER_WORDS.iter().any(|word| output.ptx.contains(word))
            && !self.is_host_pass()
        {
            let assembled = self.for_card(capability)?;
            return Ok(if assembled.succeeded() {
                output
            } else {
                assembled
            });
        }
        let tells_apart = ["SM90_ALL", "__CUDA_ARCH_SPECIFIC__"]
            .iter()
            .any(|name| self.source.mentions(name));
        if output.succeeded() || capability != HOPPER || !tells_apart {
            return Ok(output);
        }
        if self.is_host_pass() {
            return self.with_headers(&format!("-arch=compute_{HOPPER}a {mode}"));
        }
        if self.for_card(HOPPER)?.succeeded() {
            return Err(Error::Unsupported(
                "this compiles only for sm_90a, which the simulator is not; that needs a card"
                    .to_owned(),
            ));
        }
        Ok(output)
    }

    /// Code for the checks says what shape its shared variables have, unless asking for that fails.
    fn with_witnesses(self, target: Target, specific: &str) -> Result<Option<Output>> {
        let is_checked = matches!(target, Target::Debug(_)) && !self.is_host_pass();
        let Some(source) = is_checked.then(|| self.source.with_witnesses()).flatten() else {
            return Ok(None);
        };
        let output = Job {
            source: &source,
            ..self
        }
        .with_headers(specific)?;
        Ok(output.succeeded().then_some(output))
    }

    fn is_host_pass(self) -> bool {
        self.source
            .options
            .iter()
            .any(|option| option == HOST_PASS_OPTION)
    }

    fn for_card(self, capability: u32) -> Result<Output> {
        let suffix = if capability == HOPPER { "a" } else { "" };
        self.with_headers(&format!(
            "-arch=sm_{capability}{suffix} -lineinfo --ptxas-options=-v"
        ))
    }

    /// Fetches NVIDIA's headers only once the compiler has missed one.
    fn with_headers(self, specific: &str) -> Result<Output> {
        let Some(library) = self.source.library() else {
            return self.run(specific, None);
        };
        if let Some(headers) = Headers::installed(self.nvrtc) {
            return self.run(specific, Some((headers, library)));
        }
        let output = self.run(specific, None)?;
        if output.log.contains("open source file") {
            return self.run(specific, Some((Headers::fetch()?, library)));
        }
        Ok(output)
    }

    fn run(self, specific: &str, headers: Option<(Headers, Library)>) -> Result<Output> {
        let ours = format!(
            "-std=c++17 -default-device --no-source-include --pre-include={PRELUDE_NAME} {specific}"
        );
        let mut options: Vec<_> = ours.split(' ').map(str::to_owned).collect();
        options.extend(
            headers
                .iter()
                .flat_map(|(headers, library)| headers.options(*library)),
        );
        if self.source.has_long_lines() {
            options.push("--brief-diagnostics=true".to_owned());
        }
        options.extend_from_slice(&self.source.options);
        cached(
            self.compiler,
            self.source,
            &[STANDARD, RUNTIME].concat(),
            &options,
            |files| {
                let replacements = headers.map_or(Vec::new(), |(headers, library)| {
                    headers.replacements(library)
                });
                let more = replacements
                    .iter()
                    .map(|(name, text)| (name.as_str(), text.as_str()));
                self.nvrtc.compile(
                    &files.iter().copied().chain(more).collect::<Vec<_>>(),
                    &options,
                )
            },
        )
    }
}
