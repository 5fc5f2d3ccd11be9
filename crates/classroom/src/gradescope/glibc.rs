//! Which glibc a Linux program asks for, and so on which systems it starts.

use anyhow::Result;
use object::Endianness;
use object::read::elf::ElfFile64;

/// That of RHEL 8 and Debian 10, which many clusters still run.
const OLDEST: (u32, u32) = (2, 28);

/// A warning, if the program `elf`, which is called `name`, would not start on glibc 2.28.
pub fn glibc_warning(name: &str, elf: &[u8]) -> Result<Option<String>> {
    let newer = needed(elf)?.filter(|&release| release > OLDEST);
    Ok(newer.map(|(major, minor)| {
        format!(
            "warning: {name} needs glibc {major}.{minor}, so it will not start on an older Linux \
             (Gradescope's Ubuntu 22.04 has 2.35, and RHEL 8 has 2.28). With pip or uv and a \
             network, `cargo xtask dist` and `cargo xtask gradescope` build for 2.28."
        )
    }))
}

/// The latest release among the symbol versions that the loader must find.
fn needed(elf: &[u8]) -> Result<Option<(u32, u32)>> {
    let file = ElfFile64::<Endianness>::parse(elf)?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let Some((mut libraries, strings)) = sections.gnu_verneed(endian, elf)? else {
        return Ok(None);
    };
    let strings = sections.strings(endian, elf, strings)?;
    let mut latest = None;
    while let Some((_, mut versions)) = libraries.next()? {
        while let Some(version) = versions.next()? {
            latest = latest.max(release(str::from_utf8(version.name(endian, strings)?)?));
        }
    }
    Ok(latest)
}

/// The release of glibc that brought a symbol version, such as `GLIBC_2.3.4`.
fn release(version: &str) -> Option<(u32, u32)> {
    if version == "GLIBC_ABI_DT_RELR" {
        return Some((2, 36));
    }
    let mut numbers = version.strip_prefix("GLIBC_")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_ordered_as_numbers() {
        let versions = ["GLIBC_2.3.4", "GLIBC_2.29", "GLIBC_2.9", "GCC_4.2.0"];
        assert_eq!(versions.map(release).into_iter().max(), Some(Some((2, 29))));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn this_program_needs_what_readelf_says() {
        let program = std::env::current_exe().unwrap();
        let mut readelf = std::process::Command::new("readelf");
        let listing = readelf.arg("-V").arg(&program).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let (major, minor) = listing
            .split_whitespace()
            .filter_map(release)
            .max()
            .unwrap();

        let warning = glibc_warning("it", &std::fs::read(program).unwrap()).unwrap();
        let names_it = warning.is_some_and(|it| it.contains(&format!("glibc {major}.{minor},")));
        assert_eq!(names_it, (major, minor) > OLDEST);
    }
}
